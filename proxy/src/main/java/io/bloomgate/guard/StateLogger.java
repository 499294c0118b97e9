package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.runtime.Log;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Logs a guard's changes of state, a few a minute at most, and always the latest in the end. */
public final class StateLogger {
  /** One line is allowed per interval, and up to ten unused ones carry over. */
  private static final long INTERVAL = SECONDS.toNanos(6);

  private static final long SAVINGS = 9 * INTERVAL;

  private final String name;
  private final Supplier<Status> current;
  private final Consumer<Status> onChange;
  private volatile boolean stopped;
  private String recorded = "";
  private String logged = "";
  private String build = "";
  private long quietUntil = System.nanoTime() - SAVINGS;
  private int skipped;

  public StateLogger(String name, Supplier<Status> current, Consumer<Status> onChange) {
    this.name = name;
    this.current = current;
    this.onChange = onChange;
  }

  /** The guard is being removed, so its last changes of state are not logged. */
  public void stop() {
    stopped = true;
  }

  public synchronized void built(Generation generation, long nanos) {
    build =
        String.format(
            Locale.ROOT,
            " (%,d keys, %s, built in %,d ms)",
            generation.keys.keys(),
            memory(generation.keys.sizeInBytes()),
            NANOSECONDS.toMillis(nanos));
  }

  public void announce() {
    Status status;
    String line;
    synchronized (this) {
      status = current.get();
      String text = status.toString();
      if (!text.equals(recorded)) {
        recorded = text;
        skipped++;
        onChange.accept(status);
      }
      // The line for the finished build says all there is to say about an ordinary start.
      boolean ordinary = status.state == Status.State.BUILDING && !status.lasting;
      if (ordinary || text.equals(logged) || stopped || !mayLog()) {
        skipped = ordinary ? 0 : skipped;
        return;
      }
      boolean built = status.state == Status.State.ARMED || status.state == Status.State.SHADOW;
      line = name + " is " + text + (built ? build : "");
      line += skipped > 1 ? " [" + (skipped - 1) + " changes of state were not logged]" : "";
      logged = text;
      skipped = 0;
    }
    if (status.state == Status.State.SUSPENDED
        || status.state == Status.State.REFUSED
        || (status.state == Status.State.ARMED && !status.reason.isEmpty())) {
      Log.warn(line);
    } else {
      Log.info(line);
    }
  }

  private boolean mayLog() {
    long now = System.nanoTime();
    if (quietUntil - now > 0) {
      return false;
    }
    quietUntil = now + Math.max(quietUntil - now, -SAVINGS) + INTERVAL;
    return true;
  }

  public void progress(long rows, double share) {
    Log.info(
        String.format(Locale.ROOT, "%s has read %,d keys, about %.0f%%", name, rows, share * 100));
  }

  public void mismatch() {
    Log.error(name + " would have given a wrong answer, and stays in shadow", null);
    announce();
  }

  public static String memory(long bytes) {
    return bytes < 1 << 20
        ? String.format(Locale.ROOT, "%.1f KiB", bytes / 1024.0)
        : String.format(Locale.ROOT, "%.1f MiB", bytes / 1048576.0);
  }

  void warn(String text) {
    Log.warn(name + " " + text);
  }
}
