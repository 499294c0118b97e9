package io.bloomgate.dialect;

import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A process holds the shared locks {@code (column, process)} and {@code (process, lease)}.
 *
 * <p>A random number names the process. The backend's pid would not do: behind a pooler two
 * processes can share a backend, and each would take the other's lock for its own.
 */
final class PostgresLocks extends Locks {
  private static final String SHARED_LOCKS =
      "SELECT l.classid, l.objid FROM pg_catalog.pg_locks l"
          + " JOIN pg_catalog.pg_database d ON d.oid = l.database"
          + " WHERE l.locktype = 'advisory' AND l.objsubid = 2 AND l.mode = 'ShareLock'"
          + " AND l.granted AND d.datname = pg_catalog.current_database()";

  private final long process = new SecureRandom().nextInt() & Integer.MAX_VALUE;

  PostgresLocks(Duration lease) {
    super(lease);
  }

  @Override
  public void take(Connection own, List<String> columns) throws SQLException {
    applyToLocks("pg_try_advisory_lock_shared", own, columns);
  }

  @Override
  public void release(Connection own, List<String> columns) throws SQLException {
    applyToLocks("pg_advisory_unlock_shared", own, columns);
  }

  @Override
  public List<Sighting> look(Connection own, List<String> columns) throws SQLException {
    Map<Long, List<Long>> locks = new HashMap<>();
    try (Statement statement = own.createStatement();
        ResultSet rows = statement.executeQuery(SHARED_LOCKS)) {
      while (rows.next()) {
        locks.computeIfAbsent(rows.getLong(1), first -> new ArrayList<>()).add(rows.getLong(2));
      }
    }
    List<Sighting> sightings = nothingSeen(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      for (long holder : locks.getOrDefault(key(columns.get(i)), Collections.emptyList())) {
        if (holder == process) {
          sightings.get(i).held = true;
        } else {
          List<Long> leases = locks.get(holder);
          sightings.get(i).addPeer(leases == null ? 0 : Collections.max(leases));
        }
      }
    }
    return sightings;
  }

  /** The lease comes first, so that whoever sees a column's lock sees the lease too. */
  private void applyToLocks(String function, Connection own, List<String> columns)
      throws SQLException {
    StringBuilder sql = new StringBuilder("SELECT pg_catalog." + function + "(a, b) FROM (VALUES ");
    sql.append('(').append(process).append(", ").append(leaseMillis).append(')');
    for (String column : columns) {
      sql.append(", (").append(key(column)).append(", ").append(process).append(')');
    }
    try (Statement statement = own.createStatement()) {
      statement.execute(sql.append(") AS locks (a, b)").toString());
    }
  }

  private static long key(String column) {
    return digest(column) & Integer.MAX_VALUE;
  }
}
