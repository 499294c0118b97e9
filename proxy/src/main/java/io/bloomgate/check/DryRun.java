package io.bloomgate.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.bloomgate.build.Build;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.database.ConnectionProfile;
import io.bloomgate.database.Endpoint;
import io.bloomgate.database.Engine;
import io.bloomgate.database.Engines;
import io.bloomgate.database.Inspector;
import io.bloomgate.database.Login;
import io.bloomgate.database.Peers;
import io.bloomgate.database.Proposals;
import io.bloomgate.dialect.ConnectionControl;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.filter.KeyFilter;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.guard.StateLogger;
import io.bloomgate.guard.Status;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the guards would do on one database, found by their own code on an engine that never starts.
 * It joins no roster, which would suspend a running application's guards, and it builds no filter.
 */
public final class DryRun {
  /** The state that one guard would reach. */
  public static final class Forecast {
    public final GuardSettings settings;

    /** The column as the settings spell it. */
    public final String subject;

    /** As the MBean would show it, or SKIPPED for a guard that is meant for another database. */
    public String state = "ARMED";

    public String reason = "";

    /** Whether something other than the chosen mode keeps it from working as configured. */
    public boolean obstructed;

    /** Null unless it was found and can be guarded; then the figures are known too. */
    public @Nullable Column column;

    public long keys;
    public long bytes;

    private Forecast(GuardSettings settings, GuardTarget target) {
      this.settings = settings;
      this.subject = target.refusal == null ? target.toString() : "";
    }

    private void become(Status status, boolean obstructed) {
      state = status.state.name();
      reason = status.reason;
      this.obstructed = obstructed;
    }

    /** The columns of each key that a row gives the filter. A query's guard may have two. */
    public List<List<String>> keyColumns() {
      return column == null
          ? Collections.emptyList()
          : column.keys.stream()
              .map(key -> key.parts.stream().map(part -> part.name).collect(toList()))
              .distinct()
              .collect(toList());
    }

    public void refuse(String why) {
      become(Status.refused(why), true);
    }
  }

  private static final Peers.Source NO_ROSTER =
      (dialect, identity, label, connector, settings, onRedefinition) -> {
        throw new IllegalStateException("A dry run joins no roster");
      };

  public final List<Forecast> forecasts = new ArrayList<>();

  private final Settings settings;
  private final ConnectionProfile profile;
  private final Login login;
  private final Engine engine;
  private final Map<Guard, @Nullable Column> columns = new HashMap<>();
  private final List<Guard> guards = new ArrayList<>();
  private final List<Catalog> catalogs = new ArrayList<>();
  private final long otherSessions;
  private long memoryLeft;

  /** Reads the catalog and the tables' sizes through a connection of the application's account. */
  public DryRun(
      @Nullable Dialect dialect,
      Connection connection,
      ConnectionControl.Opener another,
      String url,
      Settings settings)
      throws SQLException {
    this.settings = settings;
    memoryLeft = settings.maxMemory();
    connection.setAutoCommit(true);

    profile =
        dialect == null
            ? ConnectionProfile.unsupported(connection.getMetaData(), url)
            : ConnectionProfile.read(
                dialect, connection, url, dialect.session(connection, Collections.emptyList()));
    engine = new Engines(other -> dialect, NO_ROSTER, () -> {}).newEngine(profile);
    Endpoint endpoint =
        new Endpoint(url, settings, (changes, limits) -> noConnection(), DryRun.class, false);
    login = new Login(endpoint, profile);
    if (dialect != null && profile.refusal() == null && settings.directUrl() == null) {
      login.movesSessions(dialect.control().movesBetweenSessions(connection, another));
    }
    otherSessions =
        dialect == null || settings.directUrl() != null
            ? 0
            : dialect.control().sessionsOfAccount(connection) - 1;
    if (profile.dialect != null) {
      catalogs.add(Inspector.catalogOf(connection, profile.dialect, settings.harmless(), settings));
    }
    for (GuardSettings wanted : settings.guards()) {
      forecasts.add(forecast(wanted, connection));
    }
  }

  private static Connection noConnection() throws SQLException {
    throw new SQLException("A dry run opens no connection");
  }

  /** A warning about the account's other sessions, whose writes a guard would not see; or null. */
  public @Nullable String otherClients() {
    return otherSessions <= 0 || settings.writers() == Writers.ANY
        ? null
        : "The server lists "
            + otherSessions
            + " other session(s) of this account in this database. Keys that they write without Bloomgate are not seen, so keep mode = shadow until every instance has it.";
  }

  /** Names the database, without credentials. */
  public String database() {
    return profile.label;
  }

  private Forecast forecast(GuardSettings wanted, Connection connection) throws SQLException {
    GuardTarget target = new GuardTarget(wanted, profile.syntax());
    Forecast forecast = new Forecast(wanted, target);
    String database = wanted.database();
    if (database != null && !login.endpoint.url.contains(database)) {
      forecast.state = "SKIPPED";
      forecast.reason = "the URL does not contain guard." + wanted.name() + ".database";
      return forecast;
    }
    Guard guard = engine.guards.newGuard(wanted, target, "", login);
    guards.add(guard);
    columns.put(guard, null);
    Dialect dialect = profile.dialect;
    if (dialect == null || !guard.isSupported()) {
      forecast.become(guard.status(), true);
      return forecast;
    }
    try {
      Column column = Inspector.locate(target, login, connection, dialect, catalogs.get(0));
      if (column == null) {
        forecast.become(Status.missing(target), true);
        return forecast;
      }
      columns.put(guard, column);
      guard.estimatedRows = dialect.estimateRows(connection, column);
      Proposals.assumeFloor(guard, column, connection, dialect);
      forecast.keys = guard.estimatedRows;
      forecast.column = column;
      judgeMode(guard, forecast);
      judgeMemory(forecast);
    } catch (Refusal refusal) {
      forecast.refuse(String.valueOf(refusal.getMessage()));
    } catch (SQLException e) {
      if (!connection.isValid(5)) {
        throw e;
      }
      String reason = target + " cannot be read (" + Log.describe(e) + "); grant SELECT on it";
      forecast.become(Status.suspended(reason), true);
    }
    return forecast;
  }

  private void judgeMode(Guard guard, Forecast forecast) {
    if (guard.mode() == Mode.OFF) {
      forecast.become(guard.status(), false);
    } else if (guard.mode() == Mode.SHADOW) {
      boolean chosen = settings.mode() == Mode.SHADOW;
      forecast.become(new Status(Status.State.SHADOW, guard.whyShadow()), !chosen);
    }
  }

  private void judgeMemory(Forecast forecast) {
    GuardSettings wanted = forecast.settings;
    long capacity = Build.capacity(wanted, forecast.keys, requireNonNull(forecast.column));
    forecast.bytes = KeyFilter.bytesFor(capacity, wanted.falsePositiveRate(), wanted.counting());
    if (settings.writers() == Writers.REDIS) {
      return;
    }
    if (forecast.bytes <= memoryLeft) {
      memoryLeft -= forecast.bytes;
      return;
    }
    String shortage =
        "the filter needs "
            + StateLogger.memory(forecast.bytes)
            + " and max-memory leaves "
            + StateLogger.memory(memoryLeft);
    String remedy = "; raise max-memory (by default a quarter of the heap) or false-positive-rate";
    if (KeyFilter.leastBytesFor(capacity, wanted.falsePositiveRate(), wanted.counting())
        > memoryLeft) {
      forecast.become(Status.suspended(shortage + remedy), true);
    } else {
      memoryLeft = 0;
      forecast.obstructed = true;
      forecast.reason +=
          (forecast.reason.isEmpty() ? "" : "; also, ")
              + shortage
              + ", so it would pass more lookups than it should"
              + remedy;
    }
  }

  /** How a statement would be treated by guards that are armed. It is not sent. */
  public StatementExplanation explain(String text) {
    GuardedSchema schema =
        new GuardedSchema().withGuards(guards).inspected(columns, catalogs, settings.harmless());
    return StatementExplanation.of(read(text), schema, profile, settings);
  }

  ParsedStatement read(String text) {
    return engine.statementsIn(profile.syntax()).read(text);
  }

  Proposals proposals() {
    return new Proposals(login);
  }
}
