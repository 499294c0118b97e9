package io.bloomgate.filter;

import org.jspecify.annotations.Nullable;

/** The writer's side of one layer of a {@link KeyFilter}. Not thread-safe. */
final class Layer {
  final Sizing sizing;
  final Blocks blocks;
  private final @Nullable Counters counters;

  /** Bits measure how full a layer is; a count of keys is misled by repeats and saturation. */
  private long bitsSet;

  private long bitsSetWhenFull;

  /** Keeps the compiler from dropping the reads of {@link #prefetch}. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

  private Layer(Sizing sizing, boolean counting) {
    this.sizing = sizing;
    this.blocks = new Blocks(sizing);
    this.counters = counting ? new Counters(blocks.wordCount()) : null;
    this.bitsSetWhenFull = sizing.bitsSetWhenFull();
  }

  /** Returns an empty layer that is charged to the budget, or null when it does not fit. */
  static @Nullable Layer allocate(Sizing sizing, boolean counting, MemoryBudget budget) {
    long bytes = bytes(sizing, counting);
    if (sizing.blocks() > Blocks.MAX_BLOCKS || !budget.reserve(bytes)) {
      return null;
    }
    try {
      return new Layer(sizing, counting);
    } catch (OutOfMemoryError noContiguousRoom) {
      budget.release(bytes);
      return null;
    }
  }

  static long bytes(Sizing sizing, boolean counting) {
    return counting ? sizing.countingBytes() : sizing.bytes();
  }

  long bytes() {
    return bytes(sizing, counters != null);
  }

  /** Brings the keys' lines into the cache. In a loop this short their misses overlap. */
  void prefetch(long[] hashes, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      int start = blocks.start(hashes[i]);
      sum += blocks.wordAt(start) + (counters == null ? 0 : counters.saturated(start));
    }
    prefetched = sum;
  }

  /** Returns whether the layer changed. */
  boolean add(long hash) {
    int newlySet = counters == null ? blocks.set(hash) : blocks.change(hash, counters::increment);
    bitsSet += newlySet;
    return newlySet > 0 || counters != null;
  }

  void remove(long hash) {
    if (counters != null) {
      bitsSet -= blocks.change(hash, counters::decrement);
    }
  }

  boolean isFull() {
    return bitsSet >= bitsSetWhenFull;
  }

  /** Makes room for a few more keys, at the cost of the rate. */
  void overfill() {
    bitsSetWhenFull = bitsSet + bitsSet / 64 + 1;
  }

  double falsePositiveRate() {
    return sizing.rateWith(bitsSet);
  }
}
