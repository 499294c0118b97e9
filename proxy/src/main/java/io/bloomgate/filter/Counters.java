package io.bloomgate.filter;

/**
 * Makes each bit of some {@link Blocks} a four-bit counter. The bit itself says "at least one", and
 * three more, kept here, count the further keys that share it. A lookup thus reads the same single
 * line as in a plain filter, and never a line that only counting has dirtied. Not thread-safe.
 */
final class Counters {
  static final int BITS = 4;

  /** The true count is lost from here on, so counting down could make a present key absent. */
  private static final int SATURATED = 7;

  private final long[] ones;
  private final long[] twos;
  private final long[] fours;

  Counters(int words) {
    ones = new long[words];
    twos = new long[words];
    fours = new long[words];
  }

  /** Counts one key more, and returns whether the filter's bit must be set. */
  boolean increment(int word, int bit, boolean isSet) {
    if (!isSet) {
      return true;
    }
    int further = get(word, bit);
    if (further != SATURATED) {
      toggle(word, bit, further ^ (further + 1));
    }
    return false;
  }

  /** Counts one key less, and returns whether the filter's bit must be cleared. */
  boolean decrement(int word, int bit, boolean isSet) {
    int further = get(word, bit);
    if (further == 0) {
      return isSet;
    }
    if (further != SATURATED) {
      toggle(word, bit, further ^ (further - 1));
    }
    return false;
  }

  private int get(int word, int bit) {
    return (int)
        ((ones[word] >>> bit & 1) | (twos[word] >>> bit & 1) << 1 | (fours[word] >>> bit & 1) << 2);
  }

  private void toggle(int word, int bit, long digits) {
    ones[word] ^= (digits & 1) << bit;
    twos[word] ^= (digits >>> 1 & 1) << bit;
    fours[word] ^= (digits >>> 2) << bit;
  }
}
