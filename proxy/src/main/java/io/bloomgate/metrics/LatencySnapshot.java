package io.bloomgate.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Snapshot;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import org.HdrHistogram.Histogram;

/** Dropwizard's view of a histogram of nanoseconds. */
final class LatencySnapshot extends Snapshot {
  private static final int MOST_VALUES = 1024;

  private final Histogram histogram;

  LatencySnapshot(Histogram histogram) {
    this.histogram = histogram;
  }

  @Override
  public double getValue(double quantile) {
    return (double) at(quantile);
  }

  /** Returns evenly spaced quantiles, since the latencies themselves may number billions. */
  @Override
  public long[] getValues() {
    long[] values = new long[Math.min(size(), MOST_VALUES)];
    for (int i = 0; i < values.length; i++) {
      values[i] = at((i + 0.5) / values.length);
    }
    return values;
  }

  @Override
  public int size() {
    return (int) Math.min(histogram.getTotalCount(), Integer.MAX_VALUE);
  }

  @Override
  public long getMax() {
    return at(1);
  }

  @Override
  public long getMin() {
    return at(0);
  }

  // HdrHistogram shares one iterator between these two.
  @Override
  public synchronized double getMean() {
    return histogram.getMean();
  }

  @Override
  public synchronized double getStdDev() {
    return histogram.getStdDeviation();
  }

  @Override
  public void dump(OutputStream output) {
    try (PrintWriter out = new PrintWriter(new OutputStreamWriter(output, UTF_8))) {
      for (long value : getValues()) {
        out.println(value);
      }
    }
  }

  private long at(double quantile) {
    return histogram.medianEquivalentValue(histogram.getValueAtPercentile(100 * quantile));
  }
}
