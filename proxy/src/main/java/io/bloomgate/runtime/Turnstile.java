package io.bloomgate.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;

/**
 * Starts tasks a few at a time. Each opens a connection, so hundreds of databases that start
 * together would otherwise take the server's connections and cores from the application.
 */
final class Turnstile {
  /** One database runs four builds and an inspection at most, so alone it never waits here. */
  static final int PLACES = 8;

  /** A huge table or a dead server holds up the other databases no longer than this. */
  private static final long LONGEST_STAY = SECONDS.toNanos(1);

  private final Executor workers;
  private final BiFunction<Long, Runnable, Runnable> timer;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int taken;

  /**
   * @param timer runs a task after so many nanoseconds, and returns a way to cancel it
   */
  Turnstile(Executor workers, BiFunction<Long, Runnable, Runnable> timer) {
    this.workers = workers;
    this.timer = timer;
  }

  /** Returns a way to start the task at once, if it still waits. */
  Runnable enter(Runnable task) {
    synchronized (this) {
      waiting.add(task);
    }
    startNext(0);
    return () -> {
      if (withdraw(task)) {
        workers.execute(task);
      }
    };
  }

  private synchronized boolean withdraw(Runnable task) {
    return waiting.remove(task);
  }

  private void startNext(int freed) {
    Runnable next;
    synchronized (this) {
      taken -= freed;
      next = taken < PLACES ? waiting.poll() : null;
      taken += next == null ? 0 : 1;
    }
    if (next != null) {
      workers.execute(() -> run(next));
    }
  }

  private void run(Runnable task) {
    AtomicBoolean holdsPlace = new AtomicBoolean(true);
    Runnable leave =
        () -> {
          if (holdsPlace.getAndSet(false)) {
            startNext(1);
          }
        };
    Runnable cancelTimeout = timer.apply(LONGEST_STAY, leave);
    try {
      task.run();
    } finally {
      cancelTimeout.run();
      leave.run();
    }
  }
}
