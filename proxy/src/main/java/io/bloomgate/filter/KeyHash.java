package io.bloomgate.filter;

/**
 * Turns values into keys: 64-bit hashes that are never 0, the same in every JVM, and computed
 * without allocating. They are not cryptographic; a crafted collision buys one false positive.
 */
public final class KeyHash {
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;
  // The multipliers of the SplitMix64 finalizer.
  private static final long MIX_1 = 0xBF58476D1CE4E5B9L;
  private static final long MIX_2 = 0x94D049BB133111EBL;

  // Text is read eight chars at a time, one to each byte of a long.
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long TOP_BITS = 0x8080808080808080L;
  private static final long PADDING = '0' * EACH_BYTE;

  /** Stands for chars that do not fit a byte. Eight times U+00FF merely takes the same detour. */
  private static final long WIDE = -1;

  private KeyHash() {}

  /** Returns the key of exactly these chars. */
  public static long of(String text) {
    return finish(digest(text));
  }

  /** Returns the key of a number. */
  public static long of(long value) {
    return finish(value + GOLDEN);
  }

  /** Returns the key of a 128-bit value, such as a UUID. */
  public static long of(long high, long low) {
    return finish(mix(high + MIX_1) + low);
  }

  /** Returns the key of the text with A to Z in lower case. Every other char stays distinct. */
  public static long caseless(String text) {
    int length = text.length();
    long state = length * GOLDEN;
    for (int i = 0; i < length; i += 8) {
      int from = Math.min(i, length - 8);
      long word = word(text, from);
      state = absorb(state, word == WIDE ? wideWord(text, from, true) : toLowerCase(word));
    }
    return finish(state);
  }

  /**
   * Returns {@link #caseless} of a non-empty text of visible ASCII without a question mark, and 0
   * for any other. Such text needs no further folding under any collation.
   */
  public static long caselessIfPlain(String text) {
    int length = text.length();
    long state = length * GOLDEN;
    long plain = TOP_BITS;
    for (int i = 0; i < length; i += 8) {
      long word = word(text, Math.min(i, length - 8));
      plain &= between(word, '!', '~') & atLeast(word ^ ('?' * EACH_BYTE), 1);
      state = absorb(state, toLowerCase(word));
    }
    return length > 0 && plain == TOP_BITS ? finish(state) : 0;
  }

  /** Returns a hash that tells texts apart but must pass through {@link #mix} before use. */
  static long digest(String text) {
    int length = text.length();
    long state = length * GOLDEN;
    for (int i = 0; i < length; i += 8) {
      // The last word overlaps the one before it, which saves a loop over the remainder.
      int from = Math.min(i, length - 8);
      long word = word(text, from);
      state = absorb(state, word == WIDE ? wideWord(text, from, false) : word);
    }
    return state;
  }

  /** A bijection in which every bit of the result depends on every bit of the argument. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * MIX_1;
    mixed = (mixed ^ (mixed >>> 27)) * MIX_2;
    return mixed ^ (mixed >>> 31);
  }

  private static long finish(long state) {
    long key = mix(state);
    return key == 0 ? GOLDEN : key;
  }

  /**
   * A product carries a difference only upward, so with one multiplication a change in the top char
   * of a word could be undone by the next word, and similar keys would collide. Hence two.
   */
  private static long absorb(long state, long word) {
    return Long.rotateLeft(state + word * MIX_1, 32) * MIX_2;
  }

  /** Packs the eight chars at {@code from}, which is negative for a text shorter than that. */
  private static long word(String text, int from) {
    if (from < 0) {
      return paddedWord(text);
    }
    long even =
        text.charAt(from)
            | (long) text.charAt(from + 2) << 16
            | (long) text.charAt(from + 4) << 32
            | (long) text.charAt(from + 6) << 48;
    long odd =
        text.charAt(from + 1)
            | (long) text.charAt(from + 3) << 16
            | (long) text.charAt(from + 5) << 32
            | (long) text.charAt(from + 7) << 48;
    return ((even | odd) & 0xFF00FF00FF00FF00L) == 0 ? even | odd << 8 : WIDE;
  }

  private static long paddedWord(String text) {
    long word = PADDING;
    int seen = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      seen |= c;
      word = word << 8 | c;
    }
    return seen <= 0xFF ? word : WIDE;
  }

  private static long wideWord(String text, int from, boolean caseless) {
    long word = GOLDEN;
    for (int i = Math.max(from, 0); i < from + 8; i++) {
      int c = text.charAt(i);
      word = absorb(word, caseless && c >= 'A' && c <= 'Z' ? c | 0x20 : c);
    }
    return word;
  }

  private static long toLowerCase(long word) {
    return word | between(word, 'A', 'Z') >>> 2;
  }

  /** Sets the top bit of each byte that lies in a range of ASCII, and no other bit. */
  private static long between(long word, int first, int last) {
    return atLeast(word, first) & ~atLeast(word, last + 1) & ~word & TOP_BITS;
  }

  /** Sets the top bit of each byte whose lower seven bits reach the bound; the rest is noise. */
  private static long atLeast(long word, int bound) {
    return (word | TOP_BITS) - bound * EACH_BYTE;
  }
}
