package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import org.jspecify.annotations.Nullable;

/**
 * Knows which server a pooler leads to. A pooler in transaction mode can move the application's
 * connections to another server while they stay open, and connections by {@code direct-url} would
 * not notice.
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

  /** How long after one look the next is due, in nanoseconds. */
  long pause() {
    return validity / LOOKS_PER_VALIDITY;
  }

  void failed(String why) {
    failure = why;
  }

  void saw(boolean here, long sentAt, Runnable onMove) {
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
