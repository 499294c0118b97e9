package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.filter.BloomFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizeCommandTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {"100M 1%", "100,000,000 0.01", "1e8 1e-2"})
  void givesTheTextbookFigures(String keys, String rate) {
    assertThat(Call.of("size", "--keys", keys, "--false-positive-rate", rate).prose())
        .contains("textbook 114 MiB 958,505,838 9.59 7");
  }

  @Test
  void asBuiltIsWhatAFilterTakes() {
    Call size = Call.json("size", "--keys", "1M", "--false-positive-rate", "0.1%");
    long built = BloomFilter.create(1_000_000, 0.001).sizeInBytes();
    assertThat(size.at("asBuilt/bytes").getAsLong()).isEqualTo(built);
    assertThat(size.at("counting/bytes").getAsLong()).isEqualTo(4 * built);
    assertThat(size.at("hashSet/bytes").getAsLong()).isEqualTo(96_000_000 + (4L << 21));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-5", "1.500", "1,500M", "many", "1e30", ""})
  void refusesKeysWithNoReadingOrTwo(String keys) {
    Call.of("size", "--keys", keys).assertRefused("--keys");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1", "5", "100%", "NaN"})
  void refusesAnImpossibleRate(String rate) {
    Call.of("size", "--keys", "1M", "--false-positive-rate", rate).assertRefused("'" + rate + "'");
  }

  @Test
  void aWrongCallSaysWhatToDoAndEveryCommandHasHelp() {
    Call.of().assertRefused("advise", "report", "size");
    Call.of("reprot").assertRefused("Did you mean");
    Call.of("size").assertRefused("--keys", "size --help");
    Call.of("size", "--keys", "1", "--format", "xml").assertRefused("xml");
    for (String command : new String[] {"advise", "report", "size"}) {
      Call help = Call.of(command, "--help");
      assertThat(help.status()).isZero();
      assertThat(help.out()).contains("--format");
    }
  }
}
