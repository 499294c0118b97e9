package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Hazard;
import io.bloomgate.guard.Guard;
import io.bloomgate.metrics.Series;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a statement shape means for the guards, given one schema. */
public final class Route {
  private static final int MAX_SCOPES = 64;

  public final GuardedSchema schema;
  private final Shape shape;

  /** Why the statement may write to any guarded column, or null. */
  public final @Nullable String opaque;

  /** Whether it may also change the catalog in any way. */
  public final boolean redefines;

  /** Whether it may change the session's names, or begin or end a transaction, unseen. */
  public final boolean runsUnseenCode;

  /** Whether the catalog has yet to be read for some guard, including one that is added later. */
  public final boolean unjudged;

  /** A plain read: nothing to do before it is sent, or after. */
  public final boolean quiet;

  public final List<KeyWrite> keyWrites = new ArrayList<>();
  public final GuardedLookup[] lookups;

  /** The key that a delete removes, if a counting filter could forget it. */
  public final @Nullable KeyCondition removal;

  /**
   * Where its latencies go, by login. Logins may differ in their guards, and on MySQL in their
   * database.
   */
  public final Map<Object, Series> series = new ConcurrentHashMap<>();

  /** The scope by which its bare names were resolved, or null if they stand for any schema. */
  private final @Nullable Scope scope;

  private final Map<Scope, Route> narrowed = new ConcurrentHashMap<>(0);

  Route(Shape shape, GuardedSchema schema, @Nullable Scope scope, @Nullable Route before) {
    this.scope = scope;
    Plan plan = shape.plan;
    this.shape = shape;
    this.schema = schema;
    unjudged = !schema.isComplete();
    redefines = plan.unknown != null || definesGuardedTable(plan, schema);
    opaque =
        redefines
            ? describeRedefinition(plan)
            : describe(schema.catalog.hazardOf(plan, scope == null ? null : scope.state.path));
    runsUnseenCode =
        opaque != null
            || plan.callsProcedure
            || schema.catalog.callsVouchedRoutine(plan)
            || (!schema.catalog.isInspected() && plan.lookup == null && !plan.calls.isEmpty());

    GuardedLookup[] earlier =
        before != null && before.schema.definitions == schema.definitions
            ? before.lookups
            : new GuardedLookup[0];
    List<GuardedLookup> found = new ArrayList<>();
    KeyCondition deleted = null;
    for (Guard guard : schema.guards) {
      Column column = schema.columns.get(guard);
      if (column != null && opaque == null) {
        KeyWrite write = KeyWrite.of(plan.writes, guard, column, schema);
        if (write != null) {
          keyWrites.add(write);
        }
      }
      Lookup lookup = plan.lookup;
      if (lookup != null && opaque == null && guard.target.accepts(shape.canonical)) {
        for (Match match : lookup.matches) {
          if (concerns(match, guard, column)) {
            found.add(new GuardedLookup(guard, column, match, schema, earlier));
          }
        }
      }
      for (Write write : plan.writes) {
        Match by = write.by;
        if (by != null && by.sole && guard.settings.counting() && concerns(by, guard, column)) {
          deleted = new KeyCondition(guard, column, by, schema);
        }
      }
    }
    lookups = found.toArray(new GuardedLookup[0]);
    removal = deleted;
    quiet =
        !unjudged
            && !runsUnseenCode
            && plan.writes.isEmpty()
            && plan.definitions.isEmpty()
            && plan.controls.isEmpty();
  }

  public Route within(Scope wanted) {
    if (narrowed.size() > MAX_SCOPES) {
      narrowed.clear();
    }
    return narrowed.computeIfAbsent(wanted, key -> new Route(shape, schema, key, null));
  }

  /**
   * Whether this route read every key that the statement would be found to write under a later
   * schema.
   */
  public boolean heldAllKeys(Guard guard, GuardedSchema later) {
    Route now = later == schema ? this : new Route(shape, later, scope, null);
    KeyWrite needed = now.keyWriteFor(guard);
    KeyWrite done = keyWriteFor(guard);
    return now.opaque == null
        && (needed == null
            || (needed.opaque == null && done != null && done.column.equals(needed.column)));
  }

  private @Nullable KeyWrite keyWriteFor(Guard guard) {
    return keyWrites.stream().filter(write -> write.guard == guard).findAny().orElse(null);
  }

  /**
   * While the column is unknown the lookup is only counted as passed, so a match by name is enough.
   */
  private boolean concerns(Match match, Guard guard, @Nullable Column column) {
    if (column == null) {
      return match.table.simple.text.equalsIgnoreCase(guard.target.table)
          && match.column.text.equalsIgnoreCase(guard.target.column);
    }
    return schema.catalog.mayName(match.table, column)
        && schema.catalog.names().sameColumn(match.column, column.name);
  }

  public static boolean changesSession(Plan plan) {
    return plan.controls.stream().anyMatch(control -> control.kind == Control.Kind.SESSION);
  }

  private static boolean definesGuardedTable(Plan plan, GuardedSchema schema) {
    for (Definition definition : plan.definitions) {
      if ((definition.kind == Definition.Kind.CREATE_TABLE
              || definition.kind == Definition.Kind.DROP_TABLE)
          && (definition.table == null || schema.mayBeGuarded(definition.table))) {
        return true;
      }
    }
    return false;
  }

  private static String describeRedefinition(Plan plan) {
    return plan.unknown == null
        ? "a guarded table was created or dropped"
        : "a statement may have written keys or changed the schema (" + plan.unknown + ")";
  }

  private static @Nullable String describe(@Nullable Hazard hazard) {
    if (hazard == null) {
      return null;
    }
    return "a statement may have written keys through "
        + hazard.reason
        + (hazard.vouch == null
            ? ""
            : "; if that never writes a guarded column, add the setting: harmless = "
                + hazard.vouch);
  }
}
