package io.bloomgate.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFilterTest {
  private final MemoryBudget plenty = new MemoryBudget(Long.MAX_VALUE);

  static Stream<Arguments> shapes() {
    var shapes = Stream.<Arguments>builder();
    for (int first : new int[] {1, 7, 100, 3000}) {
      for (double rate : new double[] {0.3, 0.01, 0.001}) {
        shapes.add(Arguments.of(first, rate, false)).add(Arguments.of(first, rate, true));
      }
    }
    return shapes.build();
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void growsAHundredfoldWithinTwiceTheRate(int first, double rate, boolean counting) {
    KeyFilter filter = KeyFilter.create(first, rate, counting, plenty, 1);
    keys(0, first).forEach(filter::add);
    assertThat(filter.layers()).isOne();

    keys(first, 50L * first).forEach(filter::add);
    filter.addAll(keys(50L * first, 100L * first).toArray(), 50 * first);

    assertHolds(filter, 0, 100L * first);
    keys(0, 200L * first)
        .filter(key -> key % 10 == 0)
        .forEach(
            key ->
                assertThat(filter.mightContainAny(new long[] {key, ~key}))
                    .isEqualTo(filter.mightContain(key) || filter.mightContain(~key)));
    assertThat(measuredRate(filter)).isLessThan(2 * rate);
    assertThat(filter.layers()).isLessThanOrEqualTo(7);
    assertThat(filter.isStarved()).isFalse();
    assertThat(plenty.used()).isEqualTo(filter.sizeInBytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {12_000, 20_000, 300_000})
  void estimatesItsRate(int keys) {
    KeyFilter filter = KeyFilter.create(20_000, 0.05, false, plenty, 1);
    assertThat(filter.estimatedFalsePositiveRate()).isZero();

    filter.addAll(keys(0, keys + 5).toArray(), keys);

    assertThat(filter.keys()).isEqualTo(keys);
    assertThat(filter.estimatedFalsePositiveRate())
        .isCloseTo(measuredRate(filter), withinPercentage(10));
  }

  @Test
  void repeatedKeysDoNotGrowAPlainFilter() {
    KeyFilter filter = KeyFilter.create(1000, 0.01, false, plenty, 1);
    keys(0, 5000).forEach(filter::add);
    long keys = filter.keys();
    double rate = filter.estimatedFalsePositiveRate();

    for (int round = 0; round < 20; round++) {
      keys(0, 5000).forEach(filter::add);
    }

    assertThat(filter.keys()).isEqualTo(keys);
    assertThat(filter.estimatedFalsePositiveRate()).isEqualTo(rate);
    assertThat(filter.remove(KeyHash.of(1))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"1, 0.01", "100, 0.01", "3000, 0.01", "10000, 0.01", "100, 0.1", "10000, 0.001"})
  void countingFilterSettlesWhileItsKeysTurnOver(int first, double rate) {
    int live = 10_000;
    KeyFilter filter = KeyFilter.create(first, rate, true, plenty, 1);
    keys(0, live).forEach(filter::add);
    long settled = 0;

    for (int turn = 0; turn < 40; turn++) {
      for (long oldest = (long) turn * live; oldest < (turn + 1L) * live; oldest++) {
        filter.add(KeyHash.of(oldest + live));
        filter.remove(KeyHash.of(oldest));
      }
      assertHolds(filter, (turn + 1L) * live, (turn + 2L) * live);
      if (turn == 9) {
        assertThat(measuredRate(filter)).isLessThan(2 * rate);
        settled = filter.sizeInBytes();
      }
    }

    assertThat(measuredRate(filter)).isLessThan(2 * rate);
    assertThat(filter.sizeInBytes()).isEqualTo(settled);
  }

  @Test
  void countsRepeatsAndForgetsThemUntilACounterSaturates() {
    long key = KeyHash.of("repeated");
    for (int copies = 1; copies <= 40; copies++) {
      KeyFilter filter = KeyFilter.create(100, 0.01, true, plenty, 1);
      for (int i = 0; i < copies; i++) {
        filter.add(key);
      }
      for (int i = 0; i < copies; i++) {
        assertThat(filter.remove(key)).isTrue();
      }

      assertThat(filter.mightContain(key))
          .as("%d copies", copies)
          .isEqualTo(copies >= 8)
          .isEqualTo(copies >= KeyFilter.ADDS_TO_KEEP);
      assertThat(filter.keys()).isZero();
    }
  }

  /** The high rate makes layers claim each other's keys, and the repeats saturate counters. */
  @Test
  void noOrderOfAddsAndRemovalsLosesAKey() {
    var random = new SplittableRandom(1);
    for (int round = 0; round < 20; round++) {
      KeyFilter filter = KeyFilter.create(200, 0.3, true, plenty, round);
      int[] copies = new int[6000];
      for (int step = 0; step < 40_000; step++) {
        int row = random.nextInt(copies.length);
        if (copies[row] > 0 && random.nextBoolean()) {
          filter.remove(KeyHash.of(row));
          copies[row]--;
        } else {
          filter.add(KeyHash.of(row));
          copies[row]++;
        }
      }

      assertThat(filter.layers()).isGreaterThan(1);
      assertThat(IntStream.range(0, copies.length).filter(row -> copies[row] > 0))
          .allMatch(row -> filter.mightContain(KeyHash.of(row)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void overfillsWhenTheBudgetIsSpent(boolean counting) {
    var budget = new MemoryBudget(KeyFilter.bytesFor(1000, 0.01, counting));
    KeyFilter filter = KeyFilter.create(1000, 0.01, counting, budget, 1);
    assertThat(filter.isStarved()).isFalse();

    keys(0, 100_000).forEach(filter::add);

    assertHolds(filter, 0, 100_000);
    assertThat(filter.isStarved()).isTrue();
    assertThat(filter.sizeInBytes()).isEqualTo(budget.limit());
    assertThat(filter.estimatedFalsePositiveRate()).isBetween(0.99, 1.0);
  }

  @Test
  void growsAgainOnceAnotherFilterIsReleased() {
    var budget = new MemoryBudget(KeyFilter.bytesFor(12_000, 0.01, false));
    KeyFilter old = KeyFilter.create(10_000, 0.01, false, budget, 1);
    KeyFilter filter = KeyFilter.create(1000, 0.01, false, budget, 1);
    keys(0, 1500).forEach(filter::add);
    assertThat(filter.layers()).isOne();

    old.release();
    old.release();
    keys(1500, 2000).forEach(filter::add);
    keys(0, 50_000).forEach(old::add);

    assertThat(filter.layers()).isEqualTo(2);
    assertThat(budget.used()).isEqualTo(filter.sizeInBytes());
    assertHolds(old, 0, 50_000);
  }

  @Test
  void degradesBeforeItGivesUp() {
    long wanted = KeyFilter.bytesFor(100_000, 0.01, false);
    KeyFilter half = KeyFilter.create(100_000, 0.01, false, new MemoryBudget(wanted / 2), 1);
    keys(0, 100_000).forEach(half::add);

    assertThat(half.isStarved()).isTrue();
    assertThat(measuredRate(half)).isBetween(0.05, 0.15);
    assertThat(KeyFilter.create(100_000, 0.01, false, new MemoryBudget(wanted / 10))).isNull();
  }

  @Test
  void takesNoMoreThanTheHeapHasWhateverTheBudget() {
    long heap = Runtime.getRuntime().maxMemory();

    assertThat(plenty.reserve(heap - heap / 16)).isFalse();
    assertThat(KeyFilter.create(4 * heap, 0.01, false, plenty)).isNull();
    assertThat(KeyFilter.create(Long.MAX_VALUE, 0.01, true, plenty)).isNull();
    assertThat(plenty.used()).isZero();
  }

  private static LongStream keys(long from, long to) {
    return LongStream.range(from, to).map(KeyHash::of);
  }

  private static void assertHolds(KeyFilter filter, long from, long to) {
    assertThat(keys(from, to).filter(key -> !filter.mightContain(key)).count()).as("lost").isZero();
  }

  private static double measuredRate(KeyFilter filter) {
    return keys(-200_000, 0).filter(filter::mightContain).count() / 200_000.0;
  }
}
