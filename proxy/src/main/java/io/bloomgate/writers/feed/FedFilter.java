package io.bloomgate.writers.feed;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.KeySet;
import java.util.Collections;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A filter that takes a column's keys from the stream until it is released. It forgets none. */
public final class FedFilter implements KeySet {
  public final Follower follower;
  public final Column column;

  /**
   * The object ids of the table and its partitions on PostgreSQL, whose stream may go on using an
   * old name.
   */
  public volatile Set<Integer> tableIds = Collections.emptySet();

  /** Whether a commit from now on may be too late for the scan. */
  public volatile boolean scanning;

  private final KeySet keys;
  private final Consumer<FedFilter> onRelease;

  public FedFilter(Follower follower, Column column, KeySet keys, Consumer<FedFilter> onRelease) {
    this.follower = follower;
    this.column = column;
    this.keys = keys;
    this.onRelease = onRelease;
  }

  /** Adds a row, given the values of its {@link Column#selected} columns as the log spells them. */
  public void addLogged(@Nullable Object[] row) {
    column.keysOfLogged(row, key -> keys.addAll(new long[] {key}, 1));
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
