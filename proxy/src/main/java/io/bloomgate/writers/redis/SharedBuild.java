package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.BuildContext;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.KeySink;
import java.sql.SQLException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gets one guard a filter that it has not had before: a peer's if one is coming, or its own. */
public final class SharedBuild {
  private static final long POLL = MILLISECONDS.toNanos(10);
  private static final long RETRY = SECONDS.toNanos(1);
  private static final String PEERS =
      "every process that writes this column to take part; look for one that is paused, or has an"
          + " open transaction whose keys are not all known";

  private final SharedSeat seat;
  private final Membership membership;
  private final BuildContext build;
  private final long maxBytes;

  public SharedBuild(SharedSeat seat, BuildContext build, long maxBytes) {
    this.seat = seat;
    this.build = build;
    this.maxBytes = maxBytes;
    membership = seat.membership;
  }

  /** Returns null to be tried again. */
  public @Nullable KeySet run() throws SQLException {
    if (membership.adds(seat.terms.keySets())) {
      seat.roster.lookNow();
    }
    try {
      if (!await(
          "the process that scans or vouches for the filter, and for " + PEERS,
          () -> unused() != null || mayBuild())) {
        return null;
      }
      if (unused() == null) {
        build();
      }
      SharedFilter filter = unused();
      if (filter == null) {
        return null;
      }
      measure(filter);
      return new SharedKeys(seat, filter, build.settings().name());
    } catch (RedisFailure failure) {
      long since = System.nanoTime();
      await("Redis: " + failure.reason, () -> System.nanoTime() - since > RETRY);
      return null;
    }
  }

  /**
   * A complete filter that this guard has not used yet. A guard rebuilds only when its last filter
   * will not do.
   */
  private @Nullable SharedFilter unused() {
    synchronized (membership) {
      SharedFilter filter = membership.answering();
      return filter == null
              || filter.usedBy.contains(build.settings().name())
              || seat.terms.of(build.column(), filter.store.listing.isExtended())
                  != filter.store.listing.terms
          ? null
          : filter;
    }
  }

  private boolean mayBuild() {
    return !membership.isBuilding()
        && !membership.awaitsVoucher()
        && membership.knowsWhoReadsBack();
  }

  private void measure(SharedFilter filter) {
    try {
      filter.measure(seat.link);
    } catch (RedisFailure failure) {
      seat.retire(filter);
      throw failure;
    }
  }

  private void build() throws SQLException {
    long capacity = build.capacity();
    SharedFilter before = membership.answering();
    if (before != null && before.isFull()) {
      capacity = Math.max(capacity, 2 * before.keys);
    }
    boolean extended = membership.allReadBack;
    Store store =
        seat.directory.create(
            capacity,
            seat.terms.rate(),
            maxBytes,
            seat.terms.of(build.column(), extended),
            extended);
    SharedFilter filter = new SharedFilter(store, true);
    membership.update(() -> membership.filters.add(filter));
    boolean built = false;
    try {
      seat.directory.list(store);
      seat.roster.lookNow();
      if (await(PEERS, () -> filter.mayScan || filter.condemned || yields(filter))
          && mayScan(filter)) {
        build.waitingFor("its scan to end");
        store.load(seat.link, batches -> scan(filter, batches));
        membership.update(filter::markBuilt);
        built = true;
      }
    } finally {
      if (!built) {
        seat.retire(filter);
      }
      seat.roster.lookNow();
    }
  }

  private boolean mayScan(SharedFilter filter) {
    synchronized (membership) {
      return filter.mayScan && !filter.condemned;
    }
  }

  /** When two processes begin a build at once, the filter with the higher id gives way. */
  private boolean yields(SharedFilter own) {
    return membership.filters.stream()
        .anyMatch(
            it ->
                it.kept && it.isUnderConstruction() && it.store.listing.id < own.store.listing.id);
  }

  private void scan(SharedFilter filter, KeySink batches) throws SQLException {
    build.scanInto(
        (keys, count) -> {
          if (filter.condemned) {
            throw RedisFailure.passing(
                "the filter was retired during its scan, and is built again");
          }
          batches.addAll(keys, count);
        });
  }

  /** Returns false if the build has become pointless first. */
  private boolean await(String what, BooleanSupplier condition) {
    while (!build.isOvertaken() && seat.term() != 0) {
      synchronized (membership) {
        if (condition.getAsBoolean()) {
          return true;
        }
      }
      build.waitingFor(what);
      LockSupport.parkNanos(POLL);
    }
    return false;
  }
}
