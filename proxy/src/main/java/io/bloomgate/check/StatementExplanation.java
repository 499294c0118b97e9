package io.bloomgate.check;

import static java.util.stream.Collectors.joining;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.database.AnyValues;
import io.bloomgate.database.ConnectionProfile;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.route.Answer;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Plan;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement's {@link Route}, put into words for an operator. */
public final class StatementExplanation {
  /** What becomes of the statement. */
  public enum Kind {
    ANSWERED,
    PASSED,
    KNOWN_KEYS,
    READ_BACK,
    OPAQUE,
    HARMLESS
  }

  /** The text without its literals, which may be keys or passwords. */
  public final String sql;

  public final Kind kind;
  public final String reason;

  private StatementExplanation(ParsedStatement sql, Kind kind, String reason) {
    this.sql = sql.shape.masked;
    this.kind = kind;
    this.reason = reason;
  }

  public static StatementExplanation of(
      ParsedStatement sql, GuardedSchema schema, ConnectionProfile profile, Settings settings) {
    SessionState state = profile.state;
    if (state == null) {
      return new StatementExplanation(sql, Kind.PASSED, "this database cannot be guarded");
    }
    Plan plan = sql.shape.plan;
    Route route = sql.routeIn(schema);
    if (plan.controls.isEmpty() && plan.definitions.isEmpty()) {
      // A table of the same name in another schema is no hazard to a session that does not see it.
      route = route.within(new Scope(state));
    }
    String opaque =
        state.syntax == null
            ? "the session's SQL mode or character set cannot be read"
            : route.opaque;
    List<String> known = new ArrayList<>();
    List<String> readBack = new ArrayList<>();
    boolean onlyHigherIds = true;
    for (KeyWrite write : route.keyWrites) {
      KeyWrite.Outcome outcome = AnyValues.outcomeOf(write, sql, route);
      opaque = opaque != null ? opaque : outcome.opaque;
      if (write.givesKeys) {
        (outcome.unknown != null ? readBack : known).add(write.guard.settings.name());
      }
      onlyHigherIds &= outcome.unknown == null || outcome.unknown.lowestId > Long.MIN_VALUE;
    }
    if (opaque != null) {
      String effect =
          settings.writers() == Writers.ANY && !route.redefines
              ? "lookups go to the database until the change log has caught up"
              : "lookups go to the database until its transaction and a rebuild have ended";
      return new StatementExplanation(sql, Kind.OPAQUE, effect + ", because " + opaque);
    }
    if (!readBack.isEmpty()) {
      return new StatementExplanation(
          sql,
          Kind.READ_BACK,
          "its rows are read back for "
              + String.join(" and ", readBack)
              + " when its transaction has ended, with no scan; until then "
              + (onlyHigherIds
                  ? "only lookups of ids that it could generate go to the database"
                  : "the lookups that could find them go to the database"));
    }
    if (!known.isEmpty()) {
      return new StatementExplanation(
          sql,
          Kind.KNOWN_KEYS,
          "its keys are added to " + String.join(" and ", known) + " before it is sent");
    }
    // A query's guard also answers by its first column alone, but the wider key tells more.
    GuardedLookup[] widestFirst = route.lookups.clone();
    Arrays.sort(widestFirst, Comparator.comparingInt(lookup -> -lookup.matches.size()));
    String passed = null;
    for (GuardedLookup lookup : widestFirst) {
      passed = whyPassed(lookup, sql, state);
      if (passed == null) {
        String guard = lookup.guard.settings.name();
        String key = lookup.matches.stream().map(match -> match.column.text).collect(joining(", "));
        return new StatementExplanation(
            sql, Kind.ANSWERED, guard + " answers it when the key (" + key + ") is absent");
      }
    }
    passed = passed != null ? passed : whyNoGuard(plan, schema);
    return passed != null
        ? new StatementExplanation(sql, Kind.PASSED, passed)
        : new StatementExplanation(sql, Kind.HARMLESS, "it gives no guarded column a key");
  }

  private static @Nullable String whyPassed(
      GuardedLookup lookup, ParsedStatement sql, SessionState state) {
    Column column = lookup.column;
    if (column == null) {
      return "guard " + lookup.guard.settings.name() + " would not arm";
    }
    if (!lookup.namesGuardedTableIn(new Scope(state))) {
      return "on a new connection, " + lookup.match.table + " is not the table of " + column;
    }
    if (!state.answerable) {
      return "a setting of the session changes what a SELECT returns";
    }
    if (state.isolation >= Connection.TRANSACTION_SERIALIZABLE) {
      return "the session's default isolation is SERIALIZABLE";
    }
    Plan plan = sql.shape.plan;
    if (Arrays.stream(lookup.keys).allMatch(key -> key.index >= plan.parameters)
        && lookup.allKeys(sql, Parameters.NONE) == null) {
      return "how the database compares this literal with " + column + " cannot be predicted";
    }
    // Probe with "a": only a text column takes it for a key, and only text has letter case.
    if (!lookup.predictsCase()) {
      return "what lower or upper make of " + column + " cannot be predicted";
    }
    if (plan.lookup != null && Answer.showsValues(plan.lookup, sql) && !lookup.canBeShown()) {
      return "the database prints the keys in the result's label; name the result with AS";
    }
    return null;
  }

  /** Returns null for a statement that is no read of a guarded table. */
  private static @Nullable String whyNoGuard(Plan plan, GuardedSchema schema) {
    if (!plan.writes.isEmpty() || plan.reads.stream().noneMatch(schema::mayBeGuarded)) {
      return null;
    }
    Lookup lookup = plan.lookup;
    if (lookup == null) {
      return "it is no lookup: that is one SELECT, without locks, whose result is fixed when no"
          + " row has column = key";
    }
    for (Guard guard : schema.guards) {
      GuardTarget target = guard.target;
      long fixed =
          target.names.columns.stream()
              .filter(
                  column ->
                      lookup.matches.stream()
                          .anyMatch(
                              match ->
                                  target.resembles(match)
                                      && match.column.text.equalsIgnoreCase(column)))
              .count();
      if (fixed > 0 && fixed < target.names.columns.size()) {
        return "it does not compare every column of " + target + " with a value";
      }
      if (fixed > 0) {
        String name = "guard." + guard.settings.name();
        return guard.settings.query() == null
            ? "it names another table or column than " + name + ".column, by schema or quotes"
            : "it differs from " + name + ".query; " + name + ".column takes every lookup";
      }
    }
    return "it does not look up a guarded column";
  }
}
