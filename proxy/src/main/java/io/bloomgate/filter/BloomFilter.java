package io.bloomgate.filter;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A set of strings that may claim a string it was never given, but never denies one that it was.
 *
 * <p>It is thread-safe. A lookup reads one cache line, allocates nothing, takes no lock, and sees
 * every {@link #add} that happened before it. Each filter has a random seed, so two filters err on
 * different strings. The size is fixed: past the expected number of keys the rate rises.
 */
public final class BloomFilter {
  private static final int STRIPES = 32;

  private final long seed;
  private final Object[] writeLocks = new Object[STRIPES];
  private final Blocks blocks;
  private final long sizeInBytes;

  BloomFilter(Sizing sizing, long seed) {
    this.seed = seed;
    Arrays.setAll(writeLocks, stripe -> new Object());
    blocks = new Blocks(sizing);
    sizeInBytes = sizing.bytes();
  }

  /**
   * Creates an empty filter. Strings are hashed to 64 bits, so no rate below {@code expectedKeys /
   * 2^64} is reached.
   *
   * @param expectedKeys how many distinct strings it will hold
   * @param falsePositiveRate the largest share of other strings that it may then claim
   * @return the filter
   * @throws IllegalArgumentException if the count is negative, the rate is not between 0 and 1, or
   *     the filter would exceed 16 GiB
   */
  public static BloomFilter create(long expectedKeys, double falsePositiveRate) {
    Sizing sizing = Sizing.of(expectedKeys, falsePositiveRate);
    if (sizing.blocks() > Blocks.MAX_BLOCKS) {
      throw new IllegalArgumentException(
          expectedKeys
              + " keys at a false-positive rate of "
              + falsePositiveRate
              + " need more than the 16 GiB that a filter can have. Raise the rate or split the keys.");
    }
    return new BloomFilter(sizing, ThreadLocalRandom.current().nextLong());
  }

  /**
   * Adds a string.
   *
   * @param key the string, not null
   */
  public void add(String key) {
    long hash = hash(key);
    synchronized (writeLocks[blocks.block(hash) % STRIPES]) {
      blocks.set(hash);
    }
  }

  /**
   * Looks a string up.
   *
   * @param key the string, not null
   * @return false if it was certainly never added
   */
  public boolean mightContain(String key) {
    return blocks.contains(hash(key));
  }

  /**
   * Tells the size of the filter, which never changes.
   *
   * @return the bytes that its bits take
   */
  public long sizeInBytes() {
    return sizeInBytes;
  }

  private long hash(String key) {
    return Blocks.hash(KeyHash.digest(key, false), seed);
  }
}
