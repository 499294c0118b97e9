package io.bloomgate.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SizingTest {
  @Test
  void aHundredMillionKeysAtOnePercent() {
    Sizing sizing = Sizing.of(100_000_000, 0.01);

    assertThat(sizing.textbookBits()).isEqualTo(958_505_838);
    assertThat(sizing.textbookBytes()).isEqualTo(119_813_230);
    assertThat(sizing.textbookHashes()).isEqualTo(7);
    assertThat(sizing.hashes()).isEqualTo(6);
    assertThat(sizing.bytes()).isBetween(sizing.textbookBytes(), 120L << 20);
    assertThat(sizing.countingBytes()).isEqualTo(4 * sizing.bytes());
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.999999, 0.5, 0.03, 0.01, 1e-4, 1e-9, 1e-12})
  void expectsNoMoreThanTheRateAndWastesLittle(double rate) {
    assertThat(Sizing.of(10_000_000, rate).expectedFalsePositiveRate()).isBetween(0.9 * rate, rate);
    assertThat(Sizing.of(1, rate).expectedFalsePositiveRate()).isLessThan(rate);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.MIN_VALUE, 0.01, 1 - 1e-16})
  void extremesNeitherOverflowNorHang(double rate) {
    for (long keys : new long[] {0, 1, 1_000_000_000_000L, Long.MAX_VALUE}) {
      Sizing sizing = Sizing.of(keys, rate);

      assertThat(sizing.countingBytes()).isPositive();
      assertThat(sizing.textbookBytes()).isPositive();
      assertThat(sizing.hashes()).isBetween(1, 64);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1, -0.1, 5, Double.NaN})
  void refusesWhatIsNoRate(double rate) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Sizing.of(10, rate))
        .withMessageContaining("above 0 and below 1");
  }
}
