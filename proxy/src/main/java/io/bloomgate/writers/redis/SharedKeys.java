package io.bloomgate.writers.redis;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;

import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.ReadBack;
import java.util.Arrays;

/** One guard's handle on a complete filter in Redis. */
public final class SharedKeys implements KeySet {
  private final SharedSeat seat;
  private final SharedFilter filter;
  private final String guard;
  private boolean released;
  private volatile boolean missedExtraKeys;

  public SharedKeys(SharedSeat seat, SharedFilter filter, String guard) {
    this.seat = seat;
    this.filter = filter;
    this.guard = guard;
    seat.membership.update(() -> filter.holders++);
  }

  @Override
  public boolean lacksAll(long first, long[] others) {
    return ask(first, others, ReadBack.NO_ID, false) == Verdict.ABSENT;
  }

  @Override
  public Verdict ask(long first, long[] others, long highestId, boolean extra) {
    if (!filter.isComplete() || !seat.isCaughtUp()) {
      return Verdict.UNKNOWN;
    }
    long[] keys = Arrays.copyOf(others, others.length + 1);
    keys[others.length] = first;
    Command pending = filter.mayHavePendingRows ? filter.pending.lowest() : null;
    Command question = filter.store.question(keys);
    try {
      filter.store.send(
          seat.link,
          Link.QUICK,
          pending == null ? singletonList(question) : asList(pending, question));
    } catch (RedisFailure failure) {
      seat.membership.update(() -> filter.condemnIf(seat.link.outage() == null));
      return Verdict.UNKNOWN;
    }
    if (pending == null && filter.store.mayHavePendingRows(question)) {
      filter.mayHavePendingRows = true;
      return ask(first, others, highestId, extra);
    }
    if (pending != null && PendingRows.wasUsed(pending)) {
      filter.readBack = true;
    }
    if (!filter.store.lacksAll(question, keys.length)) {
      return Verdict.MAYBE;
    }
    if (extra && !filter.store.listing.isExtended()) {
      missedExtraKeys = true;
      return Verdict.UNKNOWN;
    }
    // Again after the read: a pause in between must not outlast the lease unnoticed.
    return filter.isComplete() && (pending == null || PendingRows.allow(pending, highestId))
        ? Verdict.ABSENT
        : Verdict.UNKNOWN;
  }

  @Override
  public boolean isReadBackByPeers() {
    return filter.readBack && seat.membership.hasHadPeers();
  }

  /** The seat sends every key to every filter, whether or not a guard holds it. */
  @Override
  public void addAll(long[] keys, int count) {}

  @Override
  public long keys() {
    return filter.keys;
  }

  @Override
  public long sizeInBytes() {
    return filter.sizeInBytes;
  }

  @Override
  public double estimatedFalsePositiveRate() {
    return filter.store.falsePositiveRate(filter.keys);
  }

  @Override
  public void built() {
    seat.membership.update(
        () -> {
          filter.usedBy.add(guard);
          if (!filter.isComplete()) {
            seat.membership.endTerm();
          }
        });
  }

  @Override
  public boolean isOutgrown() {
    return filter.superseded || (missedExtraKeys && seat.membership.allReadBack) || filter.isFull();
  }

  @Override
  public void release() {
    seat.membership.update(
        () -> {
          filter.holders -= released ? 0 : 1;
          released = true;
        });
  }
}
