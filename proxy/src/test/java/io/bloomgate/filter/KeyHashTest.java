package io.bloomgate.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyHashTest {
  @ParameterizedTest
  @EnumSource
  void similarKeysCollideNoMoreThanRandomOnes(KeyFamily family) {
    long[] keys = IntStream.range(0, 1 << 19).mapToLong(i -> KeyHash.of(family.key(i))).toArray();

    assertThat(repeats(Arrays.stream(keys))).isZero();
    // 2^19 random numbers of 30 bits have 128 repeats, give or take 11.
    assertThat(repeats(Arrays.stream(keys).map(key -> key >>> 34))).isBetween(80, 180);
    assertThat(repeats(Arrays.stream(keys).map(key -> key << 34))).isBetween(80, 180);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 16})
  void everyBitOfTheTextFlipsEveryBitOfTheKeyHalfTheTime(int bitsPerChar) {
    var random = new SplittableRandom(1);
    int trials = 1000;
    for (int length : new int[] {3, 8, 19}) {
      for (int bit = 0; bit < length * bitsPerChar; bit++) {
        int[] flips = new int[Long.SIZE];
        for (int trial = 0; trial < trials; trial++) {
          char[] text = new char[length];
          for (int i = 0; i < length; i++) {
            text[i] = (char) random.nextInt(1 << bitsPerChar);
          }
          long before = KeyHash.of(new String(text));
          text[bit / bitsPerChar] ^= (char) (1 << (bit % bitsPerChar));
          long change = before ^ KeyHash.of(new String(text));
          Arrays.setAll(flips, i -> flips[i] + (int) ((change >>> i) & 1));
        }
        assertThat(Arrays.stream(flips).map(n -> Math.abs(n - trials / 2)).max().orElseThrow())
            .as("bias of bit %d of %d chars", bit, length)
            .isLessThan(90);
      }
    }
  }

  @Test
  void lengthCountsEvenWhenTheCharsEqualThePadding() {
    var keys = LongStream.builder().add(KeyHash.of(""));
    for (char c : new char[] {0, '0', 0xFF, 0xFFFF}) {
      IntStream.range(1, 70).forEach(n -> keys.add(KeyHash.of(String.valueOf(c).repeat(n))));
    }
    assertThat(repeats(keys.build())).isZero();
  }

  /** A capital that was not folded would make a stored key read as absent. */
  @ParameterizedTest
  @ValueSource(strings = {"x", "Bob@X.io", "Az@[`{~!Example.COM", "\u00c4Rger \u0416 Example.COM"})
  void foldsExactlyTheAsciiLettersAndKnowsPlainTextAtEveryPosition(String base) {
    for (int position = 0; position < base.length(); position++) {
      for (int code = 0; code <= 0xFFFF; code += code < 0x300 ? 1 : 61) {
        char[] chars = base.toCharArray();
        chars[position] = (char) code;
        String text = new String(chars);
        boolean plain = text.chars().allMatch(c -> c >= '!' && c <= '~' && c != '?');
        long folded = KeyHash.of(lowerAscii(text));

        assertThat(KeyHash.caseless(text)).as(text).isEqualTo(folded);
        assertThat(KeyHash.caselessIfPlain(text)).as(text).isEqualTo(plain ? folded : 0);
        assertThat(KeyHash.caselessIfPlain(text.getBytes(StandardCharsets.UTF_8)))
            .as(text)
            .isEqualTo(plain ? folded : 0);
      }
    }
  }

  @Test
  void emptyTextHasAKeyButIsNotPlain() {
    assertThat(KeyHash.caseless("")).isEqualTo(KeyHash.of("")).isNotZero();
    assertThat(KeyHash.caselessIfPlain("")).isZero();
    assertThat(KeyHash.caselessIfPlain(new byte[0])).isZero();
  }

  @Test
  void numbersAndPairsAreDistinctAndNeverZero() {
    var numbers = LongStream.range(-100_000, 100_000).map(KeyHash::of);
    var pairs = LongStream.range(0, 250_000).map(i -> KeyHash.of(i / 500, i % 500));

    assertThat(repeats(LongStream.concat(numbers, pairs))).isZero();
    assertThat(KeyHash.of(-0x9E3779B97F4A7C15L)).as("the number that mixes to 0").isNotZero();
  }

  private static String lowerAscii(String text) {
    var lower = new StringBuilder();
    text.chars().forEach(c -> lower.append((char) (c >= 'A' && c <= 'Z' ? c + 32 : c)));
    return lower.toString();
  }

  private static int repeats(LongStream values) {
    long[] sorted = values.sorted().toArray();
    return (int) IntStream.range(1, sorted.length).filter(i -> sorted[i] == sorted[i - 1]).count();
  }
}
