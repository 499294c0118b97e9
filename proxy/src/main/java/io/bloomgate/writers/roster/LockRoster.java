package io.bloomgate.writers.roster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.Locks.Sighting;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * The roster of a database server: a thread that holds an advisory lock for each column, polls for
 * the peers' locks, and feeds what it sees to that column's {@link Lease}.
 */
public final class LockRoster implements Roster {
  /** With five polls per lease, a pause of four fifths of a lease does no harm. */
  private static final int LOOKS_PER_LEASE = 5;

  private static final long HURRIED = MILLISECONDS.toNanos(20);
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(25);
  private static final long LAST_RETRY = SECONDS.toNanos(1);

  private final String label;
  private final LockSession session;
  private final long lease;

  private final Admission admission;
  private final Background threads;
  private final RosterListeners listeners;

  private final Map<String, Signaller> signallers = new ConcurrentHashMap<>();

  /** Guards the fields below. Never held while talking to the database, the log or a listener. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition reviewed = lock.newCondition();
  private final Condition lookWanted = lock.newCondition();
  private final Map<String, Lease> seats = new LinkedHashMap<>();
  private long nextLook = System.nanoTime();
  private long lastLookByWallClock;
  private int failures;
  private boolean closed;

  public LockRoster(String label, LockSession session, Duration lease) {
    this.label = label;
    this.session = session;
    this.lease = lease.toNanos();

    admission = new Admission(this.lease, System::nanoTime);
    threads = new Background("roster " + label);
    listeners = new RosterListeners(threads);
  }

  @Override
  public Seat join(String column, Runnable onChange) {
    lock.lock();
    try {
      Lease seat = seats.get(column);
      if (seat == null) {
        seat = new Lease(lease, System::nanoTime);
        if (closed) {
          seat.lost(Lease.CLOSED);
          return seat;
        }
        if (seats.isEmpty()) {
          threads.start(this::poll);
        }
        seats.put(column, seat);
        admission.review(seats.values());
        lookNow();
      }
      listeners.add(seat, onChange);
      return seat;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void enrol(String column, Signaller signaller) {
    signallers.put(column, signaller);
    join(column, () -> {});
  }

  @Override
  public void holdWrites(String column) {
    update(
        () -> {
          requireNonNull(seats.get(column)).withdraw();
          lookNow();
        });
  }

  @Override
  public void admitWrite() {
    if (!admission.isOpen() && !awaitAdmission()) {
      Log.warn(
          "Writing to "
              + label
              + " without a place on its roster. Until this process rejoins, its peers may be"
              + " misled into answering \"absent\" for the keys that it writes.");
    }
  }

  /**
   * Returns false for the one write that gives up. An interrupt does not end the wait, and is
   * restored afterwards.
   */
  private boolean awaitAdmission() {
    boolean interrupted = false;
    lock.lock();
    try {
      while (!admission.isOpen()) {
        if (admission.beginWaiting()) {
          lookNow();
        }
        // The first failure is the loss of the connection, not yet a failure to rejoin.
        long patience = admission.patienceLeft(failures > 1);
        if (patience < -Admission.GRACE / 4) {
          // This process was paused, and its poller with it.
          admission.restartWaiting();
        } else if (patience <= 0) {
          admission.waive();
          reviewed.signalAll();
          return false;
        }
        interrupted |= await(reviewed, patience);
      }
      return true;
    } finally {
      lock.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      seats.values().forEach(seat -> seat.lost(Lease.CLOSED));
      admission.waive();
      reviewed.signalAll();
      lookWanted.signal();
    } finally {
      lock.unlock();
    }
    threads.close(2L * session.timeoutMillis() + 1_000, true);
  }

  private void poll() {
    while (awaitNextLook()) {
      try {
        look();
      } catch (SQLException | RuntimeException | Error e) {
        // End the term before hanging up, which frees the locks.
        String doubt =
            "Bloomgate's own connection, which watches for other writers, is down: "
                + session.explain(e);
        update(() -> recordFailure(doubt));
        signallers.values().forEach(signaller -> signaller.lost(doubt));
        session.hangUp();
      }
    }
    session.leave(columns(seat -> true));
  }

  private boolean awaitNextLook() {
    lock.lock();
    try {
      while (!closed && nextLook - System.nanoTime() > 0) {
        await(lookWanted, nextLook - System.nanoTime());
      }
      nextLook = System.nanoTime() + lease / LOOKS_PER_LEASE;
      return !closed;
    } finally {
      lock.unlock();
    }
  }

  private void look() throws SQLException {
    List<String> columns = columns(seat -> true);
    List<String> unseated = columns(seat -> !seat.isSeated());
    // A seat added between those two lines waits its turn, or its lock would be taken twice.
    unseated.retainAll(columns);
    // Counted before the signals are asked for, so each one counted is lowered by this poll.
    long[] withdrawals = withdrawals();
    Set<Long> shown = new HashSet<>();
    Set<Long> sought = new LinkedHashSet<>();
    signallers.values().forEach(signaller -> signaller.signals(shown, sought));
    session.show(shown);
    if (!unseated.isEmpty()) {
      session.take(unseated);
    }
    long start = System.nanoTime();
    List<Sighting> sightings = session.look(columns, sought);
    long wallClock = System.currentTimeMillis();
    boolean slept =
        lastLookByWallClock != 0 && wallClock - lastLookByWallClock > NANOSECONDS.toMillis(lease);
    lastLookByWallClock = wallClock;
    update(() -> recordLook(start, slept, columns, sightings, withdrawals));

    for (int i = 0; i < columns.size(); i++) {
      Signaller signaller = signallers.get(columns.get(i));
      if (signaller != null) {
        tell(signaller, slept, new RosterPoll(start, shown, sought, sightings.get(i)));
      }
    }
  }

  private void tell(Signaller signaller, boolean slept, RosterPoll look) {
    if (slept) {
      signaller.lost(Lease.LAPSED);
    }
    if (!look.isHeld()) {
      signaller.lost(Lease.NO_LOCK);
    } else if (signaller.saw(look)) {
      lookWithin(HURRIED);
    }
  }

  private void recordLook(
      long start,
      boolean slept,
      List<String> columns,
      List<Sighting> sightings,
      long[] withdrawals) {
    if (failures > 0) {
      failures = 0;

      threads.inOrder(0, () -> Log.info("Rejoined the roster of " + label + "."));
    }
    // Seats are only ever appended, so those that were polled come first.
    List<Lease> leases = new ArrayList<>(seats.values());
    for (int i = 0; i < columns.size(); i++) {
      Lease seat = leases.get(i);
      if (slept) {
        seat.lapse();
      }
      long peerLease = sightings.get(i).peerLease().toNanos();
      if (sightings.get(i).isHeld()) {
        seat.saw(start, peerLease);
        if (seat.showed(withdrawals[i])) {
          admission.restartWaiting();
        }
      } else {
        seat.sawWithoutLock(peerLease);
      }
      long now = System.nanoTime();
      nextLook = now + Math.min(nextLook - now, seat.holdLeft(now));
    }
    // The next poll may hang, and the listeners must hear of the lapse all the same.
    Background shared = session.sharedThreads();
    (shared != null ? shared : threads).inOrder(lease, listeners::tell);
  }

  private void recordFailure(String doubt) {
    seats.values().forEach(seat -> seat.lost(doubt));
    if (failures == 0) {
      threads.inOrder(0, () -> Log.warn("Off the roster of " + label + ": " + doubt + "."));
    }
    long pause = failures == 0 ? 0 : Math.min(LAST_RETRY, FIRST_RETRY << (failures - 1));
    failures = Math.min(failures + 1, 16);
    nextLook = System.nanoTime() + pause;
  }

  /** Applies a change to the leases, and tells those who wait or listen. */
  private void update(Runnable change) {
    lock.lock();
    try {
      if (!closed) {
        change.run();
        admission.review(seats.values());
        reviewed.signalAll();
        listeners.tell();
      }
    } finally {
      lock.unlock();
    }
  }

  private List<String> columns(Predicate<Lease> wanted) {
    lock.lock();
    try {
      List<String> columns = new ArrayList<>();
      seats.forEach(
          (column, seat) -> {
            if (wanted.test(seat)) {
              columns.add(column);
            }
          });
      return columns;
    } finally {
      lock.unlock();
    }
  }

  private long[] withdrawals() {
    lock.lock();
    try {
      return seats.values().stream().mapToLong(Lease::withdrawals).toArray();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void lookNow() {
    lookWithin(0);
  }

  private void lookWithin(long nanos) {
    lock.lock();
    try {
      long now = System.nanoTime();
      nextLook = now + Math.min(nextLook - now, nanos);
      lookWanted.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether an interrupt cut the wait short. */
  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private static boolean await(Condition condition, long nanos) {
    try {
      condition.awaitNanos(nanos);
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }
}
