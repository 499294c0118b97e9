package io.bloomgate.report;

import org.jspecify.annotations.Nullable;

/** How far p95 fell, in nanoseconds, with a 95% confidence interval. A rise is negative. */
final class Drop {
  /** With fewer on a side, the upper bound of p95 would lie beyond the slowest sample. */
  static final int LEAST_SAMPLES = 92;

  final double nanos;
  final double least;
  final double most;

  /** The drop as a share of p95 before. */
  final double share;

  private Drop(Distribution before, Distribution after) {
    double was = before.percentile(95);
    double is = after.percentile(95);
    nanos = was - is;
    share = nanos / Math.max(was, 1);
    // Combine the two sides' asymmetric intervals as the root of the sum of squares.
    least = nanos - Math.hypot(was - before.lowerBound(95), after.upperBound(95) - is);
    most = nanos + Math.hypot(before.upperBound(95) - was, is - after.lowerBound(95));
  }

  /** Returns null when a side has too few samples for an interval. */
  static @Nullable Drop between(Distribution before, Distribution after) {
    return Math.min(before.count(), after.count()) < LEAST_SAMPLES ? null : new Drop(before, after);
  }
}
