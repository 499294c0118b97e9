package io.bloomgate.filter;

/**
 * Makes each bit of some {@link Blocks} a four-bit counter. The bit itself says "at least one", and
 * three more, kept here, count the further keys that share it. A lookup thus reads the same single
 * line as in a plain filter, and never a line that only counting has dirtied. Not thread-safe.
 */
final class Counters {
  static final int BITS = 4;

  private final long[] ones;
  private final long[] twos;
  private final long[] fours;

  Counters(int words) {
    ones = new long[words];
    twos = new long[words];
    fours = new long[words];
  }

  /** Counts one key more, and returns the mask if the filter's bit must be set. */
  long increment(int word, long mask, long bit) {
    long carry = bit & ~saturated(word);
    fours[word] ^= carry & ones[word] & twos[word];
    twos[word] ^= carry & ones[word];
    ones[word] ^= carry;
    return mask & ~bit;
  }

  /** Counts one key less, and returns the mask if the filter's bit must be cleared. */
  long decrement(int word, long mask, long bit) {
    long shared = mask & (ones[word] | twos[word] | fours[word]);
    long borrow = shared & ~saturated(word);
    fours[word] ^= borrow & ~ones[word] & ~twos[word];
    twos[word] ^= borrow & ~ones[word];
    ones[word] ^= borrow;
    return bit & ~shared;
  }

  /**
   * Returns the counters of a word that have reached eight keys. Their true count is lost, so
   * counting them down could make a present key read as absent.
   */
  long saturated(int word) {
    return ones[word] & twos[word] & fours[word];
  }
}
