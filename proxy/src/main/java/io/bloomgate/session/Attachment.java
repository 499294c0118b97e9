package io.bloomgate.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.database.ConnectionProfile;
import io.bloomgate.database.DatabaseLifetime;
import io.bloomgate.database.Engine;
import io.bloomgate.database.Identification;
import io.bloomgate.database.Login;
import io.bloomgate.database.SharedResources;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * What one connection holds in its engine: a place in its counts, its transaction's writes, and any
 * suspension for unseen writes. These must also end when the application never closes the wrapper.
 *
 * <p>The engine keeps this object, so it has no strong reference to the session, or except on H2 to
 * the driver. Drivers close a dropped connection once it is collected, which frees its locks on the
 * server.
 */
final class Attachment implements DatabaseLifetime.Member {
  private static final long CLOSE_POLL = MILLISECONDS.toNanos(500);

  final WritesInFlight writes = new WritesInFlight();
  private final SharedResources shared;

  /** The driver's connection, or the pooled connection that its handles belong to. */
  private volatile WeakReference<Object> physical;

  /** A weak reference is cleared too early: the application's finalizer may still commit. */
  private volatile PhantomReference<Object> unreachable;

  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  /**
   * H2 closes collected connections when anyone connects, so a connection of ours could end an
   * embedded database that the application means to use again. This prevents the collection.
   */
  private volatile @Nullable Connection pinned;

  /** These change only when the driver reconnects by itself. */
  private volatile Login login;

  private volatile Engine engine;
  private volatile long backendId;
  private volatile long connectedAt;

  private volatile @Nullable PendingWrites escape;
  private String escapeReason = "";
  private boolean closed;

  Attachment(SharedResources shared, Connection raw, Identification found) {
    this.shared = shared;
    watch(raw);
    open(raw, found);
  }

  private void watch(Object driver) {
    physical = new WeakReference<>(driver);
    unreachable = new PhantomReference<>(driver, collected);
  }

  private void open(Connection raw, Identification found) {
    login = found.login;
    engine = found.engine;
    ConnectionProfile profile = login.profile();
    backendId = profile.dialect == null ? -1 : profile.dialect.backendId(raw);
    connectedAt = System.nanoTime();
    pinned = profile.isInProcess() || profile.closesWithLastConnection() ? raw : null;
    engine.opened(this, raw, profile);
  }

  /** The driver has reconnected, perhaps to another server. */
  void move(Connection raw, Identification found) {
    Engine before = engine;
    before.closed(this, login);
    open(raw, found);
    if (escape != null && engine != before) {
      endEscape();
      beginEscape();
    }
  }

  void belongsTo(PooledConnection pooled) {
    if (physical.get() != pooled) {
      watch(pooled);
    }
  }

  /** Holds the writes until the server has ended this connection's session. */
  void abandon(PendingWrites unconfirmed) {
    engine.unconfirmed.add(unconfirmed, backendId, connectedAt);
  }

  boolean hasEscaped() {
    return escape != null;
  }

  /** Suspends the guards until the connection ends. */
  void escape(String call) {
    synchronized (this) {
      if (!escapeReason.isEmpty() || closed) {
        return;
      }
      escapeReason =
          "the application used "
              + call
              + ", which lets it write unseen until that connection closes; use a connection outside"
              + " the pool for it";
    }
    beginEscape();
    awaitUnseenClose();
  }

  private void beginEscape() {
    PendingWrites open = engine.beginWrites();
    escape = open;
    engine.admitWrite();
    open.suspendAll(escapeReason);
  }

  private void endEscape() {
    PendingWrites open = escape;
    if (open != null) {
      // Anything may have been sent through it, DDL included.
      open.redefine();
      open.end(false);
    }
  }

  /** After a cast the application may drop the wrapper, and close only the driver's connection. */
  private void awaitUnseenClose() {
    Object driver = physical.get();
    if (isClosed() || !(driver instanceof Connection)) {
      return;
    }
    if (isClosed((Connection) driver)) {
      closing();
      endUnseen(true);
    } else {
      shared.background().later(CLOSE_POLL, this::awaitUnseenClose);
    }
  }

  static boolean isClosed(Connection raw) {
    try {
      return raw.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  @Override
  public void endIfCollected() {
    if (unreachable.equals(collected.poll()) && pinned == null) {
      endUnseen(false);
    }
  }

  /**
   * @param isClosed false if it was only collected
   */
  private void endUnseen(boolean isClosed) {
    if (!markClosed()) {
      return;
    }
    PendingWrites open = writes.take();
    PendingWrites escaped = escape;
    // What was collected may be another wrapper, whose inner connection the application kept.
    boolean mayBeInUse = escaped != null && !isClosed;
    if (escaped != null) {
      escaped.redefine();
    }
    letGo(open, mayBeInUse);
    letGo(escaped, mayBeInUse);
    engine.closed(this, login);
  }

  private void letGo(@Nullable PendingWrites left, boolean mayBeInUse) {
    if (left == null) {
      return;
    }
    if (mayBeInUse) {
      engine.unconfirmed.addUntilEnded(left, backendId, connectedAt);
    } else if (login.profile().isInProcess()) {
      left.end(false);
    } else {
      // A driver also closes on a broken link, and the server may still carry out the last commit.
      abandon(left);
    }
  }

  /** Call before the driver's connection is closed. */
  void closing() {
    if (login.profile().closesWithLastConnection()) {
      engine.lifetime.closing(this);
    }
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Returns true only once. */
  synchronized boolean markClosed() {
    boolean first = !closed;
    closed = true;
    return first;
  }

  /** Follows {@link #markClosed}, when the application has closed the wrapper. */
  void release() {
    endEscape();
    engine.closed(this, login);
  }
}
