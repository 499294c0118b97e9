package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.metrics.Log;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** Our daemon threads: a timer, and workers that come and go so that no scan delays another. */
final class Background {
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private @Nullable ScheduledThreadPoolExecutor timer;
  private @Nullable ThreadPoolExecutor workers;

  /** Returns a way to cancel the task. */
  synchronized Runnable later(long nanos, Runnable task) {
    if (timer == null || workers == null) {
      timer = new ScheduledThreadPoolExecutor(1, run -> thread(run, "bloomgate-timer"));
      timer.setRemoveOnCancelPolicy(true);
      workers =
          new ThreadPoolExecutor(
              0,
              Integer.MAX_VALUE,
              10,
              SECONDS,
              new SynchronousQueue<>(),
              run -> thread(run, "bloomgate-worker"));
    }
    ThreadPoolExecutor pool = workers;
    try {
      Future<?> due = timer.schedule(() -> pool.execute(() -> runLogged(task)), nanos, NANOSECONDS);
      return () -> due.cancel(false);
    } catch (RejectedExecutionException | OutOfMemoryError e) {
      Log.error("a background task could not be started", e);
      return () -> {};
    }
  }

  /** Runs the task on a worker, or here if none can be had. */
  void now(Runnable task) {
    ThreadPoolExecutor pool;
    synchronized (this) {
      pool = workers;
    }
    try {
      if (pool != null) {
        pool.execute(task);
        return;
      }
    } catch (RejectedExecutionException | OutOfMemoryError e) {
      // It is being stopped, or the process may have no more threads.
    }
    task.run();
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | LinkageError e) {
      Log.error("a background task failed", e);
    }
  }

  /** A new thread would inherit, and so keep alive, the class loaders of whoever caused it. */
  private Thread thread(Runnable run, String name) {
    Thread thread =
        AccessController.doPrivileged((PrivilegedAction<Thread>) () -> new Thread(run, name));
    thread.setDaemon(true);
    thread.setContextClassLoader(Background.class.getClassLoader());
    threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  /** Ends every thread, waiting a few seconds at most. A later task starts new ones. */
  void stop() {
    Thread[] running;
    synchronized (this) {
      if (timer != null && workers != null) {
        timer.shutdownNow();
        // No interrupt: it would close the file of an in-process database under its other users.
        workers.shutdown();
      }
      timer = null;
      workers = null;
      running = threads.toArray(new Thread[0]);
    }
    long deadline = System.nanoTime() + SECONDS.toNanos(5);
    try {
      for (Thread thread : running) {
        NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
