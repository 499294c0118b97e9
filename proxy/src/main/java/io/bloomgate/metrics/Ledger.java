package io.bloomgate.metrics;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a recorder has measured, in bounded memory. */
final class Ledger {
  /*
   * Each kind of series stops at a higher count than the one before, so that an application that
   * generates endless shapes can crowd out neither a guard's statements nor a column's totals.
   */
  private static final int UNGUARDED_LIMIT = 500;
  private static final int GUARDED_LIMIT = 700;
  private static final int OVERFLOW_LIMIT = 900;
  private static final int MOST_ENTRIES = 1000;

  private final Map<List<String>, Series> series = new ConcurrentHashMap<>();
  private final Map<List<String>, GuardWatch> guards = new ConcurrentHashMap<>();
  private final Map<List<String>, Rows> rows = new ConcurrentHashMap<>();
  private boolean closed;

  Series series(String database, String sql, @Nullable String column, @Nullable String guard) {
    int limit = guard == null ? UNGUARDED_LIMIT : GUARDED_LIMIT;
    Series found = findOrAdd(database, Series.cut(sql), column, guard, limit);
    if (found == null) {
      found = findOrAdd(database, Series.OTHER, column, guard, OVERFLOW_LIMIT);
    }
    return found != null ? found : add("", Series.OTHER, null, null);
  }

  private @Nullable Series findOrAdd(
      String database, String sql, @Nullable String column, @Nullable String guard, int limit) {
    Series found = series.get(Arrays.asList(database, sql, column, guard));
    return found != null || series.size() >= limit ? found : add(database, sql, column, guard);
  }

  private synchronized Series add(
      String database, String sql, @Nullable String column, @Nullable String guard) {
    List<String> key = Arrays.asList(database, sql, column, guard);
    Series found = series.get(key);
    if (found == null) {
      found = new Series(series.size(), database, sql, column, guard);
      if (closed) {
        found.close();
      }
      series.put(key, found);
    }
    return found;
  }

  /** Past the bound, returns a watch that is never written. */
  GuardWatch guard(String database, String guard) {
    List<String> key = Arrays.asList(database, guard);
    return guards.size() < MOST_ENTRIES || guards.containsKey(key)
        ? guards.computeIfAbsent(key, k -> new GuardWatch(database, guard))
        : new GuardWatch(database, guard);
  }

  void rows(String database, String column, long count) {
    List<String> key = Arrays.asList(database, column);
    if (rows.size() < MOST_ENTRIES || rows.containsKey(key)) {
      rows.put(key, new Rows(count));
    }
  }

  /** Reads every guard's gauges, and returns whether a mode was switched since the last time. */
  boolean sampleGuards() {
    boolean switched = false;
    for (GuardWatch guard : guards.values()) {
      switched |= guard.sample();
    }
    return switched;
  }

  void writeTo(Block block, long now) {
    guards.values().forEach(guard -> guard.writeTo(block, now));
    rows.forEach(
        (key, estimate) -> {
          if (!estimate.sealed) {
            block.line("rows", key.get(0), key.get(1), estimate.count);
            estimate.written = true;
          }
        });
    series.values().forEach(each -> each.writeTo(block));
  }

  /** Forgets what was last written, and nothing that was measured since. */
  void startInterval() {
    guards.values().forEach(GuardWatch::startInterval);
    rows.values().forEach(estimate -> estimate.sealed = estimate.written);
    series.values().forEach(Series::startInterval);
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    series.values().forEach(Series::close);
  }

  private static final class Rows {
    final long count;
    boolean written;
    boolean sealed;

    Rows(long count) {
      this.count = count;
    }
  }
}
