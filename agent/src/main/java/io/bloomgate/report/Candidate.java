package io.bloomgate.report;

import io.bloomgate.check.CountedTraffic;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.report.Interval.Timing;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The lookups by one key of one database, and the writes that a guard on it would meet. */
final class Candidate {
  static final long UNKNOWN = -1;

  final String database;

  /** {@code table.column} or {@code table(a, b)}, as a statement spells the names. */
  final String column;

  /** The guard that already covers it, or empty. */
  String guard = "";

  /** Why a guard on it would not arm, or empty. */
  String refusal = "";

  /** For how long its statements were counted. */
  double seconds;

  /** False if more lookups may have found nothing than a server's statistics show. */
  boolean exact = true;

  final Writes writes = new Writes();
  long lookups;
  long rows = UNKNOWN;
  long emptyNanos;
  private long empty;
  private long found;
  private final Map<String, Long> statements = new HashMap<>();
  private final Set<String> spellings = new HashSet<>();

  Candidate(String database, String column) {
    this.database = database;
    this.column = column;
    spellings.add(column);
  }

  Candidate(String database, CountedTraffic.Lookup counted) {
    this(database, counted.proposal.key);
    refusal = counted.proposal.refusal;
    rows = counted.proposal.rows;
    lookups = counted.calls;
    exact = counted.exact;
    empty = counted.empty;
    found = counted.judged - counted.empty;
    emptyNanos = Math.round((double) counted.nanos * empty / lookups);
    statements.put(counted.sql, lookups);
  }

  /** Returns what two spellings of a key have in common. */
  static String fold(String column) {
    String plain = column.replaceAll("[\"`\\[\\]]", "").toLowerCase(Locale.ROOT);
    int list = plain.indexOf('(') + 1;
    if (list == 0 || !plain.endsWith(")")) {
      return plain;
    }
    String[] names = plain.substring(list, plain.length() - 1).split(", ", -1);
    Arrays.sort(names);
    return plain.substring(0, list) + String.join(", ", names) + ")";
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

  /** Counts a write once, under whichever of its spellings this key is named. */
  void weigh(String sql, long count, Map<String, WriteEffect> effects) {
    spellings.stream()
        .filter(effects::containsKey)
        .findAny()
        .map(effects::get)
        .ifPresent(effect -> writes.add(sql, count, effect));
  }

  /** Takes in the other's lookups, and returns this. */
  Candidate absorb(Candidate other) {
    exact &= other.exact;
    spellings.addAll(other.spellings);
    refusal = refusal.isEmpty() ? other.refusal : refusal;
    guard = guard.isEmpty() ? other.guard : guard;
    lookups += other.lookups;
    rows = Math.max(rows, other.rows);
    emptyNanos += other.emptyNanos;
    empty += other.empty;
    found += other.found;
    other.statements.forEach((sql, count) -> statements.merge(sql, count, Long::sum));
    return this;
  }

  /** Lookups whose result the application read, so that it is known whether they found a row. */
  long judged() {
    return empty + found;
  }

  double emptyShare() {
    return empty / (double) Math.max(1, judged());
  }

  String commonestStatement() {
    return commonest(statements);
  }

  static String commonest(Map<String, Long> statements) {
    return statements.entrySet().stream()
        .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse("");
  }
}
