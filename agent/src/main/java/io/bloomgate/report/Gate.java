package io.bloomgate.report;

import java.time.Duration;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleBiFunction;

/** A figure that every guard must reach for a build to pass. */
public final class Gate {
  private final String figure;
  private final double least;
  private final DoubleFunction<String> unit;
  private final ToDoubleBiFunction<Comparison, Verdict> measure;

  private Gate(
      String figure,
      double least,
      DoubleFunction<String> unit,
      ToDoubleBiFunction<Comparison, Verdict> measure) {
    this.figure = figure;
    this.least = least;
    this.unit = unit;
    this.measure = measure;
  }

  /** Demands that p95 fall by this much time. */
  public static Gate p95Drop(Duration least) {
    return new Gate(
        "the drop in p95",
        (double) least.toNanos(),
        Units::time,
        (c, verdict) -> verdict.drop == null ? Double.NaN : verdict.drop.nanos);
  }

  /** Demands that p95 fall by this share of what it was. */
  public static Gate p95Drop(double least) {
    return new Gate(
        "the drop in p95, as a share of p95 before,",
        least,
        Units::percent,
        (c, verdict) -> verdict.drop == null ? Double.NaN : verdict.drop.share);
  }

  /** Demands that this share of lookups be answered without a query. */
  public static Gate queriesSaved(double least) {
    return new Gate(
        "the share of queries saved",
        least,
        Units::percent,
        (c, verdict) -> c.lookups() == 0 ? Double.NaN : c.share(c.saved));
  }

  /** What could not be measured fails, or a run that recorded nothing would pass. */
  boolean passes(Comparison comparison, Verdict verdict) {
    return measure.applyAsDouble(comparison, verdict) >= least;
  }

  String describe(Comparison comparison, Verdict verdict) {
    double value = measure.applyAsDouble(comparison, verdict);
    return (passes(comparison, verdict) ? "Gate passed: " : "Gate FAILED: ")
        + figure
        + (Double.isNaN(value) ? " could not be measured" : " is " + unit.apply(value))
        + ", and must be at least "
        + unit.apply(least)
        + ".";
  }
}
