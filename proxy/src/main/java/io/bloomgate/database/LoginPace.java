package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.OwnConnectionException;
import java.sql.SQLException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** When Bloomgate may next log in to one server with one account. */
public final class LoginPace {
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(5);
  private static final long HOUR = HOURS.toNanos(1);

  private final LongSupplier clock;
  private @Nullable SQLException cause;
  private long pause;
  private long pausedUntil;

  private long allowedPerHour = Long.MAX_VALUE;
  private long hourBegan;
  private long loginsThisHour;

  public LoginPace(LongSupplier clock) {
    this.clock = clock;
    hourBegan = clock.getAsLong();
  }

  /** Counts a login that is about to be made, or throws why it must wait. */
  public synchronized void takeTurn() throws SQLException {
    long now = clock.getAsLong();
    if (cause != null && now - pausedUntil < 0) {
      throw cause;
    }
    if (now - hourBegan >= HOUR) {
      hourBegan = now;
      loginsThisHour = 0;
    }
    if (loginsThisHour >= allowedPerHour) {
      throw new OwnConnectionException(
          "Bloomgate has used its tenth of the account's hourly quota; raise or remove"
              + " MAX_CONNECTIONS_PER_HOUR and MAX_QUERIES_PER_HOUR, then call rebuild()");
    }
    loginsThisHour++;
  }

  public synchronized void allowPerHour(long logins) {
    allowedPerHour = logins;
  }

  /** Makes logins fail with this cause for a pause that doubles each time. Returns the cause. */
  public synchronized SQLException pause(SQLException why) {
    long now = clock.getAsLong();
    pause = Math.min(Math.max(2 * pause, FIRST_PAUSE), LONGEST_PAUSE);
    pausedUntil = now + pause;
    cause = why;
    return why;
  }

  /** As {@link #pause}, for a cause that will not pass soon. */
  public synchronized SQLException pauseFor(int seconds, SQLException why) {
    pausedUntil = clock.getAsLong() + SECONDS.toNanos(seconds);
    pause = LONGEST_PAUSE;
    cause = why;
    return why;
  }

  /** A login has succeeded. A pause that began meanwhile still runs out. */
  public synchronized void resume() {
    if (cause == null || clock.getAsLong() - pausedUntil >= 0) {
      cause = null;
      pause = 0;
    }
  }

  /** Allows a login at once, as when an operator has mended the cause. */
  public synchronized void reset() {
    cause = null;
    pause = 0;
    allowedPerHour = Math.max(allowedPerHour, 1);
    loginsThisHour = Math.min(loginsThisHour, Math.max(0, allowedPerHour - 2));
  }
}
