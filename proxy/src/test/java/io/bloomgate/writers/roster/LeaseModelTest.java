package io.bloomgate.writers.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Holds {@link Lease} to its invariant over seeded interleavings of two processes with unequal
 * leases that join, pause at any step, and lose their locks without being told.
 */
class LeaseModelTest {
  private final List<Member> members = new ArrayList<>();
  private long now;
  private int writesBesidePeers;
  private int answersAfterPeers;

  @Test
  void noTermOutlivesAWriteByAnotherProcess() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      members.clear();
      for (int i = 0; i < 2; i++) {
        members.add(new Member(100L << random.nextInt(3)));
      }
      for (int step = 0; step < 3000; step++) {
        now += random.nextInt(8);
        members.get(random.nextInt(members.size())).act(random);
        check(seed);
      }
    }
    assertThat(writesBesidePeers).isGreaterThan(10_000);
    assertThat(answersAfterPeers).isGreaterThan(10_000);
  }

  private void check(int seed) {
    for (Member writer : members) {
      if (writer.admission.isOpen()) {
        for (Member other : members) {
          if (other != writer) {
            other.missesKeysUpTo = other.latestTerm;
            writesBesidePeers += other.locked ? 1 : 0;
          }
        }
      }
    }
    for (Member member : members) {
      long term = member.lease.term();
      if (term != 0 && term <= member.missesKeysUpTo) {
        throw new AssertionError("A term outlived a peer's write, with seed " + seed);
      }
      answersAfterPeers += term != 0 && member.missesKeysUpTo != 0 ? 1 : 0;
    }
  }

  private enum Step {
    TAKE,
    START,
    READ,
    RECORD
  }

  private final class Member {
    final long length;
    final Lease lease;
    final Admission admission;
    final List<Member> inSight = new ArrayList<>();
    Step next = Step.TAKE;
    boolean locked;
    long pausedUntil;
    long start;
    boolean sawOwnLock;
    long sawPeerLease;
    long latestTerm;
    long missesKeysUpTo;

    Member(long length) {
      this.length = length;
      lease = new Lease(length, () -> now);
      admission = new Admission(length, () -> now);
      admission.review(List.of(lease));
    }

    void act(Random random) {
      if (random.nextInt(60) == 0 && mayLoseLock()) {
        locked = false;
        pausedUntil = now + random.nextInt(3000);
      } else if (now - pausedUntil >= 0) {
        step();
        if (random.nextInt(25) == 0) {
          pausedUntil = now + random.nextInt(500);
        }
      }
    }

    /** Leaves out the stated gap: a process that joins, unwarned, just after a lock was killed. */
    private boolean mayLoseLock() {
      boolean trustsItsLock = lease.term() != 0 || admission.isOpen() || next == Step.RECORD;
      return !trustsItsLock
          || members.stream()
              .allMatch(other -> other == this || (other.locked && other.inSight.contains(this)));
    }

    private void step() {
      switch (next) {
        case TAKE -> locked |= !lease.isSeated();
        case START -> start = now;
        case READ -> {
          sawOwnLock = locked;
          sawPeerLease = 0;
          inSight.clear();
          for (Member other : members) {
            if (other != this && other.locked) {
              inSight.add(other);
              sawPeerLease = Math.max(sawPeerLease, other.length);
            }
          }
        }
        case RECORD -> {
          if (sawOwnLock) {
            lease.saw(start, sawPeerLease);
          } else {
            lease.sawWithoutLock(sawPeerLease);
          }
          admission.review(List.of(lease));
          latestTerm = Math.max(latestTerm, lease.term());
        }
      }
      next =
          switch (next) {
            case TAKE -> Step.START;
            case START -> Step.READ;
            case READ -> Step.RECORD;
            case RECORD -> Step.TAKE;
          };
    }
  }
}
