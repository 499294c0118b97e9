package io.bloomgate.build;

import io.bloomgate.guard.Guard;
import io.bloomgate.runtime.Background;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs a few of one database's builds at a time, since each takes a thread and a connection. */
final class BuildQueue {
  /** More than one, so that a small table does not wait for the scan of a huge one. */
  private static final int AT_ONCE = 4;

  /** When a build joined the queue, and the state of its guard then. */
  static final class Ticket {
    private final long at;
    private final long version;
    private final long term;

    Ticket(Guard guard) {
      version = guard.version();
      term = guard.term();
      at = System.nanoTime();
    }

    /** A time after the guard came to this state. Any later inspection will do for its build. */
    long after(long versionNow, long termNow) {
      return version == versionNow && term == termNow ? at : System.nanoTime();
    }
  }

  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int workers;

  void add(Runnable build, Background threads) {
    synchronized (this) {
      waiting.add(build);
      if (workers == AT_ONCE) {
        return;
      }
      workers++;
    }
    threads.start(
        () -> {
          for (Runnable next = take(); next != null; next = take()) {
            Background.runLogged(next);
          }
        });
  }

  private synchronized @Nullable Runnable take() {
    Runnable next = waiting.poll();
    workers -= next == null ? 1 : 0;
    return next;
  }
}
