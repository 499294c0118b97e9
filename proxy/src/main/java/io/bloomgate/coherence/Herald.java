package io.bloomgate.coherence;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.guard.Peers;
import io.bloomgate.metrics.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Runs a roster's callbacks, in order, on a thread that exists only while there is news. A callback
 * that blocks thus costs no lease, and none runs under a lock of the roster or of a peer.
 */
final class Herald {
  private final Daemons daemons;
  private final ScheduledThreadPoolExecutor executor;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();

  Herald(String label) {
    daemons = new Daemons("herald " + label);
    executor = new ScheduledThreadPoolExecutor(1, daemons, new ThreadPoolExecutor.DiscardPolicy());
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    executor.setKeepAliveTime(10, SECONDS);
    executor.allowCoreThreadTimeOut(true);
  }

  void listen(Peers.Seat seat, Runnable onChange) {
    listeners.add(new Listener(seat, onChange));
    announceIn(0);
  }

  /** After the delay, tells the listeners of each seat that has changed since they last heard. */
  void announceIn(long nanos) {
    runIn(nanos, () -> listeners.forEach(Listener::tellIfChanged));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  void runIn(long nanos, Runnable task) {
    executor.schedule(() -> runLogged(task), nanos, NANOSECONDS);
  }

  void close() {
    executor.shutdown();
    daemons.awaitEnd(2_000);
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Log.error("A listener of the roster failed", e);
    }
  }

  private static final class Listener {
    private final Peers.Seat seat;
    private final Runnable onChange;
    private long term;
    private String doubt = Lease.JOINING;

    Listener(Peers.Seat seat, Runnable onChange) {
      this.seat = seat;
      this.onChange = onChange;
    }

    void tellIfChanged() {
      long newTerm = seat.term();
      String newDoubt = seat.doubt();
      if (newTerm != term || !newDoubt.equals(doubt)) {
        term = newTerm;
        doubt = newDoubt;
        runLogged(onChange);
      }
    }
  }
}
