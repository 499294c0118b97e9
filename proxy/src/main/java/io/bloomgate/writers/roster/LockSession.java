package io.bloomgate.writers.roster;

import io.bloomgate.database.Connector;
import io.bloomgate.dialect.Locks;
import io.bloomgate.dialect.Sql;
import io.bloomgate.runtime.Background;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connection that holds a roster's locks, opened when needed. One thread uses it. */
public final class LockSession {
  private final Locks locks;
  private final Connector connector;
  private final int timeoutMillis;
  private final Set<Long> shown = new HashSet<>();
  private @Nullable Connection connection;

  public LockSession(Locks locks, Connector connector, Duration lease) {
    this.locks = locks;
    this.connector = connector;
    // Not too short, since hanging up costs the locks; not too long, since closing waits for it.
    timeoutMillis = (int) Math.max(2_000, Math.min(10_000, lease.toMillis()));
  }

  /** How long a call waits on a silent network. */
  public int timeoutMillis() {
    return timeoutMillis;
  }

  public void take(List<String> columns) throws SQLException {
    locks.take(connection(), columns);
  }

  /** Shows exactly these signals. New ones come first, so that no peer sees a gap between two. */
  public void show(Set<Long> signals) throws SQLException {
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

  public List<Locks.Sighting> look(List<String> columns, Set<Long> signals) throws SQLException {
    Connection own = connection();
    List<Locks.Sighting> sightings = locks.look(own, columns, new ArrayList<>(signals));
    // After the poll: locks that were seen on another server prove nothing about this one.
    connector.verify(own, sightings.stream().anyMatch(sighting -> !sighting.peers().isEmpty()));
    return sightings;
  }

  @Nullable Background sharedThreads() {
    return connector.sharedThreads();
  }

  public String explain(Throwable failure) {
    return connector.explain(failure);
  }

  public void leave(List<String> columns) {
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

  public void hangUp() {
    Connection old = connection;
    connection = null;
    shown.clear();
    if (old != null) {
      connector.close(old);
    }
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = connector.open();
      Sql.limitSilence(connection, timeoutMillis);
    }
    return connection;
  }
}
