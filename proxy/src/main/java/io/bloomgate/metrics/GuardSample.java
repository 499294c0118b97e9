package io.bloomgate.metrics;

/** A guard's gauges at one moment. */
public final class GuardSample {
  final String column;
  final String mode;
  final long keys;
  final long sizeInBytes;
  final double configuredRate;
  final double estimatedRate;
  final long mismatches;

  /** The rates are false-positive rates; {@code mismatches} counts since the process started. */
  public GuardSample(
      String column,
      String mode,
      long keys,
      long sizeInBytes,
      double configuredRate,
      double estimatedRate,
      long mismatches) {
    this.column = column;
    this.mode = mode;
    this.keys = keys;
    this.sizeInBytes = sizeInBytes;
    this.configuredRate = configuredRate;
    this.estimatedRate = estimatedRate;
    this.mismatches = mismatches;
  }
}
