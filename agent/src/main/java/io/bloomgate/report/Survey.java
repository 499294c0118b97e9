package io.bloomgate.report;

import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.report.Interval.Timing;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A first look at a recording, which finds its guards and the best evidence on each. One directory
 * often holds a run without guards, then one in shadow, then one in compare mode.
 */
final class Survey {
  private final Set<Shape> lookups = new HashSet<>();
  private final Map<String, Evidence> guards = new TreeMap<>();

  /** The starts and ends of all intervals. */
  final LongSummaryStatistics times = new LongSummaryStatistics();

  private Survey() {}

  static Survey of(Recording recording) throws RecordingException {
    Survey survey = new Survey();
    recording.forEach(survey::add);
    return survey;
  }

  private void add(Interval interval) {
    span(times, interval);
    interval.gauges.forEach(gauges -> evidence(gauges.guard));
    interval.stays.forEach(stay -> evidence(stay.guard));
    for (Timing timing : interval.timings) {
      if (timing.shape.isLookup()) {
        lookups.add(timing.shape);
        if (!timing.shape.guard.isEmpty()) {
          evidence(timing.shape.guard);
        }
      }
    }
    guards.values().forEach(evidence -> evidence.add(interval));
  }

  Set<String> guards() {
    return guards.keySet();
  }

  Evidence evidence(String guard) {
    return guards.computeIfAbsent(guard, Evidence::new);
  }

  boolean hasGuardedLookups() {
    return guards.values().stream().anyMatch(evidence -> evidence.guarded);
  }

  /**
   * Returns this recording's shapes that a guard covers in {@code guarded}, whether or not it
   * covered them here. Databases must match too, unless none does: a test server's port changes.
   */
  Set<Shape> shapesOf(String guard, Survey guarded) {
    Set<Shape> own = new HashSet<>();
    Set<Shape> sameDatabase = new HashSet<>();
    Set<Shape> anyDatabase = new HashSet<>();
    for (Shape shape : lookups) {
      if (shape.guard.equals(guard)) {
        own.add(shape);
      }
      for (Shape model : guarded.lookups) {
        if (model.guard.equals(guard)
            && model.sql.equals(shape.sql)
            && (shape.guard.isEmpty() || !guarded.guards.containsKey(shape.guard))) {
          (model.database.equals(shape.database) ? sameDatabase : anyDatabase).add(shape);
        }
      }
    }
    boolean oneRecording = lookups.equals(guarded.lookups);
    own.addAll(sameDatabase.isEmpty() && !oneRecording ? anyDatabase : sameDatabase);
    return own;
  }

  private static void span(LongSummaryStatistics times, Interval interval) {
    times.accept(interval.start);
    times.accept(interval.end);
  }

  /** What the recording holds on one guard. */
  final class Evidence {
    private final String guard;
    private final LongSummaryStatistics compared = new LongSummaryStatistics();
    private final LongSummaryStatistics shadowed = new LongSummaryStatistics();
    private boolean guarded;
    private boolean answered;
    private boolean comparedGuarded;
    private boolean steadyShadow;

    private Evidence(String guard) {
      this.guard = guard;
    }

    private void add(Interval interval) {
      if (!has(interval, timing -> true)) {
        return;
      }
      guarded |= has(interval, timing -> timing.lane == Lane.GUARDED);
      answered |= has(interval, timing -> timing.outcome == Outcome.ANSWERED);
      if (interval.hasMode(guard, "compare")) {
        span(compared, interval);
        comparedGuarded |= has(interval, timing -> timing.lane == Lane.GUARDED);
      }
      if (isShadow(interval)) {
        span(shadowed, interval);
        steadyShadow |= !interval.mixed;
      }
    }

    Basis basis() {
      if (shadowed.getCount() > 0 && !answered) {
        return Basis.SHADOW;
      }
      return comparedGuarded ? Basis.COMPARE : Basis.PERIODS;
    }

    /** Whether the interval belongs to the {@link #basis}. */
    boolean counts(Interval interval) {
      switch (basis()) {
        case COMPARE:
          return interval.hasMode(guard, "compare");
        case SHADOW:
          // Lookups from before the switch to shadow would be mistaken for ones that the filter
          // passed.
          return isShadow(interval) && !(interval.mixed && steadyShadow);
        default:
          return true;
      }
    }

    LongSummaryStatistics times() {
      return basis() == Basis.COMPARE ? compared : basis() == Basis.SHADOW ? shadowed : times;
    }

    private boolean isShadow(Interval interval) {
      return interval.hasMode(guard, "shadow")
          || interval.hasState(guard, "SHADOW")
          || has(interval, timing -> timing.lane == Lane.SHADOW_ABSENT);
    }

    private boolean has(Interval interval, Predicate<Timing> test) {
      return interval.timings.stream()
          .anyMatch(t -> t.shape.isLookup() && t.shape.guard.equals(guard) && test.test(t));
    }
  }
}
