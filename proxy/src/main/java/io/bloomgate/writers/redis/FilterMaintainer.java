package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.OwnWrites;
import io.bloomgate.guard.KeySink;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Finds, keeps and retires one column's shared filters, in the background after each roster poll.
 */
public final class FilterMaintainer {
  private static final long RETRY = MILLISECONDS.toNanos(100);
  private static final long RETRY_DISAGREEMENT = SECONDS.toNanos(5);
  private static final long UPKEEP = MILLISECONDS.toNanos(500);

  public final SharedSeat seat;
  public final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  private final Membership membership;
  private final Vouching vouching;
  private String announced = "";

  public FilterMaintainer(SharedSeat seat) {
    this.seat = seat;
    membership = seat.membership;
    vouching = new Vouching(seat);
  }

  public void tend() {
    if (membership.isAlone()) {
      seat.arrive();
    }
    // A filter that is listed after this moment cannot be built without this process.
    boolean seated = membership.isSeated();
    boolean settled = true;
    discover();
    for (SharedFilter filter : membership.filters) {
      settled &= tend(filter);
    }
    if (seated && settled) {
      seat.arrive();
    }
    String standing = seat.term() + seat.doubt();
    if (!standing.equals(announced)) {
      announced = standing;
      listeners.forEach(Runnable::run);
    }
  }

  private void discover() {
    boolean news = membership.adds(seat.terms.keySets());
    try {
      List<Store> listed = seat.directory.read();
      seat.unlisted = null;
      synchronized (membership) {
        for (Store store : listed) {
          if (membership.filters.stream()
              .noneMatch(it -> it.store.listing.id == store.listing.id)) {
            news |= membership.filters.add(new SharedFilter(store, false));
          }
        }
        membership.filters.removeIf(
            it ->
                it.surveyed
                    && !it.ours
                    && listed.stream().noneMatch(store -> store.listing.id == it.store.listing.id));
      }
      String place = seat.directory.lineage() + "/" + seat.link.database();
      long rate = Double.doubleToLongBits(seat.terms.rate());
      news |= membership.shares(seat.guards.isEmpty() ? null : place + " " + rate);
    } catch (RedisFailure failure) {
      seat.unlisted = failure;
      news |= seat.targets.isEmpty() && membership.shares(null);
    }
    if (news) {
      seat.roster.lookNow();
    }
  }

  /** Returns false while it is too early to say whether this process should keep the filter. */
  private boolean tend(SharedFilter filter) {
    boolean keep;
    boolean prepare;
    synchronized (membership) {
      if (!filter.ours && !filter.condemned) {
        return filter.surveyed;
      }
      filter.condemnIf(!filter.kept && !filter.open && !membership.isArriving());
      keep = !filter.kept;
      prepare = filter.witness && !filter.ready;
    }
    if (filter.condemned) {
      seat.retire(filter);
    } else if (seat.isCaughtUp() && !seat.guards.isEmpty()) {
      if ((keep || prepare) && System.nanoTime() - filter.nextAttempt >= 0) {
        promise(filter, keep);
      }
      if (System.nanoTime() - filter.nextUpkeep >= 0) {
        keepAlive(filter);
      }
      vouching.tend(filter);
    }
    return true;
  }

  /**
   * Starts sending writes to the filter, then adds the keys of open transactions. A writer holds a
   * key before it reads the targets, so one of the two steps catches every key.
   */
  private void promise(SharedFilter filter, boolean first) {
    if (first) {
      seat.targets.add(filter);
    }
    // Zero is no key. Adding it proves that Redis takes this process's writes.
    LongStream.Builder held = LongStream.builder().add(0);
    // Only the readers of an extended filter wait for rows that are yet to be read back.
    boolean carried = carryInto(held) && (filter.store.listing.isExtended() || !seat.hasOpenRows());
    membership.adds(seat.terms.keySets());
    boolean agrees = seat.terms.agreeWith(filter.store.listing);
    if (carried && agrees) {
      long[] keys = held.build().toArray();
      seat.add(Collections.singletonList(filter), keys, keys.length);
      seat.markOpenRows(filter);
      filter.columnsWhenReady =
          seat.guards.stream()
              .map(OwnWrites::column)
              .filter(Objects::nonNull)
              .collect(Collectors.toList());
      membership.update(
          () -> {
            filter.kept |= !filter.condemned;
            if (!first) {
              filter.markReady();
            }
          });
      seat.roster.lookNow();
    } else if (!agrees && (filter.mine || !first)) {
      seat.retire(filter);
    } else {
      filter.nextAttempt = System.nanoTime() + (agrees ? RETRY : RETRY_DISAGREEMENT);
      if (first) {
        seat.targets.remove(filter);
      }
    }
  }

  private boolean carryInto(LongStream.Builder held) {
    KeySink intake = (keys, count) -> Arrays.stream(keys, 0, count).forEach(held);
    try {
      for (OwnWrites guard : seat.guards) {
        if (!guard.carryInto(intake)) {
          return false;
        }
      }
      return true;
    } catch (SQLException e) {
      // The guard's own build meets the same failure, and reports it.
      return false;
    }
  }

  private void keepAlive(SharedFilter filter) {
    filter.nextUpkeep = System.nanoTime() + UPKEEP;
    try {
      filter.measure(seat.link);
      if (filter.store.listing.isExtended()
          && filter.pending.hasOrphans(seat.link, membership.departures)) {
        seat.retire(filter);
        return;
      }
    } catch (RedisFailure failure) {
      if (seat.link.outage() == null) {
        seat.retire(filter);
      }
      return;
    }
    try {
      seat.directory.list(filter.store);
    } catch (RedisFailure expected) {
      // A full Redis still answers from the filter.
    }
  }
}
