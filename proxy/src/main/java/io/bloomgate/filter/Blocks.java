package io.bloomgate.filter;

/**
 * The bits of one Bloom filter. Any number of threads may read without a lock, beside one writer
 * for each block.
 */
final class Blocks {

  /*
   * A textbook filter scatters a key's k bits over the whole array, so a lookup in a large one
   * waits for up to k cache misses. Here the top of the hash picks one block of 512 bits, a cache
   * line, and all k bits lie in it (Putze, Sanders and Singler's blocked filter). The hash is then
   * multiplied k times over, and the top nine bits of each product place one bit. Half of all bits
   * are set, so a branch on each would be a coin toss for the processor. A lookup instead tests
   * three at once, which turns away nine in ten absent keys, and then all the others at once.
   *
   * The blocks lie in one long[], which bounds a filter at 16 GiB. Java does not tell an array's
   * address, but G1, ZGC and Shenandoah start a large array at a region boundary, and its header
   * takes 16 bytes. Six unused longs therefore put every block on a line of its own. Under another
   * collector a block may straddle two neighbouring lines, which costs time and nothing else.
   *
   * The price of blocks is that some get more keys than others. With L keys to a block on average,
   * the false-positive rate is the sum over j of Poisson(j; L) * E[fill(j)^k], where fill(j) is the
   * share of a block's bits that j keys set. Sizing solves this for L and k, with a margin. At 1%
   * that gives k = 6 and 10.0 bits a key against the textbook's 9.6, and the gap widens as the rate
   * falls. To this adds n / 2^64, the chance of sharing a whole hash with one of n keys.
   *
   * Reads are plain, since Java 8 has no cheap ordered access to an array's elements. That loses no
   * key: a write changes one bit and stores the other 63 as they were, so every value that a racing
   * reader can see, even a torn one, has the bits of all keys that were added before its read.
   */

  private static final int WORDS = Sizing.BLOCK_BITS / Long.SIZE;
  private static final int PADDING = 6;

  /** One of Steele and Vigna's multipliers, whose successive products fall evenly. */
  private static final long STEP = 0xD1342543DE82EF95L;

  static final int MAX_BLOCKS = Integer.MAX_VALUE / WORDS - 2;

  private final long[] words;
  private final int blocks;
  private final int hashes;

  Blocks(Sizing sizing) {
    blocks = Math.toIntExact(sizing.blocks());
    hashes = sizing.hashes();
    words = new long[PADDING + blocks * WORDS];
  }

  /** Returns the hash that the other methods take. Each seed errs on different keys. */
  static long hash(long key, long seed) {
    long seeded = key ^ seed;
    return (seeded ^ seeded >>> 32) * STEP;
  }

  boolean contains(long hash) {
    int start = start(hash);
    long draw = hash;
    int left = hashes;
    if (left >= 3) {
      long first = draw * STEP;
      long second = first * STEP;
      draw = second * STEP;
      if ((probe(start, first) & probe(start, second) & probe(start, draw) & 1) == 0) {
        return false;
      }
      left -= 3;
    }
    long found = 1;
    for (; left > 0; left--) {
      draw *= STEP;
      found &= probe(start, draw);
    }
    return found != 0;
  }

  /** Returns the first of the key's bits. */
  long firstBit(long hash) {
    return probe(start(hash), hash * STEP) & 1;
  }

  /** Sets the key's bits, and returns how many of them were clear. */
  int set(long hash) {
    int start = start(hash);
    long draw = hash;
    int flipped = 0;
    for (int i = 0; i < hashes; i++) {
      draw *= STEP;
      int word = start + word(draw);
      flipped += (int) (~words[word] >>> bit(draw)) & 1;
      words[word] |= 1L << bit(draw);
    }
    return flipped;
  }

  /** Applies a change to each of the key's bits, and returns how many of them flipped. */
  int change(long hash, Change change) {
    int start = start(hash);
    long draw = hash;
    int flipped = 0;
    for (int i = 0; i < hashes; i++) {
      draw *= STEP;
      int word = start + word(draw);
      long mask = 1L << bit(draw);
      long flip = change.flips(word, mask, words[word] & mask);
      words[word] ^= flip;
      flipped += Long.bitCount(flip);
    }
    return flipped;
  }

  long wordAt(int index) {
    return words[index];
  }

  /** Scales the top 35 bits of the hash: the most whose product with a block count fits a long. */
  int block(long hash) {
    return (int) (((hash >>> 29) * blocks) >>> 35);
  }

  int wordCount() {
    return words.length;
  }

  /** Returns the index of the first word of the key's block. */
  int start(long hash) {
    return PADDING + block(hash) * WORDS;
  }

  /** Returns a word whose lowest bit is the one drawn. */
  private long probe(int start, long draw) {
    return words[start + word(draw)] >>> bit(draw);
  }

  private static int word(long draw) {
    return (int) (draw >>> 61);
  }

  /** Only the lowest six bits of the result count, as in any shift of a long. */
  private static int bit(long draw) {
    return (int) (draw >>> 55);
  }

  /** Decides the fate of one bit. */
  interface Change {
    /** Returns the mask to flip the bit and 0 to keep it; {@code bit} is the masked word. */
    long flips(int word, long mask, long bit);
  }
}
