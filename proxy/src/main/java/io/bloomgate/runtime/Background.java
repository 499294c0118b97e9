package io.bloomgate.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * A group of daemon threads: one timer, and workers that come and go so that no task delays
 * another.
 *
 * <p>A process that is at its limit of threads cannot start one. A task is then kept and tried
 * again, because most tasks schedule their successor, and one lost task would end the whole chain.
 */
public final class Background {
  private static final long RETRY = MILLISECONDS.toNanos(500);

  /** The groups whose timer could not be started, so that they cannot retry by themselves. */
  private static final Set<Background> WITHOUT_TIMER = ConcurrentHashMap.newKeySet();

  private static volatile long nextRetry = System.nanoTime();

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor timer;
  private final ThreadPoolExecutor workers;
  private final Turnstile turnstile = new Turnstile(this::start, this::inOrder);
  private volatile boolean failing;

  public Background(String name) {
    this(name, Thread::new);
  }

  Background(String name, ThreadFactory maker) {
    ThreadFactory factory =
        task -> {
          Thread thread = daemon(maker, task, name);
          threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
          threads.add(thread);
          return thread;
        };
    timer = new ScheduledThreadPoolExecutor(1, factory, new ThreadPoolExecutor.DiscardPolicy());
    timer.setRemoveOnCancelPolicy(true);
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    timer.setKeepAliveTime(1, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    workers =
        new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 10, SECONDS, new SynchronousQueue<>(), factory);
  }

  /** Runs the task on a worker, as soon as one can be had. */
  public void start(Runnable task) {
    if (!tryWorker(() -> runLogged(task))) {
      later(RETRY, task);
    }
  }

  /**
   * Runs a task that opens a connection on a worker, when its turn comes. Returns a way to start it
   * at once.
   */
  public Runnable inTurn(Runnable task) {
    return turnstile.enter(task);
  }

  /** Runs the task on a worker, or here if none can be had. */
  public void now(Runnable task) {
    if (!tryWorker(task)) {
      task.run();
    }
  }

  /** Runs the task on a worker after a delay. Returns a way to cancel it. */
  public Runnable later(long nanos, Runnable task) {
    return inOrder(nanos, () -> start(task));
  }

  /** As {@link #later}, but on the timer's own thread, so that such tasks never overlap. */
  public Runnable inOrder(long nanos, Runnable task) {
    try {
      Future<?> due = timer.schedule(() -> runLogged(task), nanos, NANOSECONDS);
      return () -> due.cancel(false);
    } catch (OutOfMemoryError | SecurityException e) {
      // The task is in the timer's queue already.
      WITHOUT_TIMER.add(this);
      threadFailed(e);
      return () -> {};
    }
  }

  /** Starts the timers that could not be started. The application's threads call this. */
  public static void restartTimers() {
    if (WITHOUT_TIMER.isEmpty() || System.nanoTime() - nextRetry < 0) {
      return;
    }
    nextRetry = System.nanoTime() + RETRY;
    for (Background group : new ArrayList<>(WITHOUT_TIMER)) {
      WITHOUT_TIMER.remove(group);
      group.inOrder(0, () -> {});
    }
  }

  private boolean tryWorker(Runnable task) {
    try {
      workers.execute(task);
      failing = false;
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    } catch (OutOfMemoryError | SecurityException e) {
      threadFailed(e);
      return false;
    }
  }

  private void threadFailed(Throwable cause) {
    if (!failing) {
      failing = true;
      Log.error(
          "a thread could not be started, and is tried again; raise the limit on threads", cause);
    }
  }

  /** Runs a task whose failure nobody else would see. */
  public static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Log.error("a background task failed", e);
    }
  }

  /** A thread of its own, not yet started, for work that outlasts every group. */
  public static Thread daemon(Runnable task, String name) {
    return daemon(Thread::new, task, name);
  }

  /** A new thread would inherit, and so keep alive, the class loaders of whoever caused it. */
  private static Thread daemon(ThreadFactory maker, Runnable task, String name) {
    Thread thread =
        AccessController.doPrivileged((PrivilegedAction<Thread>) () -> maker.newThread(task));
    thread.setName("bloomgate-" + name);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    return thread;
  }

  /**
   * Drops the waiting tasks, and waits for the running ones even if the caller is interrupted. A
   * thread that outlasts the wait is left to end by itself.
   *
   * @param interrupt whether to interrupt slow threads, which would close the file of an in-process
   *     database under its other users
   */
  public void close(long millis, boolean interrupt) {
    WITHOUT_TIMER.remove(this);
    timer.shutdown();
    workers.shutdown();
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(millis);
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread != Thread.currentThread()
          && thread.isAlive()
          && deadline - System.nanoTime() > 0) {
        try {
          thread.join(100);
          if (interrupt) {
            thread.interrupt();
          }
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
