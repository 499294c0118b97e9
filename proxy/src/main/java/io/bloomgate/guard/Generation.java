package io.bloomgate.guard;

import io.bloomgate.catalog.Column;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One filter, from the start of its build until it is replaced or suspended. */
public final class Generation {
  /** Enough false positives that chance alone does not double the measured rate. */
  private static final int WINDOW = 100;

  private static final int LARGEST_WINDOW = 1 << 18;

  public final long id;
  public final KeySet keys;
  public final Column column;

  /** The roster term in which it was begun. */
  public final long term;

  private volatile long completeSince = Long.MAX_VALUE;

  /** Whether rows have been written whose extra keys it does not have. */
  public volatile boolean lacksExtraKeys;

  private double expectedRate;
  private long window = WINDOW;
  private long falsePositives;

  /** A bit for each key that was counted in this window. */
  private final BitSet counted = new BitSet();

  private long negativesBefore;

  public Generation(long id, KeySet keys, Column column, long term) {
    this.id = id;
    this.keys = keys;
    this.column = column;
    this.term = term;
  }

  /** See {@link KeySet#ask}. */
  public KeySet.Verdict ask(long first, long[] others, long highestId, boolean extra) {
    return extra && lacksExtraKeys
        ? KeySet.Verdict.UNKNOWN
        : keys.ask(first, others, highestId, extra);
  }

  public boolean isFor(@Nullable Column other) {
    return column.hasSameKeysAs(other);
  }

  /**
   * The tick of the engine's clock since which no key has left. An older snapshot may still see a
   * row that was deleted before the scan, or forgotten by a counting filter.
   */
  public long completeSince() {
    return keys.isReadBackByPeers() ? Long.MAX_VALUE - 1 : completeSince;
  }

  public synchronized void published(
      long tick, double rate, long negatives, @Nullable Generation before) {
    completeSince = tick;
    expectedRate = Math.max(rate, keys.estimatedFalsePositiveRate());
    negativesBefore = negatives;
    keys.built();
    // If the rebuild dropped no keys, the false positives come from keys that the encoder merges or
    // that are asked for often. Another would not help, so measure for longer.
    if (before != null && keys.keys() >= before.keys.keys() * 0.99) {
      window = Math.min(before.window * 4, LARGEST_WINDOW);
    }
  }

  /**
   * Moves {@code completeSince} first, so that a reader who misses the key also sees the new tick.
   */
  public synchronized void remove(long key, long tick) {
    completeSince = Math.max(completeSince, tick);
    keys.remove(key);
  }

  /**
   * Counts a false positive and returns whether the measured rate has doubled. A key counts once in
   * a window: one that is asked for all day says nothing about the rest of the filter.
   */
  public synchronized boolean isWornAfterFalsePositive(long key, Counts counts) {
    int bit = (int) Long.remainderUnsigned(key, 16 * window);
    if (counted.get(bit)) {
      return false;
    }
    counted.set(bit);
    if (++falsePositives < window) {
      return false;
    }
    long negatives = counts.negatives();
    double rate = (double) falsePositives / (falsePositives + negatives - negativesBefore);
    falsePositives = 0;
    counted.clear();
    negativesBefore = negatives;
    return rate > 2 * expectedRate;
  }

  /**
   * Rows have been read back. One that changed before that may have had a key which an older
   * snapshot still sees.
   */
  synchronized void readBack(long tick) {
    completeSince = Math.max(completeSince, tick);
  }
}
