package io.bloomgate.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the {@link Model}. {@code -Dmodel.operations=1000000} makes it long, a quarter for each run
 * on a server, and {@code -Dmodel.seed} varies it.
 */
class ModelTest {
  private static final int OPERATIONS = Integer.getInteger("model.operations", 8000) / 4;
  private static final long SEED = Long.getLong("model.seed", 1);

  static Stream<Arguments> filters() {
    return Arrays.stream(Server.values())
        .flatMap(
            server ->
                Stream.of(
                    Arguments.of(server, ModelKey.EMAIL, "bloom"),
                    Arguments.of(server, ModelKey.EMAIL, "counting"),
                    Arguments.of(server, ModelKey.ID, "counting"),
                    Arguments.of(server, ModelKey.PAIR, "bloom")));
  }

  @ParameterizedTest
  @MethodSource("filters")
  void everyAnswerIsTheDatabasesOwn(Server server, ModelKey key, String filter) throws Exception {
    try (Rig rig = Rig.empty(server).set("guard.emails.filter", filter);
        Model model = new Model(rig, key, 31 * SEED + (key + filter).hashCode())) {
      model.run(OPERATIONS);
      System.out.printf(
          "%s %s %s seed %d: %d operations, %d refused by the server, %d lookups, %d absent,"
              + " %d answered, %d rebuilds, %d moves, %d silences, %d wrong%n",
          server,
          key,
          filter,
          SEED,
          OPERATIONS,
          model.errors,
          model.lookups,
          model.absent,
          model.answered,
          rig.count("Rebuilds"),
          rig.isH2() ? 0 : model.network.moves,
          rig.isH2() ? 0 : model.network.silences,
          model.wrong.size());

      assertThat(model.wrong.stream().limit(5)).isEmpty();
      assertThat(rig.count("Mismatches")).isZero();
      assertThat(rig.count("Answered")).isEqualTo(model.answered).isGreaterThan(model.absent / 8);
      assertThat(rig.count("Rebuilds")).isPositive();
      assertThat(model.errors).isLessThan(OPERATIONS / 10);
    }
  }
}
