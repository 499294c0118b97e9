package io.bloomgate.report;

import io.bloomgate.report.Side.Slice;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The page's two pictures of a comparison. */
final class Charts {
  /** The percentile axis ends at three nines, each of which gets the same width. */
  private static final int NINES = 3;

  private static final int CURVE_POINTS = 300;
  private static final int MOST_TICKS = 5;

  /** Round lengths of time, in seconds. */
  private static final double[] TICK_STEPS = {
    0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800,
    21_600, 43_200, 86_400
  };

  private Charts() {}

  static String byPercentile(Comparison c) {
    Chart chart = new Chart();
    for (double percent : new double[] {50, 90, 95, 99, 99.9}) {
      double x = -Math.log10(1 - percent / 100) / NINES;
      chart.tick(x, "p" + Units.digits(percent), percent == 95 ? "p95" : "");
    }
    curve(chart.line("before"), c.before.latencies);
    curve(chart.line("after"), c.after.latencies);
    return chart.svg("Latency by percentile, before and after");
  }

  /** Stops where the samples run out, instead of drawing the slowest one as a flat tail. */
  private static void curve(Chart.Line line, Distribution latencies) {
    for (int i = 1; i <= CURVE_POINTS; i++) {
      double x = i / (double) CURVE_POINTS;
      double slower = Math.pow(10, -NINES * x);
      if (slower * (double) latencies.count() >= 0.999) {
        line.add(x, latencies.percentile(100 * (1 - slower)));
      }
    }
  }

  static String timeline(Comparison c) {
    double span = (double) Math.max(1, Math.max(endOf(c.before), endOf(c.after)));
    Chart chart = new Chart();
    for (Slice slice : c.after.slices()) {
      if (slice.unarmedShare() > 0) {
        chart.band(slice.start / span, slice.end / span, 0.15 + 0.85 * slice.unarmedShare());
      }
    }
    double step = tickMillis(span);
    for (int i = 0; i * step <= span; i++) {
      chart.tick(i * step / span, i == 0 ? "0" : Units.time(i * step * 1e6), "");
    }
    trace(chart, "before mean", c.before, span, Distribution::mean);
    trace(chart, "after mean", c.after, span, Distribution::mean);
    trace(chart, "before", c.before, span, latencies -> latencies.percentile(95));
    trace(chart, "after", c.after, span, latencies -> latencies.percentile(95));
    return chart.svg("p95 and mean latency over time, before and after");
  }

  private static void trace(
      Chart chart, String style, Side side, double span, ToDoubleFunction<Distribution> figure) {
    for (List<Slice> stretch : side.stretches()) {
      Chart.Line line = chart.line(style);
      Slice first = stretch.get(0);
      Slice last = stretch.get(stretch.size() - 1);
      line.add(first.start / span, figure.applyAsDouble(first.latencies));
      for (Slice slice : stretch) {
        line.add((slice.start + slice.end) / 2.0 / span, figure.applyAsDouble(slice.latencies));
      }
      line.add(last.end / span, figure.applyAsDouble(last.latencies));
    }
  }

  private static long endOf(Side side) {
    return side.slices().stream().mapToLong(slice -> slice.end).max().orElse(0);
  }

  private static double tickMillis(double spanMillis) {
    double least = spanMillis / MOST_TICKS / 1000;
    for (double step : TICK_STEPS) {
      if (step > least) {
        return 1000 * step;
      }
    }
    return 86_400_000 * Math.ceil(least / 86_400);
  }
}
