package io.bloomgate.report;

import io.bloomgate.metrics.Outcome;
import io.bloomgate.report.Interval.Timing;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The recorded lookups on one column of one database. */
final class Candidate {
  static final long UNKNOWN = -1;

  final String database;

  /** As a statement spells it. */
  final String column;

  /** The guard that already covers it, or empty. */
  String guard = "";

  long lookups;
  long rows = UNKNOWN;
  long emptyNanos;
  private long empty;
  private long found;
  private final Map<String, Long> statements = new HashMap<>();

  Candidate(String database, String column) {
    this.database = database;
    this.column = column;
  }

  /** Returns what two spellings of a column have in common. */
  static String fold(String column) {
    return column.replaceAll("[\"`\\[\\]]", "").toLowerCase(Locale.ROOT);
  }

  void add(Timing timing) {
    long count = timing.sample.count;
    lookups += count;
    statements.merge(timing.shape.sql, count, Long::sum);
    if (!timing.shape.guard.isEmpty()) {
      guard = timing.shape.guard;
    }
    if (timing.outcome == Outcome.FOUND) {
      found += count;
    } else if (timing.outcome != Outcome.PASSED) {
      empty += count;
      emptyNanos += timing.outcome == Outcome.ANSWERED ? 0 : timing.sample.nanos;
    }
  }

  void absorb(Candidate other) {
    guard = guard.isEmpty() ? other.guard : guard;
    lookups += other.lookups;
    rows = Math.max(rows, other.rows);
    emptyNanos += other.emptyNanos;
    empty += other.empty;
    found += other.found;
    other.statements.forEach((sql, count) -> statements.merge(sql, count, Long::sum));
  }

  /** Lookups whose result the application read, so that it is known whether they found a row. */
  long judged() {
    return empty + found;
  }

  double emptyShare() {
    return empty / (double) Math.max(1, judged());
  }

  String commonestStatement() {
    return statements.entrySet().stream()
        .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse("");
  }
}
