package io.bloomgate.database;

import static java.util.Objects.requireNonNull;

import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.Status;
import io.bloomgate.metrics.GuardSample;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.Route;
import io.bloomgate.route.SqlText;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Match;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Feeds the recording, if {@code record.dir} asks for one, with what happens on one database. */
public final class Measurements {
  private final String label;
  private final CurrentSchema schema;
  private final SharedResources shared;
  private final OwnConnections own;

  /** By search path: a pool that only reads must see the writes of the others. */
  private final Map<List<String>, UnguardedLookups> unguarded = new ConcurrentHashMap<>();

  /**
   * The guards that have an MBean. After a failover two have one name, and only one is recorded.
   */
  private final Set<Guard> shown = ConcurrentHashMap.newKeySet();

  private volatile @Nullable Recorder recorder;

  public Measurements(
      String label, CurrentSchema schema, OwnConnections own, SharedResources shared) {
    this.label = label;
    this.schema = schema;
    this.shared = shared;
    this.own = own;
  }

  public void start(Settings settings) {
    Path directory = settings.recordDir();
    if (directory != null && recorder == null) {
      recorder = shared.recorder(directory);
      shown.forEach(this::watch);
    }
  }

  public void stop() {
    recorder = null;
    unguarded.clear();
  }

  public void unwatch(Guard guard) {
    shown.remove(guard);
  }

  public void watch(Guard guard) {
    shown.add(guard);
    Recorder open = recorder;
    if (open != null) {
      open.watch(guard.database, guard.settings.name(), () -> sample(guard));
      stateChanged(guard, guard.status());
    }
  }

  private static GuardSample sample(Guard guard) {
    Generation current = guard.current();
    KeySet keys = current == null ? null : current.keys;
    return new GuardSample(
        guard.target.toString(),
        guard.mode().name().toLowerCase(Locale.ROOT),
        keys == null ? 0 : keys.keys(),
        keys == null ? 0 : keys.sizeInBytes(),
        guard.settings.falsePositiveRate(),
        keys == null ? 0 : keys.estimatedFalsePositiveRate(),
        guard.counts.mismatches.getCount());
  }

  public void stateChanged(Guard guard, Status status) {
    Recorder open = recorder;

    if (open != null && shown.contains(guard)) {
      open.stateChanged(guard.database, guard.settings.name(), status.state.name(), status.reason);
    }
  }

  /** Keeps the traffic of two modes in intervals of their own. */
  public void betweenIntervals(Runnable modeSwitch) {
    Recorder open = recorder;
    if (open == null) {
      modeSwitch.run();
    } else {
      open.betweenIntervals(modeSwitch);
    }
  }

  /** Where the latencies of a lookup or a write go, or null if nothing is recorded. */
  public @Nullable Series seriesOf(Login login, Route route, SqlText sql, Parameters bound) {
    Recorder open = recorder;
    if (open == null) {
      return null;
    }
    Series series = route.series.get(login);
    if (series == null) {
      if (sql.isLookup()) {
        series = ofLookup(open, login, route, sql, bound);
      } else {
        Series written = ofWrite(open, login, route, sql);
        forAdvice(login, lookups -> lookups.addWrite(written, sql));
        series = written;
      }
      route.series.put(login, series);
    }
    return series;
  }

  private Series ofLookup(Recorder open, Login login, Route route, SqlText sql, Parameters bound) {
    for (GuardedLookup lookup : route.lookups) {
      Guard guard = lookup.guard;
      if (login.uses(guard)) {
        return open.series(
            guard.database, sql.shape.masked, columnOf(lookup.match), guard.settings.name());
      }
    }
    Match match = likeliestKey(sql, bound);
    if (match == null) {
      return open.series(databaseOf(login, null), sql.shape.masked, null, null);
    }
    String database = databaseOf(login, match.table.schema);
    Series series = open.series(database, sql.shape.masked, columnOf(match), null);
    forAdvice(login, lookups -> lookups.addLookup(series, database, sql.shape.plan, match));
    return series;
  }

  private void forAdvice(Login login, Consumer<UnguardedLookups> action) {
    if (login.profile().dialect != null && login.profile().state != null) {
      action.accept(
          unguarded.computeIfAbsent(
              login.profile().path(), path -> new UnguardedLookups(login, own)));
    }
  }

  private Series ofWrite(Recorder open, Login login, Route route, SqlText sql) {
    for (KeyWrite write : route.keyWrites) {
      Guard guard = write.guard;
      if (write.givesKeys && login.uses(guard)) {
        return open.series(guard.database, sql.shape.masked, null, guard.settings.name());
      }
    }
    return open.series(databaseOf(login, null), sql.shape.masked, null, null);
  }

  /**
   * Of {@code tenant_id = ? AND email = ?}, the recording names the email, which advice falls back
   * on without a catalog: a filter of tenants would never say "absent". The longest value is taken
   * for the most selective.
   */
  private static @Nullable Match likeliestKey(SqlText sql, Parameters bound) {
    Match likeliest = null;
    int longest = -1;
    for (Match match : requireNonNull(sql.shape.plan.lookup).matches) {
      int index = match.keys.get(0).index;
      // Among markers, a literal is a constant of the statement.
      boolean constant = sql.shape.plan.parameters > 0 && index >= sql.shape.plan.parameters;
      int length = constant ? 0 : lengthOf(sql.value(index, bound));
      if (length > longest) {
        likeliest = match;
        longest = length;
      }
    }
    return likeliest;
  }

  private static int lengthOf(@Nullable Object value) {
    if (value instanceof byte[]) {
      return 2 * ((byte[]) value).length;
    }
    boolean mayBeKey = value instanceof String || value instanceof Number || value instanceof UUID;
    return mayBeKey ? String.valueOf(value).length() : 0;
  }

  private static String columnOf(Match match) {
    return match.table + "." + match.column;
  }

  /** One engine serves a whole MySQL server, whose databases may have tables of the same name. */
  private String databaseOf(Login login, @Nullable Identifier schema) {
    SessionState state = login.profile().state;
    if (state == null
        || !login.profile().traits().contains(Trait.SCHEMAS_ARE_DATABASES)
        || (schema == null && state.path.isEmpty())) {
      return label;
    }
    return label + "/" + (schema != null ? schema.text : state.path.get(0));
  }

  public Lane laneOfWrites() {
    for (Guard guard : schema.guards()) {
      if (guard.mode() != Mode.OFF) {
        return Lane.GUARDED;
      }
    }
    return Lane.BYPASSED;
  }

  public void tend() {
    Recorder open = recorder;
    if (open != null) {
      unguarded.values().removeIf(lookups -> lookups.login.isRetired());
      unguarded
          .values()
          .forEach(lookups -> lookups.tend(open, schema.redefinitions() + schema.alterations()));
    }
  }
}
