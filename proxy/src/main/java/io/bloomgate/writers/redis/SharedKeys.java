package io.bloomgate.writers.redis;

import io.bloomgate.guard.KeySet;
import java.util.Arrays;

/** One guard's handle on a complete filter in Redis. */
final class SharedKeys implements KeySet {
  private final SharedSeat seat;
  private final SharedFilter filter;
  private final String guard;
  private boolean released;

  SharedKeys(SharedSeat seat, SharedFilter filter, String guard) {
    this.seat = seat;
    this.filter = filter;
    this.guard = guard;
    seat.membership.update(() -> filter.holders++);
  }

  @Override
  public boolean lacksAll(long first, long[] others) {
    if (!filter.isComplete() || !seat.isCaughtUp()) {
      return false;
    }
    long[] keys = Arrays.copyOf(others, others.length + 1);
    keys[others.length] = first;
    Command question = filter.store.question(keys);
    try {
      filter.store.send(seat.link, Link.QUICK, question);
    } catch (RedisFailure failure) {
      seat.membership.update(() -> filter.condemnIf(seat.link.outage() == null));
      return false;
    }
    // Check again after the read, so that a pause that outlasted the lease is noticed.
    return filter.store.lacksAll(question, keys.length) && filter.isComplete();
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
    return filter.superseded || filter.isFull();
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
