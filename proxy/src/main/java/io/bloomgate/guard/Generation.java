package io.bloomgate.guard;

import io.bloomgate.dialect.Column;
import org.jspecify.annotations.Nullable;

/** One filter, from the start of its build until it is replaced or suspended. */
final class Generation {
  /** Enough that chance alone does not make a sound filter look twice as bad as it is. */
  private static final int WINDOW = 100;

  final long id;
  final KeySet keys;
  final Column column;

  /** The roster term in which it was begun. */
  final long term;

  private volatile long completeSince = Long.MAX_VALUE;

  private double expectedRate;
  private long window = WINDOW;
  private long falsePositives;
  private long negativesBefore;

  Generation(long id, KeySet keys, Column column, long term) {
    this.id = id;
    this.keys = keys;
    this.column = column;
    this.term = term;
  }

  /** An inspection that finds the column unchanged keeps the instance, so references compare. */
  @SuppressWarnings("ReferenceEquality")
  boolean isFor(@Nullable Column other) {
    return column == other;
  }

  /**
   * The tick of the engine's clock since which no key has left. An older snapshot may still see a
   * row that was deleted before the scan, or forgotten by a counting filter.
   */
  long completeSince() {
    return completeSince;
  }

  synchronized void published(long tick, double rate, long negatives, @Nullable Generation before) {
    completeSince = tick;
    expectedRate = Math.max(rate, keys.estimatedFalsePositiveRate());
    negativesBefore = negatives;
    keys.built();
    // A rebuild that shed no keys did not help: the fold merges them, or a few are asked for often.
    if (before != null && keys.keys() >= before.keys.keys() * 0.99) {
      window = Math.min(before.window * 4, 1 << 24);
    }
  }

  /** The stamp moves first, so whoever finds the key gone also finds the stamp. */
  synchronized void remove(long key, long tick) {
    completeSince = Math.max(completeSince, tick);
    keys.remove(key);
  }

  /** Counts a false positive and returns whether the measured rate has doubled. */
  synchronized boolean isWornAfterFalsePositive(Counts counts) {
    if (++falsePositives < window) {
      return false;
    }
    long negatives = counts.negatives();
    double rate = (double) falsePositives / (falsePositives + negatives - negativesBefore);
    falsePositives = 0;
    negativesBefore = negatives;
    return rate > 2 * expectedRate;
  }
}
