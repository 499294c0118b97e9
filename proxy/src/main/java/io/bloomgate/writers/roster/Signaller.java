package io.bloomgate.writers.roster;

import java.util.Set;

/**
 * A member of a {@link Roster} that talks to its peers. A signal is a number that it shows as an
 * advisory lock, and that ends with its seat. The roster's thread calls these methods, which must
 * not wait for anything.
 */
public interface Signaller {
  /** Adds the signals to show, and those to seek among the peers, for the next poll. */
  void signals(Set<Long> shown, Set<Long> sought);

  /** Handles a poll that showed this member's seat. Returns whether another is wanted soon. */
  boolean saw(RosterPoll look);

  /** Peers may have come and gone unseen since the last poll. */
  void lost(String doubt);
}
