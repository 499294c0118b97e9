package io.bloomgate.writers.redis;

import io.bloomgate.catalog.Column;
import io.bloomgate.writers.roster.RosterPoll;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What this process knows and promises about one filter: a state machine over the roster's polls,
 * whose rules are in the package's Javadoc. Changed only under the monitor of its {@link
 * Membership}.
 */
public final class SharedFilter {
  /** Peers exchange these by position, so their order is part of the layout. */
  public enum Signal {
    KEPT,
    READY,
    OPEN,
    BUILDER,
    BUILT
  }

  public final Store store;
  public final boolean mine;
  public final long foundAt = System.nanoTime();

  /**
   * Whether a poll has asked about it, and ({@code ours}) whether a member of this roster showed
   * it.
   */
  public boolean surveyed;

  public boolean ours;

  /** Whether the last poll showed that its scan has not begun. */
  public boolean open;

  public boolean kept;
  public boolean ready;
  public boolean built;

  /** Nothing is promised for it any more, and it is to be destroyed. */
  public volatile boolean condemned;

  /** The builder's own steps: everyone was ready, and then {@code OPEN} was seen to be gone. */
  private boolean gathered;

  public boolean mayScan;

  private boolean watching;

  /** Whether the watch is older than the scan, or overlaps that of a member which has vouched. */
  public boolean witness;

  /** The name under which this watch has asked to be vouched for. */
  @Nullable String request;

  /** Whether a member has refused to vouch for it. */
  boolean doubted;

  /** Whether the last poll showed a member that is not ready. */
  boolean hasLatecomer;

  /** When this process learned that the scan had ended. */
  long builtAt;

  /** What the guards' columns were when this process became ready. */
  volatile List<Column> columnsWhenReady = Collections.emptyList();

  private volatile long watchedUntil;
  private volatile boolean complete;

  /** The guards that have answered from it, and how many still hold it. */
  public final Set<String> usedBy = new HashSet<>();

  public int holders;

  public long nextAttempt = foundAt;
  public long nextUpkeep = foundAt;
  public volatile long keys;
  public volatile long sizeInBytes;
  public volatile boolean superseded;

  /** Whether lookups have to read {@link #pending}. */
  volatile boolean mayHavePendingRows;

  /** Whether some process has ever read rows back into it. */
  public volatile boolean readBack;

  final PendingRows pending;

  public SharedFilter(Store store, boolean mine) {
    this.store = store;
    pending = new PendingRows(store);
    this.mine = mine;
  }

  @SuppressWarnings("EnumOrdinal")
  public // A test pins the numbers.
  long signal(Signal signal) {
    return Store.mix(store.listing.id + signal.ordinal());
  }

  /** Whether it holds every committed key, as far as the roster can tell. From any thread. */
  public boolean isComplete() {
    return complete && !condemned && System.nanoTime() - watchedUntil < 0;
  }

  /** Reads how full it is and puts off its expiry, or throws. From any thread. */
  public void measure(Link link) {
    Command census = store.census();
    store.send(link, Link.QUICK, store.question(new long[0]), census, store.renewal());
    if (store.listing.isExtended()) {
      store.send(link, Link.QUICK, pending.lowest(), pending.renewal());
    }
    keys = store.keys(census);
    sizeInBytes = store.sizeInBytes(census);
  }

  /** At this load the false-positive rate has about doubled. */
  public boolean isFull() {
    return keys > store.listing.capacity + store.listing.capacity / 6;
  }

  public boolean isUnderConstruction() {
    return (ours || !surveyed) && !built && !condemned;
  }

  /** Whether only a member's word is missing. A guard never goes back to a filter that it had. */
  boolean needsVoucher() {
    return store.listing.isExtended()
        && built
        && !ready
        && !doubted
        && !condemned
        && usedBy.isEmpty();
  }

  boolean isWatchedLate() {
    return needsVoucher() && watching && !witness;
  }

  public void signals(Set<Long> shown, Set<Long> sought) {
    for (Signal signal : Signal.values()) {
      sought.add(signal(signal));
      if (!condemned && shows(signal)) {
        shown.add(signal(signal));
      }
    }
  }

  private boolean shows(Signal signal) {
    switch (signal) {
      case KEPT:
        return kept;
      case READY:
        return ready;
      case OPEN:
        return mine && !gathered;
      case BUILDER:
        return mine;
      case BUILT:
        return built;
    }
    return false;
  }

  /**
   * Takes in the signals that one poll of the roster showed.
   *
   * @param arriving the signal that excuses a newcomer
   * @param quiet whether the peers that have left can no longer be writing, which a scan must wait
   *     for
   */
  public void saw(RosterPoll look, long lease, long arriving, boolean quiet) {
    if (!look.sought(signal(Signal.KEPT))) {
      return;
    }
    surveyed = true;
    boolean hasBuilder = look.anyoneShows(signal(Signal.BUILDER));
    ours |= hasBuilder || look.anyoneShows(signal(Signal.KEPT));
    if (!ours) {
      return;
    }
    open = look.anyoneShows(signal(Signal.OPEN));
    if (look.anyoneShows(signal(Signal.BUILT))) {
      markBuilt();
    }
    if (watching && System.nanoTime() - watchedUntil >= 0) {
      stopWatching();
    }
    if (!look.everyoneShows(signal(Signal.KEPT), arriving)) {
      condemnIf(watching);
    } else if (watching || quiet || built) {
      // Not at the poll that begins the watch, which may have read OPEN before the rest.
      witness |= watching && open && !built;
      watching = true;
      watchedUntil = look.start + lease;
    }
    mayScan |= gathered && !open;
    gathered |= mine && witness && quiet && look.everyoneShows(signal(Signal.READY));
    hasLatecomer = !look.everyoneShows(signal(Signal.READY));
    condemnIf(built ? !ready && !look.anyoneShows(signal(Signal.READY)) : !hasBuilder);
  }

  void markReady() {
    ready = witness;
    complete = ready && built;
  }

  public void markBuilt() {
    builtAt = built ? builtAt : System.nanoTime();
    built = true;
    complete = ready;
  }

  /**
   * Our lost session may go on showing {@code OPEN} for hours, so an unscanned filter of ours is
   * given up.
   */
  public void lost() {
    condemnIf(mine && !mayScan);
    open = false;
    stopWatching();
  }

  public void stopWatching() {
    complete = false;
    watching = false;
    witness = false;
    request = null;
    ready = false;
  }

  public void condemnIf(boolean condition) {
    if (condition) {
      condemned = true;
    }
  }
}
