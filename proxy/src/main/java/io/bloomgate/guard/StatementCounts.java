package io.bloomgate.guard;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts statements by their text and a cause. When it is full, the rarest makes room. */
public final class StatementCounts {
  private static final int KEPT = 128;
  private static final int SHOWN = 10;

  private static final class Key {
    final String sql;
    final String cause;

    Key(String sql, String cause) {
      this.sql = sql;
      this.cause = cause;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key
          && sql.equals(((Key) other).sql)
          && cause.equals(((Key) other).cause);
    }

    @Override
    public int hashCode() {
      return sql.hashCode() ^ cause.hashCode();
    }
  }

  private final Map<Key, LongAdder> counts = new ConcurrentHashMap<>();

  /** Counts one execution of a statement, whose text must hold no literal. */
  public void add(String maskedSql, String cause) {
    Key key = new Key(maskedSql, cause);
    LongAdder count = counts.get(key);
    (count != null ? count : enter(key)).increment();
  }

  private synchronized LongAdder enter(Key key) {
    if (counts.size() >= KEPT) {
      counts.entrySet().stream()
          .min(comparingLong(entry -> entry.getValue().sum()))
          .ifPresent(rarest -> counts.remove(rarest.getKey()));
    }
    return counts.computeIfAbsent(key, absent -> new LongAdder());
  }

  /** The most frequent first, in the JDK's own types, which any JMX client can read. */
  List<Map<String, Object>> top() {
    Map<Key, Long> now = new LinkedHashMap<>();
    counts.forEach((key, count) -> now.put(key, count.sum()));
    return now.entrySet().stream()
        .sorted(comparingLong(entry -> -entry.getValue()))
        .limit(SHOWN)
        .map(entry -> row(entry.getKey(), entry.getValue()))
        .collect(toList());
  }

  private static Map<String, Object> row(Key key, long count) {
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("sql", key.sql);
    row.put("cause", key.cause);
    row.put("count", count);
    return row;
  }
}
