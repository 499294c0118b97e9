package io.bloomgate.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** The lookups on one side of a comparison: as a whole, and over time. */
final class Side {
  private static final int SLICES = 80;

  final Distribution latencies = new Distribution();
  final long origin;
  private final long sliceMillis;
  private final Map<Long, Slice> slices = new TreeMap<>();

  Side(LongSummaryStatistics times) {
    origin = times.getMin();
    sliceMillis = (times.getMax() - origin) / SLICES + 1;
  }

  void add(Interval interval, Histogram histogram) {
    latencies.add(histogram);
    sliceOf(interval).latencies.add(histogram);
  }

  /** Notes how long the guard was watched in the interval, and how much of that it was unarmed. */
  void addState(Interval interval, long nanos, boolean armed) {
    Slice slice = sliceOf(interval);
    slice.watchedNanos += (double) nanos;
    slice.unarmedNanos += armed ? 0 : (double) nanos;
  }

  /** In order of time. */
  Collection<Slice> slices() {
    return slices.values();
  }

  /** Returns the slices that hold lookups, split wherever nothing was recorded for a while. */
  List<List<Slice>> stretches() {
    List<List<Slice>> stretches = new ArrayList<>();
    long end = Long.MIN_VALUE;
    for (Slice slice : slices.values()) {
      if (slice.latencies.count() > 0) {
        if (slice.start - sliceMillis > end) {
          stretches.add(new ArrayList<>());
        }
        stretches.get(stretches.size() - 1).add(slice);
        end = Math.max(end, slice.end);
      }
    }
    return stretches;
  }

  private Slice sliceOf(Interval interval) {
    long start = interval.start - origin;
    long end = interval.end - origin;
    Slice slice = slices.computeIfAbsent((start + end) / 2 / sliceMillis, index -> new Slice());
    slice.start = Math.min(slice.start, start);
    slice.end = Math.max(slice.end, end);
    return slice;
  }

  /** Intervals whose middles are close together. Times are milliseconds since the origin. */
  static final class Slice {
    final Distribution latencies = new Distribution();
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    private double watchedNanos;
    private double unarmedNanos;

    double unarmedShare() {
      return watchedNanos == 0 ? 0 : unarmedNanos / watchedNanos;
    }
  }
}
