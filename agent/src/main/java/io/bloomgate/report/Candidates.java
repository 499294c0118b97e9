package io.bloomgate.report;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import io.bloomgate.report.Interval.Timing;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers a recording's lookups by column, however each statement spells it. */
final class Candidates {
  private final Map<List<String>, Candidate> byColumn = new LinkedHashMap<>();
  private final Map<Shape, Candidate> byShape = new HashMap<>();
  private final Map<Candidate, Long> rowsTime = new HashMap<>();

  private Candidates() {}

  /** Returns them by the database time spent finding nothing, most first. */
  static List<Candidate> ranked(Recording recording) throws RecordingException {
    Candidates candidates = new Candidates();
    recording.forEach(candidates::add);
    candidates.mergeBareNames();
    return candidates.byColumn.values().stream()
        .filter(candidate -> candidate.lookups > 0)
        .sorted(
            comparingLong((Candidate candidate) -> -candidate.emptyNanos)
                .thenComparing(candidate -> candidate.column))
        .collect(toList());
  }

  private void add(Interval interval) {
    for (Timing timing : interval.timings) {
      if (timing.shape.isLookup()) {
        byShape.computeIfAbsent(timing.shape, s -> candidate(s.database, s.column)).add(timing);
      }
    }
    interval.rows.forEach(
        (key, rows) -> {
          Candidate candidate = candidate(key.get(0), key.get(1));
          if (rows >= 0 && interval.end >= rowsTime.getOrDefault(candidate, Long.MIN_VALUE)) {
            candidate.rows = rows;
            rowsTime.put(candidate, interval.end);
          }
        });
  }

  private Candidate candidate(String database, String column) {
    return byColumn.computeIfAbsent(
        Arrays.asList(database, Candidate.fold(column)), key -> new Candidate(database, column));
  }

  /** Takes users.email for public.users.email, unless another schema has one too. */
  private void mergeBareNames() {
    for (List<String> bare : byColumn.keySet().stream().collect(toList())) {
      List<Candidate> qualified =
          byColumn.values().stream()
              .filter(c -> c.database.equals(bare.get(0)))
              .filter(c -> Candidate.fold(c.column).endsWith("." + bare.get(1)))
              .collect(toList());
      Candidate merged = qualified.size() == 1 ? byColumn.remove(bare) : null;
      if (merged != null) {
        qualified.get(0).absorb(merged);
      }
    }
  }
}
