package io.bloomgate.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "100000000",
        "100M",
        "100m",
        " 100 M ",
        "100 million",
        "0.1B",
        "0,1bn",
        "1e8",
        "1E+8",
        "1.0e8",
        "+100M",
        "100,000,000",
        "100.000.000",
        "100_000_000",
        "100 000 000",
        "100\u202f000\u00a0000",
        "100'000'000",
        "10,00,00,000",
        "100,000,000.00",
        "100000000.0"
      })
  void aHundredMillion(String text) {
    assertThat(Quantities.count(text)).isEqualTo(100_000_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"0|0", "10,000|10000", "1.5k|1500", "9223372036854775807|9223372036854775807"})
  void otherCounts(String text, long count) {
    assertThat(Quantities.count(text)).isEqualTo(count);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.01", ".01", "0,01", "0.010", "1%", "1 %", "1,0%", "1.000%", "1e-2"})
  void onePercent(String text) {
    assertThat(Quantities.share(text)).isEqualTo(0.01);
  }

  @ParameterizedTest
  @ValueSource(strings = {"512m", "512MB", "512 MiB", "512Mi", "0.5g", "524288k", "536870912"})
  void halfAGibibyte(String text) {
    assertThat(Quantities.bytes(text)).isEqualTo(512L << 20);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1500ms", "1.5s", "1,5 S", "1.5 seconds", "0.025min", "PT1.5S", "15e5\u00b5s"})
  void aSecondAndAHalf(String text) {
    assertThat(Quantities.duration(text)).isEqualTo(Duration.ofMillis(1500));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          count    | 100.000     | could be 100000 or 100
          count    | 1,500M      | could be 1500 or 1.5
          count    | 1.234k      | could be 1234 or 1.2340
          count    | 1,00,0      | odd place
          count    | 1,000.000,0 | odd place
          count    | 10 20       | odd place
          count    | .           | odd place
          count    | 1.5         | not a whole number
          count    | -5          | negative
          count    | 1e19        | too large
          count    | 1e999999999 | not a count
          count    | 100MB       | unknown unit
          count    | ''          | not a count
          share    | 5           | no % sign
          share    | 101%        | above 100%
          share    | NaN         | not a share
          share    | 0.01f       | unknown unit
          bytes    | 512         | without a unit
          bytes    | 1.024GB     | ambiguous
          bytes    | 25%         | unknown unit
          duration | 250         | without a unit
          duration | 1,500s      | ambiguous
          duration | -PT1S       | negative
          duration | P1X         | not a duration
          duration | 999999d     | too large
          """)
  void refusesWithCauseAndRemedy(String kind, String text, String cause) {
    Map<String, Consumer<String>> readers =
        Map.of(
            "count", Quantities::count,
            "share", Quantities::share,
            "bytes", Quantities::bytes,
            "duration", Quantities::duration);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> readers.get(kind).accept(text))
        .withMessageContainingAll("'" + text + "'", cause, "such as");
  }
}
