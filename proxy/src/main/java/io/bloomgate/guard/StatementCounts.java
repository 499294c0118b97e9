package io.bloomgate.guard;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts statements by their text and a cause. When it is full, the rarest makes room. */
public final class StatementCounts {
  private static final int KEPT = 128;
  private static final int SHOWN = 10;

  private final Map<List<String>, LongAdder> counts = new ConcurrentHashMap<>();
  private final LongAdder total = new LongAdder();

  /** Counts one execution of a statement, whose text must hold no literal. */
  public void add(String maskedSql, String cause) {
    total.increment();
    List<String> key = Arrays.asList(maskedSql, cause);
    LongAdder count = counts.get(key);
    (count != null ? count : enter(key)).increment();
  }

  private synchronized LongAdder enter(List<String> key) {
    if (counts.size() >= KEPT) {
      counts.entrySet().stream()
          .min(comparingLong(entry -> entry.getValue().sum()))
          .ifPresent(rarest -> counts.remove(rarest.getKey()));
    }
    return counts.computeIfAbsent(key, absent -> new LongAdder());
  }

  long total() {
    return total.sum();
  }

  /** The most frequent first, in the JDK's own types, which any JMX client can read. */
  List<Map<String, Object>> top() {
    Map<List<String>, Long> now = new LinkedHashMap<>();
    counts.forEach((key, count) -> now.put(key, count.sum()));
    return now.entrySet().stream()
        .sorted(comparingLong(entry -> -entry.getValue()))
        .limit(SHOWN)
        .map(entry -> row(entry.getKey(), entry.getValue()))
        .collect(toList());
  }

  private static Map<String, Object> row(List<String> key, long count) {
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("sql", key.get(0));
    row.put("cause", key.get(1));
    row.put("count", count);
    return row;
  }
}
