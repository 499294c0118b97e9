package io.bloomgate.build;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.build.BuildScheduler.Result;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class BuildSchedulerTest implements BuildScheduler.Target {
  private final Deque<Result> results = new ArrayDeque<>();
  private final List<String> attempts = new ArrayList<>();
  private long now;
  private long cost;
  private boolean possible = true;
  private boolean complete;
  private boolean cancelled;
  private Runnable duringBuild = () -> {};
  private Runnable task;
  private long dueAt;
  private final BuildScheduler scheduler = new BuildScheduler(this, () -> now);

  @Test
  void theFirstBuildStartsAtOnceAndIsNoRebuild() {
    scheduler.wake();
    assertThat(runNext()).isZero();
    assertThat(attempts).containsExactly("first");
    assertThat(task).isNull();
  }

  @Test
  void nothingIsScheduledWhileABuildIsImpossible() {
    possible = false;
    scheduler.order();
    assertThat(task).isNull();
    possible = true;
    scheduler.wake();
    runNext();
    assertThat(attempts).containsExactly("rebuild");
  }

  @Test
  void automaticBuildsTakeATenthOfTheTime() {
    cost = SECONDS.toNanos(1);
    scheduler.wake();
    runNext();
    long start = now;
    for (int i = 0; i < 21; i++) {
      loseFilter();
      runNext();
    }
    assertThat(now - start).isBetween(SECONDS.toNanos(195), SECONDS.toNanos(205));
  }

  @Test
  void anOrderDoesNotWaitItsTurn() {
    cost = SECONDS.toNanos(5);
    scheduler.wake();
    runNext();
    loseFilter();
    runNext();
    loseFilter();
    assertThat(dueAt - now).isGreaterThan(SECONDS.toNanos(30));
    scheduler.order();
    assertThat(runNext()).isZero();
  }

  @Test
  void failuresBackOffToThirtySecondsUntilTheCauseMayHaveGone() {
    results.addAll(Collections.nCopies(60, Result.FAILED));
    scheduler.wake();
    runNext();
    assertThat(runNext()).isEqualTo(MILLISECONDS.toNanos(250));
    for (int i = 0; i < 50; i++) {
      runNext();
    }
    assertThat(runNext()).isEqualTo(SECONDS.toNanos(30));
    scheduler.retryNow();
    assertThat(runNext()).isZero();
  }

  @Test
  void anOrderThatFailedIsStillOwed() {
    scheduler.wake();
    runNext();
    results.add(Result.FAILED);
    scheduler.order();
    runNext();
    runNext();
    assertThat(attempts).containsExactly("first", "rebuild", "rebuild");
    assertThat(task).isNull();
  }

  @Test
  void aPauseCancelsTheScanAndHoldsTheNext() {
    duringBuild = scheduler::pause;
    results.add(Result.POSTPONED);
    scheduler.wake();
    runNext();
    assertThat(cancelled).isTrue();
    assertThat(task).isNull();
    duringBuild = () -> {};
    scheduler.unpause();
    runNext();
    assertThat(complete).isTrue();
  }

  @Test
  void aStoppedSchedulerIgnoresWhatWasScheduled() {
    scheduler.wake();
    scheduler.stop();
    runNext();
    scheduler.order();
    assertThat(attempts).isEmpty();
    assertThat(task).isNull();
  }

  private void loseFilter() {
    complete = false;
    scheduler.wake();
  }

  /** Returns how long the task had to wait. */
  private long runNext() {
    long wait = dueAt - now;
    Runnable due = task;
    task = null;
    now = dueAt;
    due.run();
    return wait;
  }

  @Override
  public boolean canBuild() {
    return possible;
  }

  @Override
  public boolean hasCompleteFilter() {
    return complete;
  }

  @Override
  public BuildScheduler.Attempt newAttempt(int failures) {
    return new BuildScheduler.Attempt() {
      @Override
      public Result run(boolean isRebuild) {
        attempts.add(isRebuild ? "rebuild" : "first");
        duringBuild.run();
        now += cost;
        Result result = results.isEmpty() ? Result.PUBLISHED : results.remove();
        complete |= result == Result.PUBLISHED;
        return result;
      }

      @Override
      public void cancel() {
        cancelled = true;
      }

      @Override
      public double progress() {
        return 0;
      }

      @Override
      public long cost() {
        return cost;
      }
    };
  }

  @Override
  public void attemptEnded() {
    scheduler.wake();
  }

  @Override
  public Runnable later(long nanos, Runnable due) {
    task = due;
    dueAt = now + nanos;
    return () -> task = null;
  }
}
