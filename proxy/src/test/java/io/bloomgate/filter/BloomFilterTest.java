package io.bloomgate.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BloomFilterTest {
  @ParameterizedTest
  @EnumSource
  void keepsItsRateOnSimilarKeys(KeyFamily family) {
    assertThat(measuredRate(family, 50_000, 0.01, 400_000)).isBetween(0.008, 0.01);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0.01, 100000",
    "40, 0.01, 100000",
    "1000, 0.01, 200000",
    "50000, 0.99, 100000",
    "50000, 0.5, 100000",
    "50000, 0.1, 100000",
    "50000, 0.001, 2000000",
    "50000, 0.0001, 8000000"
  })
  void keepsAnyRateAtAnySize(int keys, double rate, int probes) {
    assertThat(measuredRate(KeyFamily.DIGITS, keys, rate, probes)).isLessThanOrEqualTo(rate);
  }

  /** Any bit beyond the first 2^31 that was out of reach would raise the rate or throw. */
  @Test
  void spreadsKeysEvenlyOverMoreThanTwoBillionBits() {
    Sizing sizing = Sizing.of(250_000_000, 0.01);
    var blocks = new Blocks(sizing);
    int[] tenths = new int[10];
    for (long key = 0; key < 100_000; key++) {
      long hash = Blocks.hash(KeyHash.of(key), 1);
      assertThat(blocks.contains(hash)).isFalse();
      blocks.set(hash);
      assertThat(blocks.contains(hash)).isTrue();
      tenths[(int) (10L * blocks.block(hash) / sizing.blocks())]++;
    }

    assertThat(sizing.bits()).isGreaterThan(1L << 31);
    assertThat(Arrays.stream(tenths)).allMatch(count -> count > 9500 && count < 10_500);
  }

  @Test
  void lookupsAllocateNothing() {
    var filter = BloomFilter.create(1000, 0.01);
    var guarded = KeyFilter.create(1000, 0.01, false, new MemoryBudget(1 << 20));
    String[] keys = Arrays.stream(KeyFamily.values()).map(f -> f.key(7)).toArray(String[]::new);
    filter.add(keys[0]);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int found = 0;

    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < 10_000 * keys.length; i++) {
      String key = keys[i % keys.length];
      found += filter.mightContain(key) ? 1 : 0;
      found += guarded.mightContain(KeyHash.caselessIfPlain(key) ^ KeyHash.caseless(key)) ? 1 : 0;
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    assertThat(found).isEqualTo(10_000);
    assertThat(allocated).isLessThan(10_000);
  }

  @Test
  void refusesImpossibleSizes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomFilter.create(-1, 0.01))
        .withMessageContaining("negative");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomFilter.create(Long.MAX_VALUE, 0.01))
        .withMessageContaining("16 GiB");
  }

  private static double measuredRate(KeyFamily family, int keys, double rate, int probes) {
    var filter = new BloomFilter(Sizing.of(keys, rate), 1);
    IntStream.range(0, keys).mapToObj(family::key).forEach(filter::add);
    assertThat(IntStream.range(0, keys).mapToObj(family::key).allMatch(filter::mightContain))
        .as("every key is found")
        .isTrue();
    var absent = IntStream.range(keys, keys + probes).mapToObj(family::key);
    return (double) absent.filter(filter::mightContain).count() / probes;
  }
}
