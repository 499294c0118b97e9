package io.bloomgate.filter;

/**
 * The bits of one Bloom filter. Any number of threads may read without a lock, beside one writer
 * for each block. Every method takes a well-mixed hash.
 */
final class Blocks {

  /*
   * A textbook filter scatters a key's k bits over the whole array, so a lookup in a large one
   * waits for up to k cache misses. Here the top of the hash picks one block of 512 bits, a cache
   * line, and all k bits lie in it (Putze, Sanders and Singler's blocked filter). Each bit's place
   * is nine bits of a product of the hash; a product yields six places, and is then stirred for the
   * next six. The bits are read and combined without a branch: half of them are set, so a branch
   * would often be mispredicted, and only after the line had arrived.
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

  static final int BITS = 512;

  private static final int WORDS = BITS / Long.SIZE;
  private static final int PADDING = 6;
  private static final int PLACE_BITS = 9;
  private static final int PLACES_PER_DRAW = 6;
  private static final long STIR = 0xD1342543DE82EF95L;

  static final int MAX_BLOCKS = Integer.MAX_VALUE / WORDS - 2;

  private final long[] words;
  private final int blocks;
  private final int hashes;

  Blocks(Sizing sizing) {
    blocks = Math.toIntExact(sizing.blocks());
    hashes = sizing.hashes();
    words = new long[PADDING + blocks * WORDS];
  }

  boolean contains(long hash) {
    int start = start(hash);
    long found = 1;
    long draw = hash;
    for (int left = hashes; left > 0; left -= PLACES_PER_DRAW) {
      draw = nextDraw(draw);
      for (int i = 0; i < PLACES_PER_DRAW && i < left; i++) {
        int place = place(draw, i);
        found &= words[start + (place >>> 6)] >>> place;
      }
    }
    return found != 0;
  }

  /** Sets the key's bits, and returns how many of them were clear. */
  int set(long hash) {
    int start = start(hash);
    int changed = 0;
    long draw = hash;
    for (int left = hashes; left > 0; left -= PLACES_PER_DRAW) {
      draw = nextDraw(draw);
      for (int i = 0; i < PLACES_PER_DRAW && i < left; i++) {
        int place = place(draw, i);
        long word = words[start + (place >>> 6)];
        changed += (int) (~word >>> place) & 1;
        words[start + (place >>> 6)] = word | 1L << place;
      }
    }
    return changed;
  }

  /** Applies a change to each of the key's bits, and returns how many of them flipped. */
  int change(long hash, Change change) {
    int start = start(hash);
    int flipped = 0;
    long draw = hash;
    for (int left = hashes; left > 0; left -= PLACES_PER_DRAW) {
      draw = nextDraw(draw);
      for (int i = 0; i < PLACES_PER_DRAW && i < left; i++) {
        int place = place(draw, i);
        int word = start + (place >>> 6);
        if (change.flips(word, place & 63, (words[word] >>> place & 1) != 0)) {
          words[word] ^= 1L << place;
          flipped++;
        }
      }
    }
    return flipped;
  }

  /** Reads a word of the key's block, to bring its line into the cache. */
  long touch(long hash) {
    return words[start(hash)];
  }

  /** Scales the top 35 bits of the hash: the most whose product with a block count fits a long. */
  int block(long hash) {
    return (int) (((hash >>> 29) * blocks) >>> 35);
  }

  int wordCount() {
    return words.length;
  }

  private int start(long hash) {
    return PADDING + block(hash) * WORDS;
  }

  private static long nextDraw(long draw) {
    return (draw ^ draw >>> 32) * STIR;
  }

  private static int place(long draw, int index) {
    return (int) (draw >>> (Long.SIZE - PLACE_BITS * (index + 1))) & (BITS - 1);
  }

  /** Decides the fate of one bit. */
  interface Change {
    boolean flips(int word, int bit, boolean isSet);
  }
}
