package io.bloomgate.coherence;

import io.bloomgate.dialect.Locks;
import io.bloomgate.guard.Connector;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connection that holds a roster's locks, opened when needed. One thread uses it. */
final class LockSession {
  private final Locks locks;
  private final Connector connector;
  private final int timeoutMillis;
  private final Set<Long> shown = new HashSet<>();
  private @Nullable Connection connection;

  LockSession(Locks locks, Connector connector, Duration lease) {
    this.locks = locks;
    this.connector = connector;
    // Not too short, since hanging up costs the locks; not too long, since closing waits for it.
    timeoutMillis = (int) Math.max(2_000, Math.min(10_000, lease.toMillis()));
  }

  /** How long a call waits on a silent network. */
  int timeoutMillis() {
    return timeoutMillis;
  }

  void take(List<String> columns) throws SQLException {
    locks.take(connection(), columns);
  }

  /** Shows exactly these signals. New ones come first, so that no peer sees a gap between two. */
  void show(Set<Long> signals) throws SQLException {
    List<Long> raised = new ArrayList<>(signals);
    raised.removeAll(shown);
    if (!raised.isEmpty()) {
      locks.raise(connection(), raised);
    }
    shown.removeAll(signals);
    if (!shown.isEmpty()) {
      locks.lower(connection(), shown);
    }
    shown.clear();
    shown.addAll(signals);
  }

  List<Locks.Sighting> look(List<String> columns, Set<Long> signals) throws SQLException {
    return locks.look(connection(), columns, new ArrayList<>(signals));
  }

  void leave(List<String> columns) {
    try {
      if (connection != null) {
        locks.release(connection, columns);
      }
    } catch (SQLException | RuntimeException expected) {
      // Hanging up frees them too.
    } finally {
      hangUp();
    }
  }

  void hangUp() {
    Connection old = connection;
    connection = null;
    shown.clear();
    try {
      if (old != null) {
        old.close();
      }
    } catch (SQLException | RuntimeException expected) {
      // It was broken already.
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = connector.open();
      try {
        connection.setNetworkTimeout(Runnable::run, timeoutMillis);
      } catch (SQLFeatureNotSupportedException | SecurityException expected) {
        // A silent network then delays recovery, but the lease still runs out on time.
      }
      connection.setAutoCommit(true);
    }
    return connection;
  }
}
