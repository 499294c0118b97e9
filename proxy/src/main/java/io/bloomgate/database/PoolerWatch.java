package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking which server a pooler leads to. A pooler in transaction mode can move the
 * application's connections to another server while they stay open, and connections by {@code
 * direct-url} would not notice.
 */
public final class PoolerWatch {
  static final String DISAGREES =
      "direct-url and the application's URL lead to different databases or servers; point both at the same one";

  private static final int LOOKS_PER_VALIDITY = 4;

  private final long validity;
  private volatile long confirmedAt = System.nanoTime();
  private volatile long leftAt = confirmedAt - SECONDS.toNanos(3600);
  private volatile boolean elsewhere;
  private volatile String failure = "it has not replied";

  PoolerWatch(Settings settings) {
    validity = (settings.writers() == Writers.ANY ? settings.maxLag() : settings.lease()).toNanos();
  }

  /** Whether the pooler led to the login's server at the last look, and that look is recent. */
  public boolean agrees() {
    return !elsewhere && System.nanoTime() - confirmedAt < validity;
  }

  boolean isElsewhere() {
    return elsewhere;
  }

  /** Whether a connection that was identified at that time may have been moved since. */
  boolean hasLeftSince(long time) {
    return leftAt - time > 0;
  }

  @Nullable String doubt() {
    return agrees()
        ? null
        : "lookups pass until the pooler shows which server it leads to: " + failure;
  }

  /**
   * Returns when the login has been retired.
   *
   * @param onMove told when the pooler has left the server, and when it has come back
   */
  void run(Login login, OwnConnections own, Runnable onMove) {
    Dialect dialect = requireNonNull(login.profile().dialect);
    Connection link = null;
    try {
      while (!login.isRetired() && !Thread.currentThread().isInterrupted()) {
        long sentAt = System.nanoTime();
        long pause = validity / LOOKS_PER_VALIDITY;
        try {
          link = link != null ? link : own.openThroughPooler(login);
          saw(
              dialect
                  .session(link, Collections.emptyList())
                  .identity
                  .equals(login.profile().identity),
              sentAt,
              onMove);
        } catch (SQLException | RuntimeException e) {
          failure = own.explain(e);
          close(link, own);
          link = null;
          pause = SECONDS.toNanos(1);
        }
        LockSupport.parkNanos(sentAt + Math.min(pause, SECONDS.toNanos(1)) - System.nanoTime());
      }
    } finally {
      close(link, own);
    }
  }

  private static void close(@Nullable Connection link, OwnConnections own) {
    if (link != null) {
      own.close(link);
    }
  }

  private void saw(boolean here, long sentAt, Runnable onMove) {
    failure = "it has not replied";
    if (!here) {
      leftAt = System.nanoTime();
    }
    if (here == elsewhere) {
      elsewhere = !here;
      onMove.run();
    }
    // Last, so that nothing is answered from a filter that the move has yet to drop.
    confirmedAt = here ? sentAt : sentAt - validity;
  }
}
