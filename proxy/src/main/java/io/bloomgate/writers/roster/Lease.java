package io.bloomgate.writers.roster;

import io.bloomgate.database.Peers;
import java.util.function.LongSupplier;

/**
 * When this process may answer for one column, and when it may write it. A state machine over the
 * polls of that column's locks; times are the clock's nanoseconds. The {@link Trust} methods may be
 * called from any thread, the others under the roster's lock.
 *
 * <p>The wrong answer to prevent is "absent" for a key that a peer wrote. The invariant: <b>no
 * process writes during another's term.</b>
 *
 * <ol>
 *   <li>A process takes its lock and only then polls. Of two that join at once, at least one sees
 *       the other.
 *   <li>A term lasts one lease from the <i>start</i> of a poll that found the process alone, and is
 *       extended only by a poll that <i>ends</i> within it. So no stretch of a term as long as the
 *       lease goes without a poll, however the process is paused.
 *   <li>A process that knows of a peer when it takes its lock writes only after a poll shows that
 *       it has kept that lock for the longer of their leases. By rule 2 the peer has then seen it,
 *       or the peer's term has run out.
 *   <li>A process writes only within one lease of seeing its own lock. A peer whose lock vanished
 *       may thus write for that long, so the survivor waits as long before its next term.
 * </ol>
 *
 * <p>Two gaps are left open, so that applications start and write without waiting. A process that
 * cannot rejoin writes anyway (see {@link Admission}). And a process that finds no lock writes at
 * once, though a peer whose session has just been killed answers until its next poll fails.
 */
public final class Lease implements Peers.Seat {
  public static final String JOINING = "looking for other processes that write this column";
  public static final String CLOSED = "Bloomgate has been shut down";
  public static final String PEER =
      "another process with Bloomgate writes this column; answers resume once it has gone";
  public static final String PEER_LEFT =
      "another process that wrote this column has just gone; answers resume after one lease";
  public static final String NO_LOCK =
      "the database does not grant or keep Bloomgate's advisory lock; either many processes write"
          + " this column, or a proxy moves statements between sessions";
  public static final String LAPSED =
      "the lease ran out, because this process was paused or the database is slow to reply;"
          + " answers resume by themselves, and a longer `lease` makes this rarer";

  private final long length;
  private final LongSupplier clock;
  private volatile Standing standing = new Standing(0, 0, JOINING);
  private long terms;

  private boolean seated;
  private long seenSeated;

  /** How long writes are being held for a peer (rule 3), or zero. */
  private long hold;

  private long holdEnd;

  /** The longest lease of the peers not yet waited out (rule 4), or zero. */
  private long peerLease;

  /**
   * How often this process has lowered a signal that peers rely on. Peers can see {@code
   * withdrawalsShown} of those.
   */
  private long withdrawals;

  private long withdrawalsShown;

  private boolean peerInSight;
  private long peerGone;

  public Lease(long length, LongSupplier clock) {
    this.length = length;
    this.clock = clock;
  }

  @Override
  public long term() {
    return termAt(clock.getAsLong());
  }

  @Override
  public long termAt(long now) {
    Standing current = standing;
    return now - current.until < 0 ? current.term : 0;
  }

  @Override
  public String doubt() {
    Standing current = standing;
    return current.term != 0 && clock.getAsLong() - current.until >= 0 ? LAPSED : current.doubt;
  }

  @Override
  public boolean isJoining() {
    return standing.doubt.equals(JOINING);
  }

  /**
   * Records a poll that began at {@code start}, has just ended, and showed our own lock.
   *
   * @param longestPeerLease zero if it showed no peer
   */
  public void saw(long start, long longestPeerLease) {
    long now = clock.getAsLong();
    notePeers(longestPeerLease);
    if (!seated && peerLease != 0) {
      hold = Math.max(hold, peerLease);
      holdEnd = now + hold;
    } else if (hold != 0 && start - holdEnd >= 0) {
      hold = 0;
    }
    seated = true;
    seenSeated = start;

    if (longestPeerLease != 0) {
      standing = new Standing(0, now, PEER);
      return;
    }
    if (peerInSight) {
      peerInSight = false;
      peerGone = now;
    }
    if (peerLease != 0 && start - peerGone < peerLease) {
      standing = new Standing(0, now, PEER_LEFT);
      return;
    }
    peerLease = 0;
    long unbroken = term();
    standing = new Standing(unbroken != 0 ? unbroken : ++terms, start + length, "");
  }

  /** A signal that peers rely on is being lowered. Writes wait, as those of a newcomer do. */
  public void withdraw() {
    withdrawals++;
  }

  public long withdrawals() {
    return withdrawals;
  }

  /** Notes that peers can now see this many withdrawals. Returns whether any of them is new. */
  public boolean showed(long count) {
    if (count == withdrawalsShown) {
      return false;
    }
    withdrawalsShown = count;
    if (peerLease != 0) {
      hold = Math.max(hold, peerLease);
      holdEnd = clock.getAsLong() + hold;
    }
    return true;
  }

  /** Records a poll that did not show our own lock. The peers that it showed still count. */
  public void sawWithoutLock(long longestPeerLease) {
    notePeers(longestPeerLease);
    lost(NO_LOCK);
  }

  private void notePeers(long longestPeerLease) {
    if (longestPeerLease != 0) {
      peerInSight = true;
      peerLease = Math.max(peerLease, Math.max(length, longestPeerLease));
    }
  }

  /** Our lock is gone, or may be. */
  public void lost(String doubt) {
    seated = false;
    standing = new Standing(0, 0, doubt);
  }

  /**
   * Ends the term after the machine has slept, since the lease's clock stands still during sleep.
   */
  public void lapse() {
    if (standing.term != 0) {
      standing = new Standing(0, 0, LAPSED);
    }
  }

  /** Whether the last poll showed our lock, so that it need not be taken. */
  public boolean isSeated() {
    return seated;
  }

  /** How much longer our lock counts as seen; not positive when it does not. */
  public long seatedFor(long now) {
    return seated && withdrawals == withdrawalsShown ? seenSeated + length - now : 0;
  }

  /** The whole length of the hold on writes, or zero when there is none. */
  public long hold() {
    return hold;
  }

  /** The time until a poll could end the hold on writes. */
  public long holdLeft(long now) {
    return seated && hold != 0 ? holdEnd - now : Long.MAX_VALUE;
  }

  private static final class Standing {
    final long term;
    final long until;
    final String doubt;

    Standing(long term, long until, String doubt) {
      this.term = term;
      this.until = until;
      this.doubt = doubt;
    }
  }
}
