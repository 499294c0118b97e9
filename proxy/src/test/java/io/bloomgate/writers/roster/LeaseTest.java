package io.bloomgate.writers.roster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LeaseTest {
  private static final long LEASE = 1000;
  private static final long ALONE = 0;

  /** Starts just short of the overflow, which nanoTime is allowed to cross. */
  private long now = Long.MAX_VALUE - 1500;

  private final Lease lease = new Lease(LEASE, () -> now);

  private void look(long after, long taking, long peerLease) {
    long start = now + after;
    now = start + taking;
    lease.saw(start, peerLease);
  }

  @Test
  void answersNothingBeforeTheFirstLook() {
    assertThat(lease.term()).isZero();
    assertThat(lease.isJoining()).isTrue();
    assertThat(lease.seatedFor(now)).isNotPositive();
  }

  @Test
  void startingAloneNeedsNoWait() {
    look(0, 10, ALONE);
    assertThat(lease.term()).isPositive();
    assertThat(lease.isJoining()).isFalse();
    assertThat(lease.hold()).isZero();
  }

  @Test
  void leaseIsCountedFromTheStartOfTheLook() {
    look(0, 900, ALONE);
    now += 99;
    assertThat(lease.term()).isPositive();
    now += 1;
    assertThat(lease.term()).isZero();
    assertThat(lease.seatedFor(now)).isZero();
    assertThat(lease.doubt()).isEqualTo(Lease.LAPSED);
  }

  @Test
  void timelyLooksKeepTheTerm() {
    look(0, 10, ALONE);
    long term = lease.term();
    for (int i = 0; i < 10; i++) {
      look(979, 10, ALONE);
      assertThat(lease.term()).isEqualTo(term);
    }
  }

  @Test
  void lookThatBeginsInTimeButEndsLateStartsANewTerm() {
    look(0, 0, ALONE);
    long term = lease.term();
    look(900, 100, ALONE);
    assertThat(lease.term()).isPositive().isNotEqualTo(term);
  }

  @Test
  void lookSlowerThanTheLeaseProvesNothing() {
    look(0, LEASE, ALONE);
    assertThat(lease.term()).isZero();
    assertThat(lease.seatedFor(now)).isNotPositive();
  }

  @Test
  void lostLockStartsANewTermHoweverSoonItIsBack() {
    look(0, 0, ALONE);
    long term = lease.term();
    lease.lost("killed");
    assertThat(lease.term()).isZero();
    assertThat(lease.doubt()).isEqualTo("killed");
    assertThat(lease.seatedFor(now)).isNotPositive();
    look(1, 1, ALONE);
    assertThat(lease.term()).isPositive().isNotEqualTo(term);
  }

  @Test
  void sleepThatTheClockMissedStartsANewTerm() {
    look(0, 0, ALONE);
    long term = lease.term();
    lease.lapse();
    look(1, 1, ALONE);
    assertThat(lease.term()).isPositive().isNotEqualTo(term);
  }

  @Test
  void incumbentStopsAnsweringButKeepsWriting() {
    look(0, 0, ALONE);
    look(200, 0, LEASE);
    assertThat(lease.term()).isZero();
    assertThat(lease.doubt()).isEqualTo(Lease.PEER);
    assertThat(lease.hold()).isZero();
  }

  @Test
  void newcomerHoldsWritesForTheLongerLeaseEvenIfThePeerLeaves() {
    look(0, 10, 3 * LEASE);
    look(3 * LEASE - 1, 50, ALONE);
    assertThat(lease.hold()).isEqualTo(3 * LEASE);
    look(0, 0, ALONE);
    assertThat(lease.hold()).isZero();
  }

  @Test
  void holdEndsByALookAndNotByTheClock() {
    look(0, 0, 1);
    look(LEASE - 1, 0, 1);
    now += 2;
    assertThat(lease.hold()).isEqualTo(LEASE);
    assertThat(lease.holdLeft(now)).isNegative();
  }

  @Test
  void rejoiningBesideAPeerHoldsWritesAgain() {
    look(0, 0, LEASE);
    look(LEASE, 0, LEASE);
    lease.lost("killed");
    look(1, 0, LEASE);
    assertThat(lease.holdLeft(now)).isEqualTo(LEASE);
  }

  @Test
  void pausedProcessThatKeptItsLockHoldsNoWrite() {
    look(0, 0, ALONE);
    look(50 * LEASE, 0, LEASE);
    assertThat(lease.hold()).isZero();
  }

  @Test
  void survivorWaitsOutThePeersLeaseFromWhenItSawThePeerGone() {
    look(0, 0, ALONE);
    long term = lease.term();
    look(200, 0, 2 * LEASE);
    look(5 * LEASE, 10, ALONE);
    look(2 * LEASE - 1, 5, ALONE);
    assertThat(lease.term()).isZero();
    assertThat(lease.doubt()).isEqualTo(Lease.PEER_LEFT);
    look(0, 0, ALONE);
    assertThat(lease.term()).isPositive().isNotEqualTo(term);
  }

  @Test
  void serverRestartDoesNotMakeTheSurvivorForgetItsPeer() {
    look(0, 0, LEASE);
    lease.lost("restart");
    look(10 * LEASE, 0, ALONE);
    assertThat(lease.term()).isZero();
    look(LEASE, 0, ALONE);
    assertThat(lease.term()).isPositive();
  }

  @Test
  void peerSeenWhileOurLockWasMissingIsWaitedOutToo() {
    lease.sawWithoutLock(2 * LEASE);
    look(1, 0, ALONE);
    assertThat(lease.term()).isZero();
    assertThat(lease.hold()).isEqualTo(2 * LEASE);
  }

  @Test
  void returningPeerRestartsTheSurvivorsWait() {
    look(0, 0, LEASE);
    look(100, 0, ALONE);
    look(800, 0, LEASE);
    look(100, 0, ALONE);
    look(LEASE - 1, 0, ALONE);
    assertThat(lease.term()).isZero();
  }
}
