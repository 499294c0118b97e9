package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.bloomgate.metrics.SimulatedRun;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole path, from the recorder through files to JSON, against distributions on paper. */
class PercentilesTest {
  @TempDir Path dir;

  /** Each is a quantile function and a mean, in milliseconds. */
  static Stream<Arguments> distributions() {
    return Stream.of(
        known("constant", p -> 12.3, 12.3),
        known("uniform", p -> 1 + 99 * p, 50.5),
        known("exponential", p -> -5 * Math.log(1 - p), 5),
        known("Pareto", p -> 2 / Math.pow(1 - p, 0.25), 8 / 3.0),
        known("under a microsecond", p -> 0.0002 + 0.0006 * p, 0.0005),
        known("minutes", p -> 600_000 * p, 300_000),
        known("two peaks", p -> p < 0.94 ? 0.001 : 12, 0.94 * 0.001 + 0.06 * 12));
  }

  private static Arguments known(String name, DoubleUnaryOperator quantile, double mean) {
    return Arguments.argumentSet(name, quantile, mean);
  }

  @ParameterizedTest
  @MethodSource("distributions")
  void areWithinOnePercentAcrossIntervalsAndInstances(DoubleUnaryOperator quantile, double mean) {
    // Ascending, so that no instance or interval resembles the whole, and averaging them fails.
    AtomicLong rank = new AtomicLong();
    for (int instance = 0; instance < 2; instance++) {
      try (SimulatedRun run = new SimulatedRun(dir, instance)) {
        run.roundTrip =
            random ->
                Math.round(1e6 * quantile.applyAsDouble((rank.getAndIncrement() + 0.5) / 44_000));
        run.mode("off").run(10, 2000); // 20,000 lookups and 2,000 writes
      }
    }
    Call report = Call.json("report", dir);
    assertThat(report.number("guards/0/before/samples")).isEqualTo(40_000);
    for (int percent : new int[] {50, 90, 95, 99}) {
      assertThat(report.number("guards/0/before/p" + percent + "Ms"))
          .as("p" + percent)
          .isCloseTo(quantile.applyAsDouble(percent / 100.0), withinPercentage(1));
    }
    assertThat(report.number("guards/0/before/meanMs")).isCloseTo(mean, withinPercentage(1));
  }

  @Test
  void theConfidenceIntervalCoversTheTrueDropAndIsNotVast() {
    double trueDrop = -Math.log(0.05) * (10 - 4);
    int covered = 0;
    double width = 0;
    for (int trial = 0; trial < 100; trial++) {
      Path trialDir = dir.resolve("trial" + trial);
      try (SimulatedRun run = new SimulatedRun(trialDir, trial)) {
        run.newKeys = 0;
        run.roundTrip = random -> (long) (10e6 * random.nextExponential());
        run.mode("off").run(1, 1000);
        run.roundTrip = random -> (long) (4e6 * random.nextExponential());
        run.mode("on").run(1, 1000);
      }
      Call report = Call.json("report", trialDir);
      double low = report.number("guards/0/p95Drop/lowMs");
      double high = report.number("guards/0/p95Drop/highMs");
      covered += low <= trueDrop && trueDrop <= high ? 1 : 0;
      width += (high - low) / 100;
    }
    assertThat(covered).isGreaterThanOrEqualTo(92);
    // For large samples: 2 * 1.96 * sqrt(0.95 / 0.05 / 1000) * hypot(10, 4).
    assertThat(width).isCloseTo(5.82, withinPercentage(20));
  }
}
