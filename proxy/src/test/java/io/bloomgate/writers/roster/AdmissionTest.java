package io.bloomgate.writers.roster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private static final long LEASE = 1000;

  private long now = Long.MAX_VALUE - 1500;
  private final Admission admission = new Admission(LEASE, () -> now);
  private final List<Lease> seats = new ArrayList<>();

  private Lease addSeat() {
    Lease seat = new Lease(LEASE, () -> now);
    seats.add(seat);
    admission.review(seats);
    return seat;
  }

  private void look(Lease seat, long peerLease) {
    seat.saw(now, peerLease);
    admission.review(seats);
  }

  private void lose(Lease seat) {
    seat.lost("killed");
    admission.review(seats);
  }

  @Test
  void isOpenOnlyWhileEverySeatIsLive() {
    assertThat(admission.isOpen()).isTrue();
    look(addSeat(), 0);
    now += 400;
    Lease late = addSeat();
    assertThat(admission.isOpen()).isFalse();
    look(late, 0);
    now += 599;
    assertThat(admission.isOpen()).isTrue();
    now += 1;
    assertThat(admission.isOpen()).isFalse();
  }

  @Test
  void writesOfOneOutageShareOneDeadline() {
    lose(addSeat());
    assertThat(admission.beginWaiting()).isTrue();
    now += 600;
    assertThat(admission.beginWaiting()).isFalse();
    assertThat(admission.patienceLeft(true)).isEqualTo(400);
    assertThat(admission.patienceLeft(false)).isEqualTo(400 + Admission.GRACE);
  }

  @Test
  void waiverLastsForOneOutage() {
    Lease seat = addSeat();
    admission.beginWaiting();
    admission.waive();
    now += 100 * LEASE;
    lose(seat);
    assertThat(admission.isOpen()).isTrue();

    look(seat, 0);
    lose(seat);
    assertThat(admission.isOpen()).isFalse();
    assertThat(admission.beginWaiting()).isTrue();
    assertThat(admission.patienceLeft(true)).isEqualTo(LEASE);
  }

  @Test
  void looksTooSlowToCountDoNotEndTheOutage() {
    Lease seat = addSeat();
    admission.waive();
    seat.saw(now - LEASE, 0);
    admission.review(seats);
    assertThat(admission.isOpen()).isTrue();
  }

  @Test
  void peerFoundAfterAnOutageIsWaitedForInFull() {
    Lease seat = addSeat();
    admission.waive();
    look(seat, 5 * LEASE);
    assertThat(admission.isOpen()).isFalse();
    admission.beginWaiting();
    assertThat(admission.patienceLeft(true)).isGreaterThan(5 * LEASE);
  }

  @Test
  void flappingConnectionDoesNotHoldAWriteForEver() {
    Lease seat = addSeat();
    admission.beginWaiting();
    for (int i = 0; i < 4; i++) {
      now += LEASE / 2;
      lose(seat);
      look(seat, LEASE);
    }
    assertThat(admission.isOpen()).isFalse();
    assertThat(admission.patienceLeft(true)).isNotPositive();
  }
}
