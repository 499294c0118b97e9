package io.bloomgate.filter;

/** The size of a filter for a number of keys and a false-positive rate: in theory, and as built. */
public final class Sizing {
  /** A block is one cache line. */
  static final int BLOCK_BITS = 512;

  private static final double LN_2 = Math.log(2);

  /** Aiming a little low keeps a measured rate, and not only its mean, under the one asked for. */
  private static final double AIM = 0.96;

  private final long keys;
  private final double rate;
  private final int hashes;
  private final double keysPerBlock;

  private Sizing(long keys, double rate, int hashes, double keysPerBlock) {
    this.keys = keys;
    this.rate = rate;
    this.hashes = hashes;
    this.keysPerBlock = keysPerBlock;
  }

  /** Returns the keys for which a guard sizes the filter of a table with this many rows. */
  public static long withRoomToGrow(long rows) {
    return Math.max(1024, rows + rows / 4);
  }

  /**
   * Finds the smallest filter that keeps the rate. No keys are sized as one.
   *
   * @throws IllegalArgumentException if keys is negative or the rate is not between 0 and 1
   */
  public static Sizing of(long keys, double rate) {
    if (keys < 0) {
      throw new IllegalArgumentException("The number of keys must not be negative: " + keys);
    }
    if (!(rate > 0 && rate < 1)) {
      throw new IllegalArgumentException(
          "The false-positive rate must be above 0 and below 1, such as 0.01: " + rate);
    }
    long atLeastOne = Math.max(keys, 1);
    // Two keys in 2^64 share a hash, and no number of bits tells those apart.
    double target = AIM * Math.max(rate, atLeastOne * 0x1p-64);
    // Blocks favour fewer hashes than the textbook does, so search downward from there.
    int hashes = (int) Math.ceil(-Math.log(target) / LN_2);
    double load = heaviestLoad(target, hashes);
    for (; hashes > 1; hashes--) {
      double withFewer = heaviestLoad(target, hashes - 1);
      if (withFewer < load) {
        break;
      }
      load = withFewer;
    }
    return new Sizing(atLeastOne, rate, hashes, load);
  }

  /** Returns m = -n ln p / (ln 2)^2, the bits of a filter that spreads a key over all of them. */
  public long textbookBits() {
    return (long) Math.ceil(-Math.log(rate) * (double) keys / (LN_2 * LN_2));
  }

  /** Returns k = (m / n) ln 2, rounded to nearest. */
  public int textbookHashes() {
    return (int) Math.max(1, Math.round(-Math.log(rate) / LN_2));
  }

  /** Returns {@link #textbookBits} in whole bytes. */
  public long textbookBytes() {
    return (textbookBits() - 1) / Byte.SIZE + 1;
  }

  /** Returns the bits of the filter as built. */
  public long bits() {
    return blocks() * BLOCK_BITS;
  }

  /** Returns how many bits a key sets in the filter as built. */
  public int hashes() {
    return hashes;
  }

  /** Returns the memory of a plain filter as built. */
  public long bytes() {
    return bits() / Byte.SIZE;
  }

  /** Returns the memory of a counting filter as built. */
  public long countingBytes() {
    return bytes() * Counters.BITS;
  }

  /** Returns the rate to expect of the filter as built, once it holds all the keys. */
  public double expectedFalsePositiveRate() {
    return rateAt((double) keys / (double) blocks(), hashes);
  }

  long keys() {
    return keys;
  }

  /** The spare keys cover bad luck, which matters more the fewer blocks there are. */
  long blocks() {
    double blocks = Math.ceil((keys + 3 * Math.sqrt((double) keys)) / keysPerBlock);
    return Math.min((long) blocks, Long.MAX_VALUE / BLOCK_BITS);
  }

  /** Returns how many bits are set when the filter has reached its rate. */
  long bitsSetWhenFull() {
    return (long) (-Math.expm1(-keysPerBlock * shareSetByOneKey()) * (double) bits());
  }

  /** Returns the rate to expect when this many bits are set, however many keys set them. */
  double rateWith(long bitsSet) {
    if (bitsSet == 0 || bitsSet == bits()) {
      return bitsSet == 0 ? 0 : 1;
    }
    double load = -Math.log1p(-(double) bitsSet / (double) bits()) / shareSetByOneKey();
    return Math.min(1, rateAt(load, hashes));
  }

  private double shareSetByOneKey() {
    return 1 - Math.pow(1 - 1.0 / BLOCK_BITS, hashes);
  }

  /** Returns the most keys that the average block can hold at this rate. */
  private static double heaviestLoad(double rate, int hashes) {
    double low = 0;
    double high = BLOCK_BITS * LN_2 * LN_2 / -Math.log(rate); // the textbook's load
    while (high - low > 1e-4 * high) {
      double middle = (low + high) / 2;
      if (rateAt(middle, hashes) <= rate) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Averages the rate of one block over the Poisson distribution of its number of keys. */
  private static double rateAt(double load, int hashes) {
    double rate = 0;
    double logChance = -load;
    double most = load + 10 * Math.sqrt(load) + 30;
    for (int keys = 1; keys <= most; keys++) {
      logChance += Math.log(load / keys);
      rate += Math.exp(logChance + logRateOfBlock(keys, hashes));
    }
    return rate;
  }

  /**
   * The rate is the mean of fill^k, which exceeds (mean fill)^k. Without the term for the variance
   * a filter would miss low rates by a tenth or more.
   */
  private static double logRateOfBlock(int keys, int hashes) {
    double oneClear = Math.pow(1 - 1.0 / BLOCK_BITS, (double) keys * hashes);
    double twoClear = Math.pow(1 - 2.0 / BLOCK_BITS, (double) keys * hashes);
    double fill = 1 - oneClear;
    double variance = (oneClear - twoClear) / BLOCK_BITS + twoClear - oneClear * oneClear;
    return hashes * (Math.log(fill) + (hashes - 1) * variance / (2 * fill * fill));
  }
}
