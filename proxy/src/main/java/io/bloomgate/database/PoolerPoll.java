package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps asking a pooler which server it leads to, and tells its {@link PoolerWatch}. */
final class PoolerPoll {
  private PoolerPoll() {}

  /**
   * Returns when the login has been retired.
   *
   * @param onMove told when the pooler has left the server, and when it has come back
   */
  static void run(Login login, PoolerWatch watch, OwnConnections own, Runnable onMove) {
    Dialect dialect = requireNonNull(login.profile().dialect);
    Connection link = null;
    try {
      while (!login.isRetired() && !Thread.currentThread().isInterrupted()) {
        long sentAt = System.nanoTime();
        long pause = watch.pause();
        try {
          link = link != null ? link : own.openThroughPooler(login);
          watch.saw(
              dialect
                  .session(link, Collections.emptyList())
                  .identity
                  .equals(login.profile().identity),
              sentAt,
              onMove);
        } catch (SQLException | RuntimeException e) {
          watch.failed(own.explain(e));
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
}
