package io.bloomgate.build;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when a guard's next build runs. */
public final class BuildScheduler {
  public enum Result {
    PUBLISHED,
    /** A temporary obstacle, such as an open transaction, stopped it. */
    POSTPONED,
    /** The guard's status says why. */
    FAILED
  }

  /** One try to make a filter. */
  public interface Attempt {
    /** Never throws. */
    Result run(boolean isRebuild);

    /** For any thread, and does not wait. */
    void cancel();

    double progress();

    /** For how many nanoseconds the database was kept busy. */
    long cost();
  }

  /** The guard whose builds these are. */
  public interface Target {
    boolean canBuild();

    boolean hasCompleteFilter();

    Attempt newAttempt(int failures);

    void attemptEnded();

    /** Runs the task after so many nanoseconds, unless the result is run first. */
    Runnable later(long nanos, Runnable task);
  }

  /** Automatic builds may keep the database busy a tenth of the time, after a burst of 200 ms. */
  private static final int PACE = 10;

  private static final long BURST = SECONDS.toNanos(2);
  private static final long POLL = MILLISECONDS.toNanos(20);
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(250);
  private static final long LAST_RETRY = SECONDS.toNanos(30);

  private final Target guard;
  private final LongSupplier clock;
  private boolean renewal;
  private boolean ordered;
  private boolean builtBefore;
  private boolean stopped;
  private int pauses;
  private int failures;
  private long failingSince;
  private long pacedUntil;
  private long retryAt;
  private long scheduledFor;
  private @Nullable Runnable unschedule;
  private volatile @Nullable Attempt running;

  public BuildScheduler(Target guard, LongSupplier clock) {
    this.guard = guard;
    this.clock = clock;
    retryAt = clock.getAsLong();
    pacedUntil = retryAt - BURST;
  }

  /** Schedules a build if one is due. Called whenever that may have become so. */
  public void wake() {
    boolean possible = guard.canBuild();
    synchronized (this) {
      if (!possible || stopped || pauses > 0 || running != null || !isDue()) {
        return;
      }
      long now = clock.getAsLong();
      long at = now + Math.max(0, Math.max(retryAt - now, ordered ? 0 : pacedUntil - now));
      if (unschedule != null) {
        if (scheduledFor - at <= 0) {
          return;
        }
        unschedule.run();
      }
      scheduledFor = at;
      unschedule = guard.later(at - now, this::run);
    }
  }

  private boolean isDue() {
    return ordered || renewal || !guard.hasCompleteFilter();
  }

  /**
   * The filter is correct but has too many false positives or layers. It keeps answering during the
   * rebuild.
   */
  public void renew() {
    synchronized (this) {
      renewal = true;
    }
    wake();
  }

  /** Starts a rebuild that an operator ordered, without waiting for the pace. */
  public void order() {
    synchronized (this) {
      ordered = true;
    }
    retryNow();
  }

  public void retryNow() {
    synchronized (this) {
      retryAt = clock.getAsLong();
      failures = 0;
    }
    wake();
  }

  /**
   * Stops the scan and starts none until {@link #unpause}, so that DDL does not queue behind it.
   */
  public void pause() {
    Attempt build;
    synchronized (this) {
      pauses++;
      build = running;
    }
    if (build != null) {
      build.cancel();
    }
  }

  public void unpause() {
    synchronized (this) {
      pauses--;
    }
    wake();
  }

  public void stop() {
    synchronized (this) {
      stopped = true;
    }
    pause();
  }

  /** An ordered rebuild counts from its order, so that whoever waits for 1 sees it end. */
  public double progress() {
    Attempt build;
    synchronized (this) {
      build = running;
      if (build == null && ordered) {
        return 0;
      }
    }
    return build != null ? build.progress() : guard.hasCompleteFilter() ? 1 : 0;
  }

  private void run() {
    Attempt build;
    boolean wasOrdered;
    synchronized (this) {
      unschedule = null;
      if (stopped || pauses > 0 || running != null || !isDue()) {
        return;
      }
      build = guard.newAttempt(failures);
      running = build;
      wasOrdered = ordered;
      ordered = false;
    }
    long start = clock.getAsLong();
    Result result = build.run(builtBefore || wasOrdered);
    long end = clock.getAsLong();
    synchronized (this) {
      running = null;
      // The first build does not delay the next: migrations and seed scripts often follow it.
      if (!wasOrdered && (builtBefore || result != Result.PUBLISHED)) {
        pacedUntil = start + Math.max(pacedUntil - start, -BURST) + PACE * build.cost();
      }
      if (result == Result.PUBLISHED) {
        builtBefore = true;
        renewal = false;
        failures = 0;
      } else if (result == Result.FAILED) {
        failingSince = failures++ == 0 ? end : failingSince;
        retryAt = end + Math.min(Math.max((end - failingSince) / 4, FIRST_RETRY), LAST_RETRY);
        // If an ordered rebuild did not succeed, it is tried again at the ordinary pace.
        renewal |= wasOrdered;
      } else {
        ordered |= wasOrdered;
        retryAt = end + POLL;
      }
    }
    guard.attemptEnded();
  }
}
