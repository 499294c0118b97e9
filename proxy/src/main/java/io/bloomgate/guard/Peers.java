package io.bloomgate.guard;

import io.bloomgate.sql.Syntax;
import java.time.Duration;

/** The other copies of Bloomgate that may write to one database. */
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

  /** Makes the roster for a database. */
  @FunctionalInterface
  interface Source {
    Peers on(
        Syntax.Family family,
        String identity,
        String label,
        Connector connector,
        Duration lease,
        Runnable onReconnect);
  }

  /** This process's standing for one column. */
  interface Seat {
    /**
     * Zero unless this process is provably the only writer right now. Otherwise a number that stays
     * the same for as long as that has held without a break, so a filter begun in one term is
     * complete only in that term. Every answered lookup calls this.
     */
    long term();

    /** Why the term is zero, and what to do about it. */
    String doubt();

    /** Whether the first look at the peers is still under way. */
    boolean isJoining();
  }
}
