package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.dialect.OwnConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Transactions whose connection broke before the server said how they ended. A commit that timed
 * out may still take effect, so their writes stay held until the server has ended that session.
 */
public final class UnconfirmedTransactions {
  /** How long to wait where the server cannot be asked about a session. */
  private static final long GRACE = SECONDS.toNanos(10);

  /**
   * The longest wait. Behind a pooler, session numbers are invented and never reported as ended.
   */
  private static final long PATIENCE = HOURS.toNanos(1);

  private static final long FIRST_LOOK = MILLISECONDS.toNanos(250);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(10);

  private static final class Unconfirmed {
    final PendingWrites writes;
    final long backendId;
    final long connectedAt;
    final boolean expires;
    final long since = System.nanoTime();

    Unconfirmed(PendingWrites writes, long backendId, long connectedAt, boolean expires) {
      this.expires = expires;
      this.writes = writes;
      this.backendId = backendId;
      this.connectedAt = connectedAt;
    }
  }

  private final Logins logins;
  private final OwnConnections connections;
  private final SharedResources shared;
  private final Queue<Unconfirmed> open = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();

  public UnconfirmedTransactions(
      Logins logins, OwnConnections connections, SharedResources shared) {
    this.logins = logins;
    this.connections = connections;
    this.shared = shared;
  }

  /** Holds the writes until the session with this number has ended; -1 if it has no number. */
  public void add(PendingWrites writes, long backendId, long connectedAt) {
    add(new Unconfirmed(writes, backendId, connectedAt, true));
  }

  /** As {@link #add}, but with no time limit, for a session that may still be in use. */
  public void addUntilEnded(PendingWrites writes, long backendId, long connectedAt) {
    add(new Unconfirmed(writes, backendId, connectedAt, false));
  }

  private void add(Unconfirmed transaction) {
    open.add(transaction);
    transaction.writes.connectionBroke();
    schedule(FIRST_LOOK);
  }

  public boolean isEmpty() {
    return open.isEmpty();
  }

  private void schedule(long delay) {
    if (!open.isEmpty() && scheduled.compareAndSet(false, true)) {
      shared.background().later(delay, () -> resolve(delay));
    }
  }

  /** Releases the writes of every transaction that is certainly over. */
  private void resolve(long lastDelay) {
    try {
      List<Login> usable = logins.latestFirst();
      for (Unconfirmed transaction : open) {
        boolean askable = transaction.backendId >= 0 && !usable.isEmpty();
        if (transaction.expires
            && System.nanoTime() - transaction.since > (askable ? PATIENCE : GRACE)) {
          release(transaction);
        }
      }
      if (!usable.isEmpty() && open.stream().anyMatch(transaction -> transaction.backendId >= 0)) {
        connections.run(usable.get(0), this::releaseEnded);
      }
    } catch (SQLException e) {
      // The server cannot be asked just now.
    } finally {
      scheduled.set(false);
      schedule(Math.min(2 * lastDelay, LONGEST_PAUSE));
    }
  }

  private boolean releaseEnded(OwnConnection own) throws SQLException {
    for (Unconfirmed transaction : open) {
      Duration age = Duration.ofNanos(System.nanoTime() - transaction.connectedAt);
      if (transaction.backendId >= 0
          && !own.dialect.isAlive(own.jdbc, transaction.backendId, age)) {
        own.checkSameSocket();
        release(transaction);
      }
    }
    return true;
  }

  private void release(Unconfirmed transaction) {
    transaction.writes.end(false);
    open.remove(transaction);
  }

  /** A shutdown has dropped the task that would have looked again. */
  public void restart() {
    scheduled.set(false);
    schedule(FIRST_LOOK);
  }
}
