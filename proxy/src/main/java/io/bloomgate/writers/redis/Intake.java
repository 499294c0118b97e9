package io.bloomgate.writers.redis;

import io.bloomgate.guard.KeySet;

/** Receives keys from a scan or from open transactions, and is never asked about them. */
public final class Intake implements KeySet {
  public interface Batches {
    void accept(long[] keys, int count);
  }

  private final Batches batches;

  public Intake(Batches batches) {
    this.batches = batches;
  }

  @Override
  public void addAll(long[] keys, int count) {
    batches.accept(keys, count);
  }

  @Override
  public boolean lacksAll(long first, long[] others) {
    return false;
  }

  @Override
  public long keys() {
    return 0;
  }

  @Override
  public long sizeInBytes() {
    return 0;
  }

  @Override
  public double estimatedFalsePositiveRate() {
    return 1;
  }

  @Override
  public boolean isOutgrown() {
    return false;
  }

  @Override
  public void release() {}
}
