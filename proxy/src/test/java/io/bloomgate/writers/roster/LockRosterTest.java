package io.bloomgate.writers.roster;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.database.Peers.Seat;
import io.bloomgate.dialect.Locks;
import io.bloomgate.runtime.Log;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.vendor.mysql.MySqlLocks;
import io.bloomgate.vendor.postgres.PostgresLocks;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each roster stands for one process. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LockRosterTest {
  private static final Duration LEASE = Duration.ofMillis(300);
  private static final Duration NEVER_WAITED_OUT = Duration.ofHours(1);

  @Parameter Server server;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<String> log = new CopyOnWriteArrayList<>();

  private TestDatabase database;
  private Relay relay;
  private String column;

  @BeforeEach
  void open() throws Exception {
    database = closeLater(server.create());
    relay = closeLater(Relay.to(database));
    column = database.name() + ".users.email";
    Log.sendTo(log::add);
  }

  @AfterEach
  void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    Log.sendTo(null);
    assertThat(threads()).isEmpty();
  }

  @Test
  void processThatStartsAloneDoesNotWaitEvenRightAfterAnother() {
    for (int i = 0; i < 5; i++) {
      Peers roster = roster(database::connect, NEVER_WAITED_OUT);
      Seat seat = roster.join(column, () -> {});
      awaitTerm(seat);
      roster.admitWrite();
      assertThat(seat.isJoining()).isFalse();
      assertThat(threads())
          .isNotEmpty()
          .allMatch(t -> t.isDaemon() && t.getContextClassLoader() == null);
      roster.close();
      assertThat(seat.term()).isZero();
      assertThat(threads()).isEmpty();
    }
    assertThat(log).isEmpty();
  }

  @Test
  void deployHandsOverWithoutAnOverlap() {
    Peers old = roster(database::connect, LEASE.multipliedBy(3));
    List<String> told = new CopyOnWriteArrayList<>();
    Seat oldSeat = old.join(column, () -> {});
    old.join(column, () -> told.add(oldSeat.doubt()));
    awaitTerm(oldSeat);

    Peers next = roster(database::connect, LEASE);
    long start = System.nanoTime();
    Seat nextSeat = next.join(column, () -> {});
    Thread.currentThread().interrupt();
    next.admitWrite();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(since(start)).isGreaterThanOrEqualTo(LEASE.multipliedBy(3));
    assertThat(oldSeat.term()).isZero();
    assertThat(nextSeat.doubt()).isEqualTo(Lease.PEER);
    Eventually.until("the old process is told", () -> told.contains(Lease.PEER));

    start = System.nanoTime();
    old.close();
    awaitTerm(nextSeat);
    assertThat(since(start)).isGreaterThanOrEqualTo(LEASE.multipliedBy(3));
  }

  @Test
  void ofTwoThatJoinAtOnceNeitherAnswersOnceBothMayWrite() {
    Peers first = roster(database::connect, LEASE);
    Peers second = roster(database::connect, LEASE);
    List<Seat> seats = List.of(first.join(column, () -> {}), second.join(column, () -> {}));
    first.admitWrite();
    second.admitWrite();
    assertThat(seats).allMatch(seat -> seat.term() == 0);
    Eventually.until("both know why", () -> seats.stream().allMatch(LockRosterTest::seesPeer));
  }

  @Test
  void seatsAddedLaterStandApartWhateverTheirNames() {
    Peers first = roster(database::connect, LEASE);
    awaitTerm(first.join(column, () -> {}));
    String awkward = column + "'é\\".repeat(40);
    List<Seat> seats =
        IntStream.range(0, 60).mapToObj(i -> first.join(awkward + i, () -> {})).toList();
    seats.forEach(LockRosterTest::awaitTerm);

    roster(database::connect, LEASE).join(awkward + 41, () -> {});
    Eventually.until("that seat sees the peer", () -> seesPeer(seats.get(41)));
    assertThat(seats).filteredOn(LockRosterTest::seesPeer).hasSize(1);
  }

  @Test
  void killedConnectionStartsANewTerm() {
    Seat seat = roster(this::connectThroughRelay, LEASE).join(column, () -> {});
    long term = awaitTerm(seat);
    relay.cut();
    Eventually.until("the roster reconnects", () -> reconnects() == 1);
    assertThat(awaitTerm(seat)).isNotEqualTo(term);
  }

  @Test
  void serverRestartStartsANewTerm() {
    Seat seat = roster(database::connect, LEASE).join(column, () -> {});
    long term = awaitTerm(seat);
    server.restart();
    Eventually.until("the roster reconnects", () -> reconnects() > 0);
    assertThat(awaitTerm(seat)).isNotEqualTo(term);
  }

  @Test
  void processThatCannotRejoinStillWritesAndSaysSoOnceForEachOutage() {
    Peers roster = roster(this::connectThroughRelay, LEASE);
    Seat seat = roster.join(column, () -> {});
    for (int outage = 1; outage <= 2; outage++) {
      awaitTerm(seat);
      relay.refuse();
      relay.cut();
      Eventually.until("the loss is noticed", () -> seat.doubt().contains("SQLState"));
      roster.join(column, () -> {}); // Waits for the roster to finish recording it.
      long start = System.nanoTime();
      for (int write = 0; write < 100; write++) {
        roster.admitWrite();
      }
      assertThat(since(start)).isGreaterThanOrEqualTo(LEASE);
      assertThat(log).filteredOn(line -> line.contains("misled")).hasSize(outage);
      relay.accept();
    }
    assertThat(log).noneMatch(line -> line.contains("127.0.0.1"));
  }

  @Test
  void frozenProcessStopsAnsweringBeforeANewcomerWrites() {
    Peers frozen = roster(this::connectThroughRelay, LEASE);
    Seat seat = frozen.join(column, () -> {});
    List<String> told = new CopyOnWriteArrayList<>();
    frozen.join(column, () -> told.add(seat.doubt()));
    long term = awaitTerm(seat);
    relay.freeze();

    Peers newcomer = roster(database::connect, LEASE);
    Seat newSeat = newcomer.join(column, () -> {});
    newcomer.admitWrite();
    assertThat(seat.term()).isZero();
    assertThat(newSeat.doubt()).isEqualTo(Lease.PEER);
    Eventually.until("the lapse is announced", () -> told.contains(Lease.LAPSED));

    newcomer.close();
    relay.thaw();
    assertThat(awaitTerm(seat)).isNotEqualTo(term);
  }

  @Test
  void ownSessionThatTheServerStillKeepsIsNoPeer() {
    AtomicInteger attempts = new AtomicInteger();
    Connector connector =
        () -> attempts.getAndIncrement() == 0 ? connectThroughRelay() : database.connect();
    Seat seat = roster(connector, LEASE).join(column, () -> {});
    long term = awaitTerm(seat);
    relay.freeze();
    Eventually.until("the silent connection is replaced", () -> reconnects() == 1);
    assertThat(awaitTerm(seat)).isNotEqualTo(term);
  }

  @Test
  void closingOnASilentNetworkLeavesNoThread() {
    Peers roster = roster(this::connectThroughRelay, LEASE);
    awaitTerm(roster.join(column, () -> {}));
    relay.freeze();
    roster.close();
    assertThat(threads()).isEmpty();
  }

  @Test
  void listenersThatBlockOrThrowCostNoLease() throws Exception {
    Peers roster = roster(database::connect, LEASE);
    CompletableFuture<Void> release = new CompletableFuture<>();
    awaitTerm(
        roster.join(
            column,
            () -> {
              release.join();
              throw new IllegalStateException();
            }));
    AtomicInteger told = new AtomicInteger();
    awaitTerm(roster.join(column + 2, told::incrementAndGet));
    release.complete(null);
    Eventually.until("the next listener is told", () -> told.get() > 0);
  }

  @Test
  void closingReleasesAHeldWrite() throws Exception {
    awaitTerm(roster(database::connect, NEVER_WAITED_OUT).join(column, () -> {}));
    Peers newcomer = roster(database::connect, LEASE);
    Seat seat = newcomer.join(column, () -> {});
    CompletableFuture<Void> write = CompletableFuture.runAsync(newcomer::admitWrite);
    Eventually.until("it sees the peer", () -> seesPeer(seat));
    assertThat(write).isNotDone();
    newcomer.close();
    assertThat(write).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void locksShowTheLongestLeaseAndNoticeTheirOwnLoss() throws SQLException {
    List<String> columns = List.of(column);
    List<Locks> processes = new ArrayList<>();
    List<Connection> sessions = new ArrayList<>();
    for (long millis : new long[] {1000, 86_400_001, 7}) {
      Locks locks = locks(Duration.ofMillis(millis));
      Connection session = closeLater(database.connect());
      locks.take(session, columns);
      processes.add(locks);
      sessions.add(session);
    }
    Locks.Sighting seen = processes.get(0).look(sessions.get(0), columns).get(0);
    assertThat(seen.isHeld()).isTrue();
    assertThat(seen.peerLease()).hasMillis(86_400_001);

    processes.get(1).release(sessions.get(1), columns);
    seen = processes.get(1).look(sessions.get(1), columns).get(0);
    assertThat(seen.isHeld()).isFalse();
    assertThat(seen.peerLease()).hasMillis(1000);
  }

  private Peers roster(Connector connector, Duration lease) {
    return closeLater(Rosters.on(locks(lease), "id", database.name(), connector, lease));
  }

  private long reconnects() {
    return log.stream().filter(line -> line.contains("Rejoined the roster")).count();
  }

  private Locks locks(Duration lease) {
    return server == Server.POSTGRESQL ? new PostgresLocks(lease) : new MySqlLocks(lease);
  }

  private Connection connectThroughRelay() throws SQLException {
    return DriverManager.getConnection(relay.url(database), database.credentials());
  }

  private List<Thread> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> database != null && thread.getName().endsWith(" " + database.name()))
        .toList();
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  private static boolean seesPeer(Seat seat) {
    return seat.doubt().equals(Lease.PEER);
  }

  private static long awaitTerm(Seat seat) {
    long[] term = {0};
    Eventually.passes(
        () -> {
          term[0] = seat.term();
          assertThat(term[0]).as(seat.doubt()).isPositive();
        });
    return term[0];
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
