package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Transactions whose connection broke before the server said how they ended. A commit that timed
 * out may still land, so their writes stay held until the server has let go of that session.
 */
final class Doubts {
  /** How long to wait where the server cannot be asked about a session. */
  private static final long GRACE = SECONDS.toNanos(10);

  /** A pooler makes up session numbers, which the server then never reports gone. */
  private static final long PATIENCE = HOURS.toNanos(1);

  private static final class Doubt {
    final Writes writes;
    final Session session;
    final long since = System.nanoTime();

    Doubt(Writes writes, Session session) {
      this.writes = writes;
      this.session = session;
    }
  }

  private final Queue<Doubt> open = new ConcurrentLinkedQueue<>();

  void add(Writes writes, Session session) {
    open.add(new Doubt(writes, session));
  }

  /** Releases the writes of every transaction that is certainly over. */
  void resolve() {
    for (Iterator<Doubt> each = open.iterator(); each.hasNext(); ) {
      Doubt doubt = each.next();
      try {
        if (isOver(doubt)) {
          each.remove();
          doubt.writes.end(false);
        }
      } catch (SQLException e) {
        // The server cannot be asked just now; the rest wait for the next round as well.
        return;
      }
    }
  }

  private static boolean isOver(Doubt doubt) throws SQLException {
    Session session = doubt.session;
    if (session.backendId < 0 || session.login.isRetired()) {
      return System.nanoTime() - doubt.since > GRACE;
    }
    if (System.nanoTime() - doubt.since > PATIENCE) {
      return true;
    }
    Duration age = Duration.ofNanos(System.nanoTime() - session.openedAt);
    return session.engine.withConnection(
        session.login, (own, dialect) -> !dialect.isAlive(own, session.backendId, age));
  }
}
