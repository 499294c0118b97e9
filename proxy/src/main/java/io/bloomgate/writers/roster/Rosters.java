package io.bloomgate.writers.roster;

import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.dialect.Locks;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Chooses how the writers of a database find each other. */
public final class Rosters {
  private Rosters() {}

  /**
   * Returns a roster, which opens nothing until its first seat is taken.
   *
   * @param locks null for a database without advisory locks, where only this JVM is looked at
   * @param databaseIdentity equal in every copy of Bloomgate that reaches this database
   * @param label names the database in logs and thread names
   * @param lease how long one poll of the peers is trusted
   */
  public static Peers on(
      @Nullable Locks locks,
      String databaseIdentity,
      String label,
      Connector connector,
      Duration lease) {
    if (lease.isZero() || lease.isNegative()) {
      throw new IllegalArgumentException("A lease must be longer than zero, not " + lease);
    }
    Roster roster = onServer(locks, label, connector, lease);
    return roster == null ? new JvmRoster(databaseIdentity, label, lease) : roster;
  }

  /** As {@link #on}, but null for a database in which processes cannot find each other. */
  public static @Nullable Roster onServer(
      @Nullable Locks locks, String label, Connector connector, Duration lease) {

    return locks == null
        ? null
        : new LockRoster(label, new LockSession(locks, connector, lease), lease);
  }
}
