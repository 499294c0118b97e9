package io.bloomgate.writers.roster;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.database.Peers;
import io.bloomgate.database.Peers.Seat;
import io.bloomgate.testing.Eventually;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class JvmRosterTest {
  private static final Duration LEASE = Duration.ofMillis(100);
  private static final String COLUMN = "public.users.\"e,mail=*\"";

  @Test
  void copyInAnotherClassLoaderIsAPeerUntilALeaseAfterItCloses() throws Exception {
    URL classes = Rosters.class.getProtectionDomain().getCodeSource().getLocation();
    try (Peers roster = roster("db");
        var loader =
            new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
      Seat seat = roster.join(COLUMN, () -> {});
      long term = seat.term();
      assertThat(term).isPositive();
      AtomicInteger suspensions = new AtomicInteger();
      roster.join(COLUMN, () -> suspensions.addAndGet(seat.term() == 0 ? 1 : 0));

      Constructor<?> create =
          loader
              .loadClass(JvmRoster.class.getName())
              .getDeclaredConstructor(String.class, String.class, Duration.class);
      create.setAccessible(true);
      Method join =
          loader.loadClass(Peers.class.getName()).getMethod("join", String.class, Runnable.class);
      long left;
      try (AutoCloseable copy = (AutoCloseable) create.newInstance("db", "copy", LEASE)) {
        join.invoke(copy, COLUMN, (Runnable) () -> {});
        assertThat(seat.term()).isZero();
        assertThat(seat.doubt()).contains("another copy");
        Eventually.until("the listener is told", () -> suspensions.get() > 0);
        left = System.nanoTime();
      }
      Eventually.until("the survivor answers", () -> seat.term() != 0);
      assertThat(Duration.ofNanos(System.nanoTime() - left)).isGreaterThanOrEqualTo(LEASE);
      assertThat(seat.term()).isNotEqualTo(term);
    }
  }

  @Test
  void otherDatabasesAndColumnsAreNoPeers() {
    try (Peers first = roster("db");
        Peers second = roster("db");
        Peers elsewhere = roster("other")) {
      Seat seat = first.join(COLUMN, () -> {});
      long term = seat.term();
      assertThat(second.join(COLUMN + 2, () -> {}).term()).isPositive();
      assertThat(elsewhere.join(COLUMN, () -> {}).term()).isPositive();
      assertThat(seat.term()).isPositive().isEqualTo(term);
    }
  }

  @Test
  void twoThatJoinAtOnceSuspendEachOther() {
    for (int round = 0; round < 100; round++) {
      try (Peers first = roster("db");
          Peers second = roster("db")) {
        Phaser together = new Phaser(2);
        CompletableFuture<Seat> other =
            CompletableFuture.supplyAsync(
                () -> {
                  together.arriveAndAwaitAdvance();
                  return second.join(COLUMN, () -> {});
                });
        together.arriveAndAwaitAdvance();
        Seat seat = first.join(COLUMN, () -> {});
        assertThat(other.join().term()).isZero();
        assertThat(seat.term()).isZero();
      }
    }
  }

  @Test
  void closingLeavesNoMBeanAndNoThread() throws Exception {
    Set<ObjectName> before = seats();
    Peers roster = roster("closing");
    Seat seat = roster.join(COLUMN, () -> {});
    assertThat(seats()).hasSize(before.size() + 1);
    roster.close();
    assertThat(seat.term()).isZero();
    assertThat(roster.join(COLUMN + 2, () -> {}).term()).isZero();
    assertThat(seats()).isEqualTo(before);
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().endsWith(" closing"));
  }

  private static Set<ObjectName> seats() throws Exception {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("io.bloomgate.internal:*"), null);
  }

  private static Peers roster(String database) {
    return Rosters.on(
        null,
        database,
        database,
        () -> {
          throw new AssertionError("H2's roster needs no connection");
        },
        LEASE);
  }
}
