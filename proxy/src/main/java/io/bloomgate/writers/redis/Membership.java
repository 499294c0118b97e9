package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.filter.KeyHash;
import io.bloomgate.writers.roster.RosterPoll;
import io.bloomgate.writers.roster.Signaller;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What this process shows its peers about one column, and what it concludes from their signals. Its
 * monitor guards the {@link SharedFilter}s too, and is never held while waiting for anything.
 */
public final class Membership implements Signaller {
  private static final String JOINING = "looking for the other processes that share this filter";
  private static final String LAPSED =
      "the lease ran out, because this process was paused or the database is slow to reply;"
          + " answers resume by themselves, and a longer `lease` makes this rarer";
  private static final String STRANGER =
      "another process writes this column without sharing the filter; check that all reach the"
          + " same Redis, and that their settings agree: writers, redis.url, and the guard's"
          + " database and false-positive-rate";

  /**
   * Polls come faster for this long during a build. A longer one is waiting for a scan or a peer.
   */
  private static final long HURRY = SECONDS.toNanos(3);

  /** Oldest first. */
  public final List<SharedFilter> filters = new CopyOnWriteArrayList<>();

  private final String column;
  private final long lease;
  private final long arrivingSignal;

  /** Shown by a process that reads rows back, and names the keys that it adds. Zero for none. */
  private long readsBackSignal;

  /** Whether the last poll showed that signal for every member, so that filters can be extended. */
  volatile boolean allReadBack;

  /** Whether no poll has asked about that signal yet. */
  private boolean readsBackIsNew;

  /** How often a peer has left, perhaps with rows that it had not read back. */
  volatile int departures;

  private final Runnable onLook;

  private boolean arriving = true;
  private Set<Long> peers = Collections.emptySet();
  private long peerLease;
  private long quietFrom = System.nanoTime();

  /** Shown by every process that could share a filter with this one; zero if none could. */
  private long sharingSignal;

  private @Nullable String offRoster = JOINING;
  private @Nullable String disagreement = JOINING;
  private @Nullable SharedFilter answering;
  private volatile @Nullable String obstacle = JOINING;
  private volatile boolean hadPeers;
  private volatile long seenUntil;
  private volatile long term = 1;

  public Membership(String column, long lease, Runnable onLook) {
    this.column = column;
    this.lease = lease;
    this.onLook = onLook;
    arrivingSignal = KeyHash.of(Listing.VERSION + " arriving " + column);
  }

  public long term() {
    return obstacle == null && System.nanoTime() - seenUntil < 0 ? term : 0;
  }

  public String doubt() {
    String reason = obstacle;
    return reason != null ? reason : LAPSED;
  }

  public boolean isJoining() {
    return JOINING.equals(obstacle);
  }

  public synchronized boolean isSeated() {
    return offRoster == null;
  }

  public synchronized boolean isAlone() {
    return offRoster == null && peers.isEmpty();
  }

  public synchronized boolean isArriving() {
    return arriving;
  }

  public synchronized void arrived() {
    arriving = false;
    review();
  }

  /** Says which Redis and settings this process has, or null if it cannot share a filter now. */
  public synchronized boolean shares(@Nullable String what) {
    long before = sharingSignal;
    sharingSignal = what == null ? 0 : KeyHash.of(Listing.VERSION + " " + what + " " + column);
    if (sharingSignal != before) {
      disagreement = JOINING;
      review();
    }
    return sharingSignal != before;
  }

  /**
   * Says which {@link Terms#keySets} the guards make. A scan makes only one set, so guards that
   * differ cannot share an extended filter. Returns whether that is news.
   */
  synchronized boolean adds(long[] keySets) {
    long before = readsBackSignal;
    if (keySets.length > 0) {
      readsBackSignal =
          keySets.length > 1
              ? 0
              : KeyHash.of(Listing.VERSION + " reads back " + keySets[0] + " " + column);
    }
    if (readsBackSignal != before) {
      allReadBack = false;
      readsBackIsNew = readsBackSignal != 0;
    }
    return readsBackSignal != before;
  }

  synchronized boolean knowsWhoReadsBack() {
    return !readsBackIsNew;
  }

  boolean isBuilding() {
    return filters.stream().anyMatch(SharedFilter::isUnderConstruction);
  }

  /** Whether a member may still vouch for a filter, so that a scan should wait. */
  synchronized boolean awaitsVoucher() {
    long now = System.nanoTime();
    return filters.stream()
        .anyMatch(it -> it.needsVoucher() && now - it.builtAt < HURRY + 2 * peerLease);
  }

  @Override
  public synchronized void signals(Set<Long> shown, Set<Long> sought) {
    // Read ARRIVING first, since a newcomer lowers it only after raising its other signals.
    sought.add(arrivingSignal);
    if (arriving) {
      shown.add(arrivingSignal);
    }
    if (readsBackSignal != 0) {
      sought.add(readsBackSignal);
      shown.add(readsBackSignal);
    }
    if (sharingSignal != 0) {
      sought.add(sharingSignal);
      shown.add(sharingSignal);
    }
    filters.forEach(filter -> filter.signals(shown, sought));
  }

  @Override
  public synchronized boolean saw(RosterPoll look) {
    if (!look.peers().containsAll(peers)) {
      peerLeft();
    }
    peers = look.peers();
    hadPeers |= !peers.isEmpty();
    peerLease = Math.max(lease, look.peerLease());
    offRoster = null;
    if (look.sought(sharingSignal)) {
      disagreement = look.everyoneShows(sharingSignal, arrivingSignal) ? null : STRANGER;
    }
    if (look.sought(readsBackSignal)) {
      allReadBack = look.everyoneShows(readsBackSignal, arrivingSignal);
      readsBackIsNew = false;
    }
    boolean hurry = false;
    for (SharedFilter filter : filters) {
      filter.saw(look, lease, arrivingSignal, look.start - quietFrom >= 0);
      // Before its scan it costs nothing to exchange a filter for the kind that suits the members.
      filter.condemnIf(
          filter.mine && !filter.mayScan && filter.store.listing.isExtended() != allReadBack);
      hurry |=
          (filter.isUnderConstruction() || filter.needsVoucher())
              && look.start - filter.foundAt < HURRY;
    }
    review();
    // Renew only after the review, which must first end a term whose lease has lapsed.
    seenUntil = look.start + lease;
    onLook.run();
    return hurry;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written under the monitor only
  private void peerLeft() {
    departures++;
    long now = System.nanoTime();
    quietFrom = now + Math.max(quietFrom - now, peerLease);
  }

  @Override
  public synchronized void lost(String doubt) {
    if (!peers.isEmpty()) {
      peerLeft();
    }
    offRoster = doubt;
    filters.forEach(SharedFilter::lost);
    review();
    onLook.run();
  }

  /** Chooses the filter to answer from, and ends the term if one in use is no longer complete. */
  public synchronized void review() {
    SharedFilter newest = null;
    for (int i = filters.size() - 1; i >= 0; i--) {
      SharedFilter filter = filters.get(i);
      if (!filter.isComplete()) {
        if (filter.holders > 0) {
          filter.holders = 0;
          endTerm();
        }
      } else if (newest == null) {
        newest = filter;
      } else if (filter.holders > 0) {
        filter.superseded = true;
      } else {
        filter.stopWatching();
      }
    }
    answering = newest;
    obstacle =
        offRoster != null ? offRoster : arriving ? JOINING : newest != null ? null : disagreement;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  public // written under the monitor only
  synchronized void endTerm() {
    term++;
  }

  /** The newest filter that may be answered from. */
  public synchronized @Nullable SharedFilter answering() {
    review();
    return answering;
  }

  /** Applies a change to the filters. */
  public synchronized void update(Runnable change) {
    change.run();
    review();
  }

  boolean hasHadPeers() {
    return hadPeers;
  }
}
