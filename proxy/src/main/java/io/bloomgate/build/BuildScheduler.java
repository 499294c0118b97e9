package io.bloomgate.build;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.OwnConnectionException;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.Status;
import io.bloomgate.metrics.Log;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Decides when a guard's next {@link Build} runs. */
public final class BuildScheduler {
  /** Automatic builds take a tenth of the time, beyond a first fifth of a second of work. */
  private static final int PACE = 10;

  private static final long BURST = SECONDS.toNanos(2);
  private static final long POLL = MILLISECONDS.toNanos(20);
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(250);
  private static final long LAST_RETRY = SECONDS.toNanos(30);

  private final Guard guard;
  private boolean renewal;
  private boolean ordered;
  private boolean builtBefore;
  private boolean stopped;
  private int pauses;
  private int failures;
  private long failingSince;
  private long pacedUntil = System.nanoTime() - BURST;
  private long retryAt = System.nanoTime();
  private long scheduledFor;
  private @Nullable Runnable unschedule;
  private volatile @Nullable Build running;

  public BuildScheduler(Guard guard) {
    this.guard = guard;
  }

  /** Schedules a build if one is due. Called whenever that may have become so. */
  public void wake() {
    boolean possible = guard.canBuild();
    synchronized (this) {
      if (!possible || stopped || pauses > 0 || running != null || !isDue()) {
        return;
      }
      long now = System.nanoTime();
      long at = now + Math.max(0, Math.max(retryAt - now, ordered ? 0 : pacedUntil - now));
      if (unschedule != null) {
        if (scheduledFor - at <= 0) {
          return;
        }
        unschedule.run();
      }
      scheduledFor = at;
      unschedule = guard.engine.engines.background().later(at - now, this::run);
    }
  }

  private boolean isDue() {
    Generation current = guard.current();
    return ordered || renewal || current == null || !guard.isComplete(current);
  }

  /** The filter is correct but worn or grown; it keeps answering meanwhile. */
  public void renew() {
    synchronized (this) {
      renewal = true;
    }
    wake();
  }

  /** An operator's rebuild, which does not wait its turn. */
  public void order() {
    synchronized (this) {
      ordered = true;
    }
    retryNow();
  }

  public void retryNow() {
    synchronized (this) {
      retryAt = System.nanoTime();
      failures = 0;
    }
    wake();
  }

  /**
   * Stops the scan and starts none until {@link #unpause}, so that DDL does not queue behind it.
   */
  public void pause() {
    Build build;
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

  public synchronized boolean isStopped() {
    return stopped;
  }

  public double progress() {
    Build build = running;
    return build != null ? build.progress() : guard.current() != null ? 1 : 0;
  }

  private void run() {
    Build build;
    boolean wasOrdered;
    synchronized (this) {
      unschedule = null;
      if (stopped || pauses > 0 || running != null || !isDue()) {
        return;
      }
      build = new Build(guard, failures, ordered || renewal);
      running = build;
      wasOrdered = ordered;
      ordered = false;
    }
    long start = System.nanoTime();
    Build.Result result = attempt(build, builtBefore || wasOrdered);
    long end = System.nanoTime();
    synchronized (this) {
      running = null;
      // The first filter is free: migrations and seed scripts often come right after it.
      if (!wasOrdered && (builtBefore || result != Build.Result.PUBLISHED)) {
        pacedUntil = start + Math.max(pacedUntil - start, -BURST) + PACE * build.cost();
      }
      if (result == Build.Result.PUBLISHED) {
        builtBefore = true;
        renewal = false;
        failures = 0;
      } else if (result == Build.Result.FAILED) {
        failingSince = failures++ == 0 ? end : failingSince;
        retryAt = end + Math.min(Math.max((end - failingSince) / 4, FIRST_RETRY), LAST_RETRY);
        // An order that could not be carried out is still owed, but at the ordinary pace.
        renewal |= wasOrdered;
      } else {
        ordered |= wasOrdered;
        retryAt = end + POLL;
      }
    }
    guard.changed();
  }

  private Build.Result attempt(Build build, boolean isRebuild) {
    try {
      return build.run(isRebuild);
    } catch (SQLException e) {
      boolean elsewhere =
          e instanceof OwnConnectionException && ((OwnConnectionException) e).elsewhere;
      String cause = guard.engine.own.explain(e);
      failed(elsewhere ? cause : guard.subject + " could not be read: " + cause, elsewhere);
    } catch (RuntimeException | Error e) {
      if (failures == 0) {
        Log.error("a build failed", e);
      }
      failed("the build failed (" + Log.describe(e) + "); it is tried again", false);
    }
    return Build.Result.FAILED;
  }

  /**
   * @param elsewhere whether the build reached another server, so that this one may be a replica
   *     now
   */
  private void failed(String reason, boolean elsewhere) {
    Generation current = guard.current();
    if (elsewhere || current == null || !guard.isComplete(current)) {
      guard.fail(Status.buildFailed(reason));
    } else if (failures == 0) {
      Log.warn("guard " + guard.settings.name() + " keeps its filter, because " + reason);
    }
  }
}
