package io.bloomgate.metrics;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One guard's gauges and its time in each state. Totals are kept instead of events, because a guard
 * may be suspended and re-armed many times a second.
 */
final class GuardWatch {
  private static final int MOST_REASONS = 16;

  private final String database;
  private final String guard;
  private volatile @Nullable Supplier<GuardSample> source;

  // Guarded by this. A key is a state and its reason.
  private final Map<List<String>, Long> unwritten = new LinkedHashMap<>();
  private @Nullable List<String> state;
  private long since;

  // Touched only by whoever writes the file.
  private final Map<List<String>, Long> interval = new LinkedHashMap<>();
  private @Nullable GuardSample sample;

  GuardWatch(String database, String guard) {
    this.database = database;
    this.guard = guard;
  }

  void sampleFrom(Supplier<GuardSample> source) {
    this.source = source;
  }

  synchronized void enter(String state, String reason, long now) {
    accrue(now);
    this.state = Arrays.asList(state, reason);
  }

  /** Reads the gauges, and returns whether the mode differs from the last reading. */
  boolean sample() {
    Supplier<GuardSample> source = this.source;
    if (source == null) {
      return false;
    }
    GuardSample previous = sample;
    GuardSample next = source.get();
    sample = next;
    return previous != null && !previous.mode.equals(next.mode);
  }

  void writeTo(Block block, long now) {
    synchronized (this) {
      accrue(now);
      unwritten.forEach((key, nanos) -> add(interval, key, nanos));
      unwritten.clear();
    }
    if (sample != null) {
      block.line(
          "guard",
          database,
          guard,
          sample.column,
          sample.mode.toLowerCase(Locale.ROOT),
          sample.keys,
          sample.sizeInBytes,
          sample.configuredRate,
          sample.estimatedRate,
          sample.mismatches);
    }
    interval.forEach(
        (key, nanos) -> block.line("state", database, guard, key.get(0), nanos, key.get(1)));
  }

  void startInterval() {
    interval.clear();
  }

  private void accrue(long now) {
    if (state == null) {
      since = now;
    } else if (now - since > 0) {
      add(unwritten, state, now - since);
      since = now;
    }
  }

  private static void add(Map<List<String>, Long> totals, List<String> key, long nanos) {
    boolean room = totals.size() < MOST_REASONS || totals.containsKey(key);
    totals.merge(room ? key : Arrays.asList(key.get(0), "other reasons"), nanos, Long::sum);
  }
}
