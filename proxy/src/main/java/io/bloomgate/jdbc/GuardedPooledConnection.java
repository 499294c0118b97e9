package io.bloomgate.jdbc;

import io.bloomgate.database.XaBranches;
import io.bloomgate.jdbc.forward.Castable;
import io.bloomgate.session.CommitWait;
import io.bloomgate.session.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import javax.sql.StatementEvent;
import javax.sql.StatementEventListener;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A physical connection for a pool. All the handles that it gives out share one session. */
public class GuardedPooledConnection extends Castable implements PooledConnection {
  private final PooledConnection raw;
  private volatile boolean closed;
  private final Function<Connection, Session> opener;
  private final BiConsumer<String, Throwable> onFault;
  private final Map<StatementEventListener, StatementEventListener> statementRelays =
      new ConcurrentHashMap<>();
  private final Map<ConnectionEventListener, ConnectionEventListener> relays =
      new ConcurrentHashMap<>();
  private volatile @Nullable Session session;
  private @Nullable GuardedConnection handle;
  private volatile boolean inBranch;

  private GuardedPooledConnection(
      PooledConnection raw,
      Function<Connection, Session> opener,
      BiConsumer<String, Throwable> onFault) {
    this.onFault = onFault;
    this.raw = raw;
    this.opener = opener;
  }

  /**
   * Wraps a pooled or XA connection.
   *
   * @param opener starts the session, given the first handle
   * @param onFault told the class of a handle that is given out unwrapped, and why
   */
  public static PooledConnection wrap(
      PooledConnection raw,
      Function<Connection, Session> opener,
      BiConsumer<String, Throwable> onFault,
      XaBranches branches,
      CommitWait commitWait) {
    return raw instanceof XAConnection
        ? new Xa((XAConnection) raw, opener, onFault, branches, commitWait)
        : new GuardedPooledConnection(raw, opener, onFault);
  }

  @Override
  public final Connection getConnection() throws SQLException {
    Connection fresh = raw.getConnection();
    try {
      return wrapHandle(fresh);
    } catch (SQLException | RuntimeException | LinkageError e) {
      onFault.accept(fresh.getClass().getName(), e);
      return fresh;
    }
  }

  private Connection wrapHandle(Connection fresh) throws SQLException {
    if (handle != null && handle.raw != fresh) {
      handle.revoked();
    }
    Session known = session;
    if (known == null) {
      known = opener.apply(fresh);
      session = known;
      if (inBranch) {
        known.transaction.branchStarted();
      }
    }
    known.handedOut(raw, fresh, handle != null);
    handle = GuardedConnection.wrapHandle(fresh, known);
    return handle;
  }

  @Override
  public final Class<?> get() {
    return raw.getClass();
  }

  @Override
  protected final Object expose(String call) throws SQLException {
    if (session == null && !closed) {
      // Only a handle can start the session. A pool that heard it close would take this back.
      relays.values().forEach(raw::removeConnectionEventListener);
      try {
        Connection first = getConnection();
        if (!inBranch) {
          first.close();
        }
      } finally {
        relays.values().forEach(raw::addConnectionEventListener);
      }
    }
    Session known = session;
    if (known != null) {
      known.escape(call);
    }
    return raw;
  }

  final void branchStarted() {
    inBranch = true;
    Session known = session;
    if (known != null) {
      known.transaction.branchStarted();
    }
  }

  final void branchLeft(String xid) {
    inBranch = false;
    Session known = session;
    if (known != null) {
      known.branchLeft(xid);
    }
  }

  @Override
  public final void close() throws SQLException {
    closed = true;
    Session known = session;
    if (handle != null) {
      handle.revoked();
    }
    if (known != null) {
      known.closing();
    }
    try {
      raw.close();
    } finally {
      if (known != null) {
        known.closed();
      }
    }
  }

  /** Pools find their entry by the event's source, which therefore has to be this object. */
  @Override
  public final void addConnectionEventListener(ConnectionEventListener listener) {
    ConnectionEventListener relay =
        new ConnectionEventListener() {
          @Override
          public void connectionClosed(ConnectionEvent event) {
            listener.connectionClosed(ours(event));
          }

          @Override
          public void connectionErrorOccurred(ConnectionEvent event) {
            listener.connectionErrorOccurred(ours(event));
          }
        };
    if (relays.putIfAbsent(listener, relay) == null) {
      raw.addConnectionEventListener(relay);
    }
  }

  private StatementEvent ours(StatementEvent event) {
    return new StatementEvent(this, event.getStatement(), event.getSQLException());
  }

  private ConnectionEvent ours(ConnectionEvent event) {
    return new ConnectionEvent(this, event.getSQLException());
  }

  @Override
  public final void removeConnectionEventListener(ConnectionEventListener listener) {
    ConnectionEventListener relay = relays.remove(listener);
    if (relay != null) {
      raw.removeConnectionEventListener(relay);
    }
  }

  @Override
  public final void addStatementEventListener(StatementEventListener listener) {
    StatementEventListener relay =
        new StatementEventListener() {
          @Override
          public void statementClosed(StatementEvent event) {
            listener.statementClosed(ours(event));
          }

          @Override
          public void statementErrorOccurred(StatementEvent event) {
            listener.statementErrorOccurred(ours(event));
          }
        };
    if (statementRelays.putIfAbsent(listener, relay) == null) {
      raw.addStatementEventListener(relay);
    }
  }

  @Override
  public final void removeStatementEventListener(StatementEventListener listener) {
    StatementEventListener relay = statementRelays.remove(listener);
    if (relay != null) {
      raw.removeStatementEventListener(relay);
    }
  }

  @Override
  public final String toString() {
    return raw.toString();
  }

  private static final class Xa extends GuardedPooledConnection implements XAConnection {
    private final XAConnection raw;
    private final XaBranches branches;
    private final CommitWait commitWait;
    private @Nullable GuardedXaResource resource;

    Xa(
        XAConnection raw,
        Function<Connection, Session> opener,
        BiConsumer<String, Throwable> onFault,
        XaBranches branches,
        CommitWait commitWait) {
      super(raw, opener, onFault);
      this.commitWait = commitWait;
      this.raw = raw;
      this.branches = branches;
    }

    @Override
    public XAResource getXAResource() throws SQLException {
      XAResource fresh = raw.getXAResource();
      if (resource == null || resource.raw != fresh) {
        resource = new GuardedXaResource(fresh, this, branches, commitWait);
      }
      return resource;
    }
  }
}
