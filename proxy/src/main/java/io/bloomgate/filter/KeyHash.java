package io.bloomgate.filter;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Turns values into keys: 64-bit hashes that are never 0, the same in every JVM, and computed
 * without allocating. They are not cryptographic; a crafted collision causes only one false
 * positive.
 */
public final class KeyHash {
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;
  // The multipliers of the SplitMix64 finalizer.
  private static final long MIX_1 = 0xBF58476D1CE4E5B9L;
  private static final long MIX_2 = 0x94D049BB133111EBL;

  // Text is read eight chars at a time, one to each byte of a long.
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long TOP_BITS = 0x8080808080808080L;
  private static final long HIGH_HALVES = 0xFF00FF00FF00FF00L;

  private KeyHash() {}

  /** Returns the key of exactly these chars. */
  public static long of(String text) {
    return finish(digest(text, false));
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
    return finish(digest(text, true));
  }

  /**
   * Returns {@link #caseless} of a non-empty text of visible ASCII without a question mark, and 0
   * for any other.
   */
  public static long caselessIfPlain(String text) {
    int length = text.length();
    long state = length * GOLDEN;
    long flaws = 0;
    for (int from = 0; from < length - 7; from += 8) {
      long odd = alternateChars(text, from + 1);
      long even = alternateChars(text, from);
      long word = even | odd << 8;
      flaws |= ((even | odd) & HIGH_HALVES) | (flaws(word) & TOP_BITS);
      state = absorb(state, word | capitals(word) >>> 2);
    }
    for (int i = length & -8; i < length; i++) {
      char c = text.charAt(i);
      if (!isPlain(c)) {
        return 0;
      }
      state = absorbChar(state, c, true);
    }
    return flaws == 0 && length > 0 ? finish(state) : 0;
  }

  /** As {@link #caselessIfPlain(String)}, for text in an encoding that has ASCII as its base. */
  public static long caselessIfPlain(byte[] text) {
    ByteBuffer words = ByteBuffer.wrap(text).order(ByteOrder.LITTLE_ENDIAN);
    long state = text.length * GOLDEN;
    long flaws = 0;
    for (int from = 0; from < text.length - 7; from += 8) {
      long word = words.getLong(from);
      flaws |= flaws(word) & TOP_BITS;
      state = absorb(state, word | capitals(word) >>> 2);
    }
    for (int i = text.length & -8; i < text.length; i++) {
      if (!isPlain(text[i])) {
        return 0;
      }
      state = absorbChar(state, (char) text[i], true);
    }
    return flaws == 0 && text.length > 0 ? finish(state) : 0;
  }

  private static boolean isPlain(int c) {
    return c >= '!' && c <= '~' && c != '?';
  }

  /** Returns a hash that tells texts apart, but whose bits are not evenly mixed yet. */
  static long digest(String text, boolean caseless) {
    int length = text.length();
    long state = length * GOLDEN;
    // Constant offsets save so many instructions that the misses of two lookups can overlap.
    if (length >= 8) {
      state = absorbEight(state, text, 0, caseless);
    }
    if (length >= 16) {
      state = absorbEight(state, text, 8, caseless);
    }
    if (length >= 24) {
      state = absorbEight(state, text, 16, caseless);
    }
    for (int from = 24; from < length - 7; from += 8) {
      state = absorbEight(state, text, from, caseless);
    }
    return absorbChars(state, text, length & -8, length, caseless);
  }

  private static long absorbEight(long state, String text, int from, boolean caseless) {
    long odd = alternateChars(text, from + 1);
    long even = alternateChars(text, from);
    if (((even | odd) & HIGH_HALVES) != 0) {
      return absorb(state, absorbChars(GOLDEN, text, from, from + 8, caseless));
    }
    long word = even | odd << 8;
    return absorb(state, caseless ? word | (capitals(word & ~TOP_BITS) & ~word) >>> 2 : word);
  }

  private static long absorbChars(long start, String text, int from, int to, boolean caseless) {
    long state = start;
    for (int i = from; i < to; i++) {
      state = absorbChar(state, text.charAt(i), caseless);
    }
    return state;
  }

  /** One multiplication is enough for a char, which enters at the bottom. */
  private static long absorbChar(long state, char c, boolean caseless) {
    return (state + (caseless && c >= 'A' && c <= 'Z' ? c | 0x20 : c)) * MIX_1;
  }

  /** A bijection in which every bit of the result depends on every bit of the argument. */
  private static long mix(long value) {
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

  /** Packs four chars, skipping every other one, so that two results interleave to one word. */
  private static long alternateChars(String text, int from) {
    return (long) text.charAt(from + 6) << 48
        | (long) text.charAt(from + 4) << 32
        | (long) text.charAt(from + 2) << 16
        | text.charAt(from);
  }

  /** Sets the top bit of each byte from A to Z, in a word of ASCII. Two bits lower is the case. */
  private static long capitals(long word) {
    return ((word + (0x80 - 'A') * EACH_BYTE) ^ (word + (0x7F - 'Z') * EACH_BYTE)) & TOP_BITS;
  }

  /** Sets the top bit of some byte if, and only if, there is one that is not plain. */
  private static long flaws(long word) {
    long belowVisible = word - '!' * EACH_BYTE;
    long aboveVisible = word | (word + EACH_BYTE);
    long questionMark = (word ^ ('?' * EACH_BYTE)) - EACH_BYTE;
    return belowVisible | aboveVisible | questionMark;
  }
}
