package io.bloomgate.coherence;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** Makes threads that keep neither the JVM nor an application's classes alive, and awaits them. */
public final class Daemons implements ThreadFactory {
  private final String name;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  public Daemons(String name) {
    this.name = "bloomgate-" + name;
  }

  @Override
  public Thread newThread(Runnable task) {
    // Otherwise it inherits the protection domains, and so the loaders, of all who are on the
    // stack.
    Thread thread =
        AccessController.doPrivileged((PrivilegedAction<Thread>) () -> new Thread(task, name));
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
    threads.add(thread);
    return thread;
  }

  /**
   * Waits for the threads to end, even if the caller is interrupted. A thread that is slow about it
   * is interrupted, and one that outlasts the wait is left to end by itself.
   */
  public void awaitEnd(long millis) {
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(millis);
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread != Thread.currentThread()
          && thread.isAlive()
          && deadline - System.nanoTime() > 0) {
        try {
          NANOSECONDS.timedJoin(thread, MILLISECONDS.toNanos(100));
          thread.interrupt();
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
