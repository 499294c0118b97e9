package io.bloomgate.writers.roster;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Collection;
import java.util.function.LongSupplier;

/**
 * Whether a write may go ahead: when every {@link Lease} allows it, or when this outage has been
 * waited on long enough. An application must not stop writing because of us. {@link #isOpen} may be
 * called from any thread, the rest under the roster's lock.
 */
public final class Admission {
  /** Extra time for an attempt to join that is slow but has not failed, as in a starting JVM. */
  public static final long GRACE = SECONDS.toNanos(2);

  private static final long FOREVER = Long.MAX_VALUE / 2;

  private final long lease;
  private final LongSupplier clock;
  private volatile long openUntil;
  private long hold;
  private boolean waiting;
  private long waitingSince;
  private boolean waived;

  public Admission(long lease, LongSupplier clock) {
    this.lease = lease;
    this.clock = clock;
    openUntil = clock.getAsLong() + FOREVER;
  }

  public boolean isOpen() {
    return clock.getAsLong() - openUntil < 0;
  }

  /** Works out until when writes may go ahead, after a change to the leases. */
  public void review(Collection<Lease> leases) {
    long now = clock.getAsLong();
    long seatedFor = FOREVER;
    hold = 0;
    for (Lease each : leases) {
      seatedFor = Math.min(seatedFor, each.seatedFor(now));
      hold = Math.max(hold, each.hold());
    }
    if (seatedFor > 0) {
      waived = false;
    }
    long openFor = waived ? FOREVER : hold == 0 ? seatedFor : 0;
    if (openFor > 0) {
      waiting = false;
    }
    openUntil = now + openFor;
  }

  /** Notes that a write waits. True for the first of an outage; later ones share its deadline. */
  public boolean beginWaiting() {
    if (waiting) {
      return false;
    }
    waiting = true;
    waitingSince = clock.getAsLong();
    return true;
  }

  /**
   * Restarts the waiting writes' deadline, when the time so far was not spent waiting for the
   * roster.
   */
  public void restartWaiting() {
    waiting = false;
  }

  /** How much longer the waiting writes wait. */
  public long patienceLeft(boolean joiningFailed) {
    return waitingSince + hold + lease + (joiningFailed ? 0 : GRACE) - clock.getAsLong();
  }

  /** Lets all writes through until every lock is seen again. */
  public void waive() {
    waived = true;
    waiting = false;
    openUntil = clock.getAsLong() + FOREVER;
  }
}
