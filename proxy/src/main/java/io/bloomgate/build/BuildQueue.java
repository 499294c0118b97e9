package io.bloomgate.build;

import io.bloomgate.guard.Guard;
import io.bloomgate.runtime.Background;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a few of one database's builds at a time, since each takes a thread and a connection. */
final class BuildQueue {
  /** More than one, so that a small table does not wait for the scan of a huge one. */
  private static final int AT_ONCE = 4;

  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int running;

  /** A build's place, with the state of its guard when it joined the queue. */
  final class Ticket {
    private final AtomicBoolean holdsPlace = new AtomicBoolean();
    private final long at;
    private final long version;
    private final long term;

    Ticket(Guard guard) {
      version = guard.version();
      term = guard.term();
      at = System.nanoTime();
    }

    /** Runs the build on a worker, once there is a place for it. */
    void enter(Runnable build, Background threads) {
      synchronized (BuildQueue.this) {
        waiting.add(() -> threads.inTurn(() -> run(build)));
      }
      startNext(0);
    }

    private void run(Runnable build) {
      holdsPlace.set(true);
      try {
        build.run();
      } finally {
        leave();
      }
    }

    /** Lets the next build start. This one may go on. */
    void leave() {
      if (holdsPlace.getAndSet(false)) {
        startNext(1);
      }
    }

    /** A time after the guard came to this state. Any later inspection will do for its build. */
    long after(long versionNow, long termNow) {
      return version == versionNow && term == termNow ? at : System.nanoTime();
    }
  }

  private void startNext(int left) {
    Runnable next;
    synchronized (this) {
      running -= left;
      next = running < AT_ONCE ? waiting.poll() : null;
      running += next == null ? 0 : 1;
    }
    if (next != null) {
      next.run();
    }
  }
}
