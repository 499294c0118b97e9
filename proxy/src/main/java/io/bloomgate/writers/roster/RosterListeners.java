package io.bloomgate.writers.roster;

import io.bloomgate.database.Peers;
import io.bloomgate.runtime.Background;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Tells a roster's listeners of changes, in order, on the timer's thread. A listener that blocks
 * thus costs no lease, and none runs under a lock of the roster or of a peer.
 */
public final class RosterListeners {
  private final Background threads;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();

  public RosterListeners(Background threads) {
    this.threads = threads;
  }

  public void add(Peers.Seat seat, Runnable onChange) {
    listeners.add(new Listener(seat, onChange));
    tell();
  }

  /**
   * Tells the listeners of each seat that has changed since they last heard. Without a change it
   * needs no thread, so the timer's ends.
   */
  public synchronized void tell() {
    for (Listener listener : listeners) {
      if (listener.takeChange()) {
        threads.inOrder(0, listener.onChange);
      }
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

    boolean takeChange() {
      long newTerm = seat.term();
      String newDoubt = seat.doubt();
      boolean changed = newTerm != term || !newDoubt.equals(doubt);
      term = newTerm;
      doubt = newDoubt;
      return changed;
    }
  }
}
