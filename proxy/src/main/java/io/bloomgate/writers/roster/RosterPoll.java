package io.bloomgate.writers.roster;

import io.bloomgate.dialect.Locks.Sighting;
import java.util.Set;

/** The members of one column's roster at one moment, and their signals. */
public final class RosterPoll {
  /** The {@link System#nanoTime} before anything was read. */
  public final long start;

  private final Set<Long> shown;
  private final Set<Long> sought;
  private final Sighting sighting;

  public RosterPoll(long start, Set<Long> shown, Set<Long> sought, Sighting sighting) {
    this.start = start;
    this.shown = shown;
    this.sought = sought;
    this.sighting = sighting;
  }

  public boolean isHeld() {
    return sighting.isHeld();
  }

  /** Whether this poll says anything about the signal. */
  public boolean sought(long signal) {
    return sought.contains(signal);
  }

  /** Whether some member shows the signal, this one included. */
  public boolean anyoneShows(long signal) {
    return shown.contains(signal)
        || sighting.peers().values().stream().anyMatch(peer -> peer.contains(signal));
  }

  /** Whether this member shows the signal, and so does every peer. */
  public boolean everyoneShows(long signal) {
    return everyoneShows(signal, signal);
  }

  /** Whether this member shows the signal, and every peer shows it or {@code excuse}. */
  public boolean everyoneShows(long signal, long excuse) {
    return shown.contains(signal)
        && sighting.peers().values().stream()
            .allMatch(peer -> peer.contains(signal) || peer.contains(excuse));
  }

  /** A number for each peer's session. */
  public Set<Long> peers() {
    return sighting.peers().keySet();
  }

  /** The longest lease among the peers, in nanoseconds. */
  public long peerLease() {
    return sighting.peerLease().toNanos();
  }
}
