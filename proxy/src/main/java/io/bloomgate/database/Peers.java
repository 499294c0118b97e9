package io.bloomgate.database;

import io.bloomgate.build.FilterSource;
import io.bloomgate.config.Settings;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.guard.Trust;
import io.bloomgate.guard.WriteListener;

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
        Dialect dialect,
        String identity,
        String label,
        Connector connector,
        Settings settings,
        Runnable onRedefinition);
  }

  /**
   * This process's place among the writers of one column. Each caller uses just one of the three
   * interfaces.
   */
  interface Seat extends Trust, WriteListener, FilterSource {}
}
