package io.bloomgate.database;

import io.bloomgate.build.BuildContext;
import io.bloomgate.build.OwnWrites;
import io.bloomgate.config.Settings;
import io.bloomgate.guard.KeySet;
import io.bloomgate.sql.Syntax;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The other writers of one database, as the {@code writers} setting describes them. */
public interface Peers extends AutoCloseable {
  /**
   * Announces that this process may write a column. Returns at once.
   *
   * @param column {@code schema.table.column} in lower case; a second call returns a second handle
   *     on the same seat
   * @param onChange told, on any thread, when {@link Seat#term} or {@link Seat#doubt} has changed
   */
  Seat join(String column, Runnable onChange);

  /**
   * Holds a write back, for a bounded time, until no peer can still be answering without knowing of
   * this process. Returns at once while the lease is live, and never throws.
   */
  void admitWrite();

  @Override
  void close();

  /** Makes the peers of a database. */
  @FunctionalInterface
  interface Source {
    /**
     * Opens nothing yet, and does not throw.
     *
     * @param identity equal in every process that reaches this database
     * @param onRedefinition to be told when another process has changed the catalog
     */
    Peers on(
        Syntax.Family family,
        String identity,
        String label,
        Connector connector,
        Settings settings,
        Runnable onRedefinition);
  }

  /**
   * This process's standing for one column: where its filter lives, how that is filled, and whether
   * it may be trusted now. The defaults describe a process that writes alone. Only {@link #open}
   * and {@link #fill} throw, and the methods that only read never block.
   */
  interface Seat {
    /**
     * Zero while keys may be arriving unseen. Otherwise a number that stays the same for as long as
     * none has, so a filter begun in one term is complete only in that term. Every answered lookup
     * calls this.
     */
    long term();

    /** As {@link #term()}, for a caller that has just read {@link System#nanoTime}. */
    default long termAt(long now) {
      return term();
    }

    /** False while keys may be late, though none is lost: lookups pass, and the filter is kept. */
    default boolean isCaughtUp() {
      return true;
    }

    /** Why the term is zero or it is not caught up, and what to do about it. */
    String doubt();

    /** Whether the first look at the peers is still under way. */
    boolean isJoining();

    /** What must be changed before this column can be guarded, or null. */
    default @Nullable String refusal() {
      return null;
    }

    /** The filter that a build is to fill, or null if there can be none now. */
    default @Nullable KeySet open(BuildContext site) throws SQLException {
      return site.inHeap();
    }

    /**
     * Makes the filter complete. It already takes this process's writes, and has the keys of its
     * open transactions. Returns false to have the build tried again.
     */
    default boolean fill(KeySet keys, BuildContext site) throws SQLException {
      site.scanInto(keys);
      return true;
    }

    /**
     * These keys are about to be sent to the database. Returns true if it has seen to them, and
     * false to have them added to the guard's filters.
     */
    default boolean record(long[] keys, int count) {
      return false;
    }

    /** Offers a guard's open transactions to filters that peers build. The result takes it back. */
    default Runnable attach(OwnWrites writes) {
      return () -> {};
    }

    /** Whether other processes answer from the same filter, and so need every write of this one. */
    default boolean isShared() {
      return false;
    }

    /**
     * Whether rows reach the filter however they were written, so that it outlives opaque writes.
     */
    default boolean seesEveryWrite() {
      return false;
    }

    /** A write whose keys are unknown is about to be sent. Several may be open at once. */
    default void opaqueWriteBegins() {}

    /** The transaction of one such write has ended. */
    default void opaqueWriteEnded() {}

    /** Runs the action, or drops it, once the filter has every key that is committed by now. */
    default void whenCaughtUp(Runnable action) {
      action.run();
    }

    /** How far behind other writers the filter may be. */
    default double lagMillis() {
      return 0;
    }
  }
}
