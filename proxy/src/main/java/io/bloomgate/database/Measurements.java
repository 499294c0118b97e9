package io.bloomgate.database;

import static java.util.Objects.requireNonNull;

import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.Status;
import io.bloomgate.metrics.GuardSample;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Route;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Syntax;
import java.nio.file.Path;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Feeds the recording, if {@code record.dir} asks for one, with what happens on one database. */
public final class Measurements {
  private final Engine engine;
  private final TableSizes sizes;
  private volatile @Nullable Recorder recorder;

  public Measurements(Engine engine) {
    this.engine = engine;
    sizes = new TableSizes(engine);
  }

  public void start(Settings settings) {
    Path directory = settings.recordDir();
    if (directory != null && recorder == null) {
      recorder = engine.engines.recorder(directory);
      engine.schema().guards.forEach(this::watch);
    }
  }

  public void stop() {
    recorder = null;
    sizes.clear();
  }

  public void watch(Guard guard) {
    Recorder open = recorder;
    if (open != null && engine.beans.shows(guard)) {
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

  public void stateChanged(Guard guard, Status status) {
    Recorder open = recorder;
    // After a failover two guards have one name, and the recording follows the MBean.
    if (open != null && engine.beans.shows(guard)) {
      open.stateChanged(
          engine.label(guard), guard.settings.name(), status.state.name(), status.reason);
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
  public @Nullable Series seriesOf(
      Login login, Route route, ParsedStatement sql, Parameters bound) {
    Recorder open = recorder;
    if (open == null) {
      return null;
    }
    Series series = route.series.get(login);
    if (series == null) {
      series =
          sql.isLookup()
              ? ofLookup(open, login, route, sql, bound)
              : ofWrite(open, login, route, sql);
      route.series.put(login, series);
    }
    return series;
  }

  private Series ofLookup(
      Recorder open, Login login, Route route, ParsedStatement sql, Parameters bound) {
    for (GuardedLookup lookup : route.lookups) {
      Guard guard = lookup.guard;
      if (login.uses(guard)) {
        return open.series(
            engine.label(guard), sql.shape.masked, columnOf(lookup.match), guard.settings.name());
      }
    }
    Match match = likeliestKey(sql, bound);
    if (match == null) {
      return open.series(databaseOf(login, null), sql.shape.masked, null, null);
    }
    String database = databaseOf(login, match.table.schema);
    sizes.want(database, columnOf(match), login, match);
    return open.series(database, sql.shape.masked, columnOf(match), null);
  }

  private Series ofWrite(Recorder open, Login login, Route route, ParsedStatement sql) {
    for (KeyWrite write : route.keyWrites) {
      Guard guard = write.guard;
      if (login.uses(guard)) {
        return open.series(engine.label(guard), sql.shape.masked, null, guard.settings.name());
      }
    }
    return open.series(databaseOf(login, null), sql.shape.masked, null, null);
  }

  /**
   * Of {@code tenant_id = ? AND email = ?}, advice should name the email: a filter of tenants would
   * never say "absent". The longest value is taken for the most selective.
   */
  private static @Nullable Match likeliestKey(ParsedStatement sql, Parameters bound) {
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
    SessionState state = login.facts().state;
    if (state == null
        || login.facts().syntax().family != Syntax.Family.MYSQL
        || (schema == null && state.path.isEmpty())) {
      return engine.label();
    }
    return engine.label() + "/" + (schema != null ? schema.text : state.path.get(0));
  }

  public Lane laneOfWrites() {
    for (Guard guard : engine.schema().guards) {
      if (guard.mode() != Mode.OFF) {
        return Lane.GUARDED;
      }
    }
    return Lane.BYPASSED;
  }

  public void tend() {
    Recorder open = recorder;
    if (open != null) {
      sizes.tend(open);
    }
  }
}
