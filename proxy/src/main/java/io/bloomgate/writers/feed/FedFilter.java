package io.bloomgate.writers.feed;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.KeySet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A filter that takes a column's keys from the stream until it is released. It forgets none. */
public final class FedFilter implements KeySet {
  public final Follower follower;
  public final Column column;

  /** The table's object id on PostgreSQL, whose stream may go on using an old name. */
  public volatile int tableId;

  /** Whether a commit from now on may be too late for the scan. */
  public volatile boolean scanning;

  private final KeySet keys;
  private final Consumer<FedFilter> onRelease;

  FedFilter(Follower follower, Column column, KeySet keys, Consumer<FedFilter> onRelease) {
    this.follower = follower;
    this.column = column;
    this.keys = keys;
    this.onRelease = onRelease;
  }

  /** Adds a value as the log spells it. */
  public void addLogged(@Nullable Object value) {
    long key = value == null ? 0 : column.keyOfLogged(value);
    if (key != 0) {
      keys.addAll(new long[] {key}, 1);
    }
  }

  @Override
  public boolean lacksAll(long first, long[] others) {
    return keys.lacksAll(first, others);
  }

  @Override
  public void addAll(long[] batch, int count) {
    keys.addAll(batch, count);
  }

  @Override
  public long keys() {
    return keys.keys();
  }

  @Override
  public long sizeInBytes() {
    return keys.sizeInBytes();
  }

  @Override
  public double estimatedFalsePositiveRate() {
    return keys.estimatedFalsePositiveRate();
  }

  @Override
  public void built() {
    keys.built();
  }

  @Override
  public boolean isOutgrown() {
    return keys.isOutgrown();
  }

  @Override
  public boolean isStarved() {
    return keys.isStarved();
  }

  @Override
  public void release() {
    onRelease.accept(this);
    keys.release();
  }
}
