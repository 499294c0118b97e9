package io.bloomgate.report;

import io.bloomgate.metrics.WriteEffect;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** The writes that would matter to a guard on one key. */
final class Writes {
  /** A guess at a rebuild: a login and a look at the catalog, then a million rows a second. */
  private static final double NANOS_TO_START = 10e6;

  private static final double NANOS_PER_ROW = 1e3;

  /** Rebuilds may take a tenth of the time, so each keeps the next waiting this much longer. */
  private static final int PACE = 10;

  private final Map<WriteEffect, Long> counts = new EnumMap<>(WriteEffect.class);
  private final Map<String, Long> rescanning = new HashMap<>();

  void add(String sql, long count, WriteEffect effect) {
    counts.merge(effect, count, Long::sum);
    if (effect == WriteEffect.RESCAN && count > 0) {
      rescanning.merge(sql, count, Long::sum);
    }
  }

  long count() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  long count(WriteEffect effect) {
    return counts.getOrDefault(effect, 0L);
  }

  /** Empty if none would cause a rescan. */
  String commonestRescan() {
    return Candidate.commonest(rescanning);
  }

  /**
   * Whether rescans would cost the database more than the guard saves, or keep the guard from
   * answering half of the time. A single one, such as a migration, shows no habit.
   */
  boolean outweigh(long savedNanos, long rows, double seconds) {
    long rescans = count(WriteEffect.RESCAN);
    double nanos = rescans * (NANOS_TO_START + NANOS_PER_ROW * Math.max(0, rows));
    return rescans > 1 && (nanos > savedNanos || PACE * nanos > seconds * 1e9 / 2);
  }
}
