package io.bloomgate.guard;

import io.bloomgate.filter.KeyFilter;

/** A filter in this JVM's heap. */
public final class HeapKeys implements KeySet {
  private final KeyFilter filter;
  private int layersWhenBuilt;
  private boolean starvedWhenBuilt;

  public HeapKeys(KeyFilter filter) {
    this.filter = filter;
  }

  @Override
  public boolean lacksAll(long first, long[] others) {
    return !filter.mightContain(first) && (others.length == 0 || !filter.mightContainAny(others));
  }

  @Override
  public void addAll(long[] keys, int count) {
    if (count == 1) {
      filter.add(keys[0]);
    } else {
      filter.addAll(keys, count);
    }
  }

  @Override
  public void remove(long key) {
    filter.remove(key);
  }

  @Override
  public long keys() {
    return filter.keys();
  }

  @Override
  public long sizeInBytes() {
    return filter.sizeInBytes();
  }

  @Override
  public double estimatedFalsePositiveRate() {
    return filter.estimatedFalsePositiveRate();
  }

  /** Notes the size that the build reached. A rebuild helps only if the filter grows beyond it. */
  @Override
  public synchronized void built() {
    layersWhenBuilt = filter.layers();
    starvedWhenBuilt = filter.isStarved();
  }

  @Override
  public synchronized boolean isOutgrown() {
    return filter.layers() > Math.max(2, layersWhenBuilt) || (isStarved() && !starvedWhenBuilt);
  }

  @Override
  public boolean isStarved() {
    return filter.isStarved();
  }

  @Override
  public void release() {
    filter.release();
  }
}
