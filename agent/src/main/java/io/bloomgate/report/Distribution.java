package io.bloomgate.report;

import org.HdrHistogram.Histogram;

/** Merged latencies, in nanoseconds. Every figure is within 0.4% of the recorded value. */
final class Distribution {
  /** Standard deviations on either side of a 95% confidence interval. */
  private static final double Z = 1.96;

  private final Histogram histogram = new Histogram(2);

  void add(Histogram latencies) {
    histogram.add(latencies);
  }

  long count() {
    return histogram.getTotalCount();
  }

  double mean() {
    return histogram.getMean();
  }

  double percentile(double percent) {
    return (double) histogram.medianEquivalentValue(histogram.getValueAtPercentile(percent));
  }

  double lowerBound(double percent) {
    long value = histogram.getValueAtPercentile(percent - margin(percent));
    return (double) histogram.lowestEquivalentValue(value);
  }

  double upperBound(double percent) {
    return (double) histogram.getValueAtPercentile(percent + margin(percent));
  }

  /**
   * In percentage points. The number of samples below the true percentile is binomial whatever the
   * distribution, so ranks give bounds that hold even at the cliff between answered and passed
   * lookups. The half sample corrects for ranks being whole numbers.
   */
  private double margin(double percent) {
    double samples = (double) count();
    return Z * Math.sqrt(percent * (100 - percent) / samples) + 50 / samples;
  }
}
