package io.bloomgate.report;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.report.Interval.Gauges;
import io.bloomgate.report.Interval.Stay;
import io.bloomgate.report.Interval.Timing;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One guard's lookups without the filter and with it, and what became of the latter. */
final class Comparison {
  /** What a shadow run assumes for an answered lookup; {@link Basis#SHADOW} tells the reader. */
  private static final long ASSUMED_ANSWER_NANOS = 1000;

  final String guard;
  final Basis basis;
  final Side before;
  final Side after;

  // Of the lookups after. The rest reached the database for reasons other than the filter's.
  long saved;
  long found;
  long falsePositives;

  /** Over the whole recording, since one is too many whenever it happened. */
  long mismatches;

  /** The latest reading. */
  @Nullable Gauges gauges;

  long watchedNanos;

  private final Set<Shape> shapesBefore;
  private final Predicate<Interval> counts;
  private final Map<List<String>, Long> unarmed = new LinkedHashMap<>();
  private final Map<String, Long> statements = new HashMap<>();
  private String column = "";
  private long gaugesTime = Long.MIN_VALUE;
  private double expectedFalsePositives;

  /** Prepares to compare within one recording. */
  Comparison(String guard, Survey survey) {
    Survey.Evidence evidence = survey.evidence(guard);
    this.guard = guard;
    basis = evidence.basis();
    before = new Side(evidence.times());
    after = new Side(evidence.times());
    shapesBefore = survey.shapesOf(guard, survey);
    counts = evidence::counts;
  }

  /** Prepares to compare two recordings. */
  Comparison(String guard, Survey without, Survey with) {
    this.guard = guard;
    basis = Basis.TWO_RECORDINGS;
    before = new Side(without.times);
    after = new Side(with.times);
    shapesBefore = without.shapesOf(guard, with);
    counts = interval -> true;
  }

  /** A shadow run's two lanes together are all of its lookups, each timed at the database. */
  void addBefore(Interval interval) {
    if (!counts.test(interval)) {
      return;
    }
    for (Timing timing : interval.timings) {
      if (shapesBefore.contains(timing.shape)
          && (basis == Basis.SHADOW || timing.lane != Lane.GUARDED)) {
        before.add(interval, timing.sample.decode());
      }
    }
  }

  void addAfter(Interval interval) {
    double expectedRate = readGauges(interval);
    if (!counts.test(interval)) {
      return;
    }
    long absentEarlier = absent();
    for (Timing timing : interval.timings) {
      if (timing.shape.isLookup()
          && timing.shape.guard.equals(guard)
          && (basis == Basis.SHADOW || timing.lane == Lane.GUARDED)) {
        addLookups(interval, timing);
      }
    }
    expectedFalsePositives += expectedRate * (double) (absent() - absentEarlier);
    boolean inBefore = interval.hasMode(guard, "off") || interval.hasMode(guard, "shadow");
    if (basis != Basis.PERIODS || !inBefore) {
      interval.stays.stream().filter(s -> s.guard.equals(guard)).forEach(s -> addStay(interval, s));
    }
  }

  /** Returns the false-positive rate that the filters' fill predicts. */
  private double readGauges(Interval interval) {
    double rates = 0;
    int filters = 0;
    for (Gauges reading : interval.gauges) {
      if (reading.guard.equals(guard)) {
        mismatches += reading.mismatches;
        rates += reading.estimatedRate;
        filters++;
        // A guard that is rebuilding or shutting down has no filter to describe.
        boolean described = gauges != null && gauges.sizeInBytes > 0;
        if (!described || (reading.sizeInBytes > 0 && interval.end >= gaugesTime)) {
          gauges = reading;
          gaugesTime = interval.end;
        }
      }
    }
    return rates > 0 ? rates / filters : gauges == null ? 0 : gauges.estimatedRate;
  }

  private void addLookups(Interval interval, Timing timing) {
    long count = timing.sample.count;
    column = timing.shape.column;
    statements.merge(timing.shape.sql, count, Long::sum);
    saved += timing.isSaved() ? count : 0;
    found += timing.outcome == Outcome.FOUND ? count : 0;
    falsePositives += timing.outcome == Outcome.FALSE_POSITIVE ? count : 0;
    if (timing.isSaved() && timing.lane == Lane.SHADOW_ABSENT) {
      Histogram assumed = new Histogram(2);
      assumed.recordValueWithCount(ASSUMED_ANSWER_NANOS, count);
      after.add(interval, assumed);
    } else {
      after.add(interval, timing.sample.decode());
    }
  }

  private void addStay(Interval interval, Stay stay) {
    boolean armed =
        stay.state.equals("ARMED") || (basis == Basis.SHADOW && stay.state.equals("SHADOW"));
    watchedNanos += stay.nanos;
    after.addState(interval, stay.nanos, armed);
    if (!armed) {
      unarmed.merge(Arrays.asList(stay.state, stay.reason), stay.nanos, Long::sum);
    }
  }

  String column() {
    return gauges == null || gauges.column.isEmpty() ? column : gauges.column;
  }

  boolean hasBothSides() {
    return before.latencies.count() > 0 && lookups() > 0;
  }

  long lookups() {
    return after.latencies.count();
  }

  /** Returns a count as a share of the lookups after. */
  double share(long count) {
    return lookups() == 0 ? 0 : count / (double) lookups();
  }

  long otherwiseAsked() {
    return lookups() - saved - found - falsePositives;
  }

  /**
   * Lookups of a missing key for which the filter was asked: the base of its false-positive rate.
   */
  long absent() {
    return saved + falsePositives;
  }

  double measuredRate() {
    return falsePositives / (double) Math.max(1, absent());
  }

  double expectedRate() {
    return expectedFalsePositives / (double) Math.max(1, absent());
  }

  @Nullable Drop drop() {
    return Drop.between(before.latencies, after.latencies);
  }

  /** Longest first, summed over processes. */
  List<Stay> unarmed() {
    return unarmed.entrySet().stream()
        .map(e -> new Stay(guard, e.getKey().get(0), e.getKey().get(1), e.getValue()))
        .sorted(comparingLong(stay -> -stay.nanos))
        .collect(toList());
  }

  long unarmedNanos() {
    return unarmed.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The guarded statements and their counts, most frequent first. */
  List<Map.Entry<String, Long>> statements() {
    return statements.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .collect(toList());
  }
}
