package io.bloomgate.database;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.ProposedSettings;
import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsException;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.filter.MemoryBudget;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.guard.Status;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.route.SqlText;
import io.bloomgate.runtime.Log;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The guards that one login's lookups could have, and what writes would do to them. The guards are
 * real, so that their own code decides, but they belong to no engine and build nothing.
 */
public final class Proposals {
  /** The guard that one lookup could have. */
  public static final class Proposal {
    /** As {@code guard.NAME.column} takes it. */
    public final String key;

    /** Whether no two rows share a key. */
    public final boolean unique;

    /** Negative if the guard would be refused. */
    public final long rows;

    /** Why the guard would not arm, or empty. */
    public final String refusal;

    /** Whether a query failed, so that another try may do better. */
    final boolean failed;

    private Proposal(String key, boolean unique, long rows, String refusal, boolean failed) {
      this.failed = failed;
      this.key = key;
      this.unique = unique;
      this.rows = rows;
      this.refusal = refusal;
    }
  }

  private final Login login;
  private final Dialect dialect;

  // For the one thread that reads the catalog.
  private @Nullable Catalog catalog;
  private final Map<String, Proposal> byKey = new HashMap<>();
  private final Map<String, Long> rowsByTable = new HashMap<>();

  // Guarded by this, which is never held while the database is asked.
  private final Map<Guard, String> keys = new HashMap<>();
  private final Map<Guard, @Nullable Column> columns = new HashMap<>();
  private GuardedSchema schema = new GuardedSchema();

  /** The login's database must have a dialect. */
  public Proposals(Login login) {
    this.login = login;
    dialect = requireNonNull(login.profile().dialect);
  }

  /** Reads the catalog, by which the next proposals are made. */
  public void inspect(Connection own) throws SQLException {
    catalog =
        Inspector.catalogOf(own, dialect, login.settings.harmless(), login.settings)
            .rememberingTables();
    forgetSizes();
  }

  /** The next proposals count their tables' rows again. */
  void forgetSizes() {
    byKey.clear();
    rowsByTable.clear();
  }

  /** Returns null for a table that the catalog does not have, such as a temporary one. */
  public @Nullable Proposal propose(Connection own, Plan lookup, Match likeliest)
      throws SQLException {
    Catalog catalog = requireNonNull(this.catalog);
    String key = KeyChoice.spell(likeliest, KeyChoice.varyingIn(lookup, likeliest));
    try {
      List<String> path = login.profile().path();
      KeyChoice choice =
          KeyChoice.of(lookup, likeliest, names -> dialect.column(own, catalog, path, names));
      if (choice == null) {
        return null;
      }
      key = choice.key;
      if (!byKey.containsKey(key)) {
        byKey.put(key, new Proposal(key, choice.unique, addGuard(own, catalog, key), "", false));
      }
      return byKey.get(key);
    } catch (Refusal | SettingsException e) {
      return new Proposal(key, false, -1, String.valueOf(e.getMessage()), false);
    } catch (SQLException e) {
      if (!own.isValid(5)) {
        throw e;
      }
      return new Proposal(
          key,
          false,
          -1,
          key + " cannot be read (" + Log.describe(e) + "); grant SELECT on it",
          true);
    }
  }

  /** Returns the rows of its table. */
  private long addGuard(Connection own, Catalog catalog, String key)
      throws SQLException, Refusal, SettingsException {
    Settings settings = ProposedSettings.guarding(key);
    GuardSettings wanted = settings.guards().get(0);
    GuardTarget target = new GuardTarget(wanted, login.profile().syntax());
    Column column = Inspector.locate(target, login, own, dialect, catalog);
    if (column == null) {
      throw new Refusal(Status.missing(target).reason);
    }
    Guard.Setup setup = new Guard.Setup("", settings, true, new MemoryBudget(1), new AtomicLong());
    Guard guard = new Guard(wanted, target, "", null, setup, new NoEngine());
    String table = column.quotedTable(dialect.quote());
    Long rows = rowsByTable.get(table);
    guard.estimatedRows = rows != null ? rows : dialect.estimateRows(own, column);
    rowsByTable.put(table, guard.estimatedRows);
    assumeFloor(guard, column, own, dialect);
    synchronized (this) {
      keys.values().remove(key);
      keys.put(guard, key);
      columns.put(guard, column);
      columns.keySet().retainAll(keys.keySet());
      schema =
          new GuardedSchema()
              .withGuards(new ArrayList<>(keys.keySet()))
              .inspected(new HashMap<>(columns), singletonList(catalog), login.settings.harmless());
    }
    return guard.estimatedRows;
  }

  /** Tells a guard that builds nothing what a build would: its table's next id. */
  public static void assumeFloor(Guard guard, Column column, Connection own, Dialect dialect)
      throws SQLException {
    Attribute generated = column.definition.generated;
    if (generated != null) {
      guard.readBacks.assumeFloor(dialect.nextId(own, column, requireNonNull(generated.generator)));
    }
  }

  /**
   * What a write would cost each proposed key to which it matters. It asks the database nothing.
   */
  public synchronized Map<String, WriteEffect> effectsOf(SqlText sql) {
    Map<String, WriteEffect> effects = new TreeMap<>();
    if (keys.isEmpty()) {
      return effects;
    }
    Route route = routeOf(sql);
    // A change log shows the keys of every write but DDL.
    WriteEffect ifOpaque =
        login.settings.writers() == Writers.ANY && !route.redefines
            ? WriteEffect.READ_BACK
            : WriteEffect.RESCAN;
    if (route.opaque != null) {
      keys.values().forEach(key -> effects.put(key, ifOpaque));
    }
    for (KeyWrite write : route.keyWrites) {
      KeyWrite.Outcome outcome = AnyValues.outcomeOf(write, sql, route);
      WriteEffect effect = outcome.unknown != null ? WriteEffect.READ_BACK : WriteEffect.KNOWN_KEYS;
      if (outcome.opaque != null || write.givesKeys) {
        effects.put(
            requireNonNull(keys.get(write.guard)), outcome.opaque != null ? ifOpaque : effect);
      }
    }
    return effects;
  }

  private Route routeOf(SqlText sql) {
    // A copy, since the application's statement caches one route, with its learned answers.
    ParsedStatement.RoutedShape copy = new ParsedStatement.RoutedShape(sql.shape);
    return new ParsedStatement("", sql.syntax, sql.traits, copy, new Object[0])
        .routeIn(schema)
        .within(new Scope(requireNonNull(login.profile().state)));
  }

  /** Owns a guard that is only asked about statements. */
  private final class NoEngine implements Guard.Owner {
    @Override
    public boolean mayReadBack(Guard guard) {
      return login.profile().quota.queriesPerHour == 0;
    }

    @Override
    public @Nullable String refusalOf(Guard guard) {
      return login.refusal();
    }

    @Override
    public @Nullable String warningOf(Guard guard) {
      return null;
    }

    @Override
    public double buildProgress(Guard guard) {
      return 0;
    }

    @Override
    public void switchMode(Runnable change) {
      change.run();
    }

    @Override
    public void buildIfDue(Guard guard) {}

    @Override
    public void renew(Guard guard) {}

    @Override
    public void rebuild(Guard guard) {}

    @Override
    public void readBack(Guard guard) {}

    @Override
    public void discardAnswers() {}

    @Override
    public void stateChanged(Guard guard, Status status) {}
  }
}
