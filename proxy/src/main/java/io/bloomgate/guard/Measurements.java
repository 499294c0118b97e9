package io.bloomgate.guard;

import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.dialect.Catalog;
import io.bloomgate.dialect.Column;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Refusal;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.metrics.GuardSample;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Match;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Feeds the recording, if {@code record.dir} asks for one, with what happens on one database. */
final class Measurements {
  private static final int MAX_COLUMNS = 500;

  private final Engine engine;
  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private final Map<String, Match> unsized = new ConcurrentHashMap<>();
  private volatile @Nullable Recorder recorder;

  Measurements(Engine engine) {
    this.engine = engine;
  }

  void start(Settings settings) {
    Path directory = settings.recordDir();
    if (directory != null && recorder == null) {
      recorder = engine.engines.recorder(directory);
      engine.schema().guards.forEach(this::watch);
    }
  }

  void stop() {
    recorder = null;
    seen.clear();
  }

  void watch(Guard guard) {
    Recorder open = recorder;
    if (open != null) {
      open.watch(engine.label(guard), guard.settings.name(), () -> sample(guard));
      stateChanged(guard, guard.status());
    }
  }

  private static GuardSample sample(Guard guard) {
    Generation current = guard.current();
    KeySet keys = current == null ? null : current.keys;
    return new GuardSample(
        guard.subject.toString(),
        guard.mode().name().toLowerCase(Locale.ROOT),
        keys == null ? 0 : keys.keys(),
        keys == null ? 0 : keys.sizeInBytes(),
        guard.settings.falsePositiveRate(),
        keys == null ? 0 : keys.estimatedFalsePositiveRate(),
        guard.counts.mismatches.getCount());
  }

  void stateChanged(Guard guard, Status status) {
    Recorder open = recorder;
    if (open != null) {
      open.stateChanged(
          engine.label(guard), guard.settings.name(), status.state.name(), status.reason);
    }
  }

  /** Where the latencies of a lookup or a write go, or null if nothing is recorded. */
  @Nullable Series seriesOf(Shape shape, Route route) {
    Recorder open = recorder;
    if (open == null) {
      return null;
    }
    Series series = route.series;
    if (series == null) {
      Lookup lookup = shape.plan.lookup;
      Guard guard = null;
      Match match = null;
      if (route.lookups.length > 0) {
        guard = route.lookups[0].guard;
        match = route.lookups[0].match;
      } else if (lookup != null) {
        match = Subject.keyOf(shape.plan);
      } else if (!route.keyWrites.isEmpty()) {
        guard = route.keyWrites.get(0).guard;
      }
      String column = match == null ? null : match.table + "." + match.column;
      if (match != null && guard == null && seen.size() < MAX_COLUMNS && seen.add(column)) {
        unsized.put(column, match);
      }
      series =
          open.series(
              guard == null ? engine.label() : engine.label(guard),
              shape.masked,
              column,
              guard == null ? null : guard.settings.name());
      route.series = series;
    }
    return series;
  }

  Lane laneOfWrites() {
    for (Guard guard : engine.schema().guards) {
      if (guard.mode() != Mode.OFF) {
        return Lane.GUARDED;
      }
    }
    return Lane.BYPASSED;
  }

  /** Finds the size of each table that was looked up, which advice needs. */
  void tend() {
    List<Login> logins = engine.logins.all();
    if (unsized.isEmpty() || logins.isEmpty() || logins.get(0).facts().dialect == null) {
      return;
    }
    try {
      engine.withConnection(logins.get(0), (own, dialect) -> size(logins.get(0), own, dialect));
    } catch (SQLException e) {
      // Advice says when a size is unknown.
      unsized.clear();
    }
  }

  private boolean size(Login login, Connection own, Dialect dialect) throws SQLException {
    Catalog catalog = dialect.inspect(own, Collections.emptySet(), true);
    SessionState state = login.facts().state;
    for (String name : new ArrayList<>(unsized.keySet())) {
      Match match = unsized.remove(name);
      Recorder open = recorder;
      if (match == null || state == null || open == null) {
        continue;
      }
      String schema = match.table.schema == null ? null : match.table.schema.text;
      try {
        Column column =
            dialect.column(
                own, catalog, state.path, schema, match.table.simple.text, match.column.text);
        if (column != null) {
          open.rowsEstimated(engine.label(), name, dialect.estimateRows(own, column));
        }
      } catch (Refusal e) {
        // It could not be guarded whatever its size, as the check command explains.
      }
    }
    return true;
  }
}
