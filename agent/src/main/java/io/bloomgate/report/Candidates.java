package io.bloomgate.report;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import io.bloomgate.check.CountedTraffic;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.report.Interval.Proposal;
import io.bloomgate.report.Interval.Timing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** Gathers lookups and writes by key, however each statement spells it. */
final class Candidates {
  private final Map<Shape, Candidate> lookups = new LinkedHashMap<>();
  private final Map<Shape, Long> writes = new HashMap<>();
  private final Map<String, String> guardedKeys = new HashMap<>();
  private final Latest<Shape, Proposal> proposals = new Latest<>();
  private final Latest<Shape, Map<String, WriteEffect>> effects = new Latest<>();
  private final Latest<List<String>, Long> rows = new Latest<>();
  private final LongSummaryStatistics times = new LongSummaryStatistics();
  private long recordedMillis;

  /** Of several files' lines on one subject, keeps the one that was written last. */
  private static final class Latest<K, V> {
    final Map<K, V> values = new HashMap<>();
    private final Map<K, Long> times = new HashMap<>();

    void put(K key, V value, long time) {
      if (time >= times.getOrDefault(key, Long.MIN_VALUE)) {
        values.put(key, value);
        times.put(key, time);
      }
    }
  }

  private Candidates() {}

  static List<Candidate> of(Recording recording) throws RecordingException {
    Candidates candidates = new Candidates();
    recording.forEach(candidates::add);
    return candidates.byKey();
  }

  static List<Candidate> of(CountedTraffic traffic) {
    List<Candidate> candidates =
        merged(
            traffic.lookups.stream()
                .map(lookup -> new Candidate(traffic.database, lookup))
                .collect(toList()));
    for (Candidate candidate : candidates) {
      candidate.seconds = (double) traffic.statistics.seconds;
      traffic.writes.forEach(write -> candidate.weigh(write.sql, write.calls, write.effects));
    }
    return candidates;
  }

  private void add(Interval interval) {
    times.accept(interval.start);
    times.accept(interval.end);
    recordedMillis += interval.end - interval.start;
    for (Timing timing : interval.timings) {
      if (timing.shape.isLookup()) {
        lookups.computeIfAbsent(timing.shape, s -> new Candidate(s.database, s.column)).add(timing);
      } else if (timing.outcome == Outcome.WRITE) {
        writes.merge(timing.shape, timing.sample.count, Long::sum);
      }
    }
    interval.gauges.forEach(gauges -> guardedKeys.put(gauges.guard, gauges.column));
    interval.proposals.forEach((shape, proposal) -> proposals.put(shape, proposal, interval.end));
    interval.effects.forEach((shape, byKey) -> effects.put(shape, byKey, interval.end));
    interval.rows.forEach(
        (key, count) -> rows.put(identity(key.get(0), key.get(1)), count, interval.end));
  }

  private List<Candidate> byKey() {
    List<Candidate> statements = new ArrayList<>();
    lookups.forEach(
        (shape, counted) -> {
          Proposal proposal = proposals.values.get(shape);
          String guarded = guardedKeys.getOrDefault(shape.guard, "");
          String key = guarded.endsWith(")") ? guarded : shape.column;
          Candidate candidate =
              new Candidate(shape.database, proposal == null ? key : proposal.key);
          candidate.absorb(counted);
          candidate.refusal = proposal == null ? "" : proposal.refusal;
          candidate.rows =
              rows.values.getOrDefault(
                  identity(shape.database, candidate.column), Candidate.UNKNOWN);
          statements.add(candidate);
        });
    List<Candidate> candidates = merged(statements);
    for (Candidate candidate : candidates) {
      // Instances overlap in time, and runs have gaps between them.
      candidate.seconds = Math.min(recordedMillis, times.getMax() - times.getMin()) / 1e3;
      effects.values.forEach(
          (write, byKey) -> {
            if (write.database.equals(candidate.database)) {
              candidate.weigh(write.sql, writes.getOrDefault(write, 0L), byKey);
            }
          });
    }
    return candidates;
  }

  private static List<String> identity(String database, String key) {
    return Arrays.asList(database, Candidate.fold(key));
  }

  /** Returns one candidate for each key, by the database time spent finding nothing, most first. */
  private static List<Candidate> merged(Collection<Candidate> statements) {
    Map<List<String>, Candidate> byKey = new LinkedHashMap<>();
    for (Candidate statement : statements) {
      byKey.merge(identity(statement.database, statement.column), statement, Candidate::absorb);
    }
    // Takes users.email for public.users.email, unless another schema has one too.
    for (List<String> bare : new ArrayList<>(byKey.keySet())) {
      List<Candidate> qualified =
          byKey.values().stream()
              .filter(c -> c.database.equals(bare.get(0)))
              .filter(c -> Candidate.fold(c.column).endsWith("." + bare.get(1)))
              .collect(toList());
      Candidate merged = qualified.size() == 1 ? byKey.remove(bare) : null;
      if (merged != null) {
        qualified.get(0).absorb(merged);
      }
    }
    return byKey.values().stream()
        .sorted(
            comparingLong((Candidate candidate) -> -candidate.emptyNanos)
                .thenComparing(candidate -> candidate.column))
        .collect(toList());
  }
}
