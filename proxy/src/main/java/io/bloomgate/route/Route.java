package io.bloomgate.route;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.bloomgate.catalog.CatalogSnapshot;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Consequences;
import io.bloomgate.catalog.Hazard;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.guard.Guard;
import io.bloomgate.metrics.Series;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Name;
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

  /** Whether some of those may give a row a key. */
  public final boolean givesKeys;

  /** False if a user's routine could stand in for LOWER or the like. */
  public final boolean callsOnlyBuiltIns;

  /** Whether triggers or routines write besides. */
  public final boolean writesIndirectly;

  /** Whether it is opaque only because the catalog has not been read since some DDL. */
  public final boolean awaitsInspection;

  /** The objects whose meaning it changes, until the catalog has been read again. */
  public final List<Name> rewires = new ArrayList<>();

  public final GuardedLookup[] lookups;

  /** The guards whose table it only reads, and not by a lookup of their key. */
  public final Guard[] readOtherwise;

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
    this.shape = shape;
    this.schema = schema;
    Plan plan = shape.plan;
    CatalogSnapshot catalog = schema.catalog;
    Consequences indirect = catalog.consequencesOf(plan, scope == null ? null : scope.state.path);
    callsOnlyBuiltIns = catalog.callsOnlyBuiltIns(plan);
    for (Definition ddl : plan.definitions) {
      // A default or a check that calls a user's function runs it with each later write.
      if (ddl.table != null && (ddl.kind == Definition.Kind.REWIRE || !callsOnlyBuiltIns)) {
        rewires.add(ddl.table);
      }
    }
    unjudged = !schema.isComplete();
    String redefinition = describeRedefinition();
    redefines = redefinition != null;
    opaque = redefines ? redefinition : describe(indirect.hazard);
    awaitsInspection = !redefines && indirect.hazard != null && indirect.hazard.uninspected;
    writesIndirectly = !indirect.writes.isEmpty();
    runsUnseenCode =
        opaque != null
            || plan.callsProcedure
            || catalog.callsVouchedRoutine(plan)
            || (!catalog.isInspected() && plan.lookup == null && !plan.calls.isEmpty());
    GuardedLookup[] earlier =
        before != null && before.schema.definitions == schema.definitions
            ? before.lookups
            : new GuardedLookup[0];
    List<GuardedLookup> found = new ArrayList<>();
    KeyCondition deleted = null;
    // H2 prefers a table to a WITH query of the same name.
    boolean answerable =
        opaque == null
            && !writesIndirectly
            && plan.readsIfPresent.stream().noneMatch(catalog::knows);
    for (Guard guard : schema.guards) {
      Column column = schema.columns.get(guard);
      KeyWrite write =
          column == null || opaque != null
              ? null
              : KeyWrite.of(plan, indirect, guard, column, catalog);
      if (write != null) {
        keyWrites.add(write);
      }
      if (plan.lookup != null && answerable && guard.target.accepts(shape.canonical)) {
        addLookups(plan.lookup, guard, column, earlier, found);
      }
      deleted = deleted != null || column == null ? deleted : removalOf(guard, column);
    }
    lookups = found.toArray(new GuardedLookup[0]);
    readOtherwise =
        schema.guards.stream().filter(guard -> readsOtherwise(guard, found)).toArray(Guard[]::new);
    removal = deleted;
    givesKeys = keyWrites.stream().anyMatch(write -> write.givesKeys);
    quiet =
        !unjudged
            && !runsUnseenCode
            && keyWrites.isEmpty()
            && plan.writes.isEmpty()
            && plan.definitions.isEmpty()
            && plan.controls.isEmpty();
  }

  private boolean readsOtherwise(Guard guard, List<GuardedLookup> found) {
    Column column = schema.columns.get(guard);
    return column != null
        && shape.plan.writes.isEmpty()
        && found.stream().noneMatch(lookup -> lookup.guard == guard)
        && shape.plan.reads.stream().anyMatch(table -> schema.catalog.mayName(table, column));
  }

  private void addLookups(
      Lookup lookup,
      Guard guard,
      @Nullable Column column,
      GuardedLookup[] earlier,
      List<GuardedLookup> found) {
    if (column == null) {
      // It can only be counted as passed, for which the spelling will do.
      lookup.matches.stream()
          .filter(guard.target::resembles)
          .findFirst()
          .ifPresent(
              match ->
                  found.add(
                      new GuardedLookup(guard, null, null, singletonList(match), schema, earlier)));
      return;
    }
    List<Match> ofTable =
        lookup.matches.stream()
            .filter(match -> schema.catalog.mayName(match.table, column))
            .collect(toList());
    for (RowKey key : column.keys) {
      for (List<Match> matches : KeyCondition.fixing(key, ofTable, schema.catalog.names())) {
        found.add(new GuardedLookup(guard, column, key, matches, schema, earlier));
      }
    }
  }

  /** A filter with keys of several kinds or columns forgets none. */
  private @Nullable KeyCondition removalOf(Guard guard, Column column) {
    for (Write write : shape.plan.writes) {
      Match by = write.by;
      if (by != null
          && by.sole
          && guard.settings.counting()
          && column.keys.size() == 1
          && column.selected.size() == 1
          && schema.catalog.mayName(by.table, column)
          && schema.catalog.names().sameColumn(by.column, column.name)) {
        return new KeyCondition(guard, column, column.keys.get(0), singletonList(by), schema);
      }
    }
    return null;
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
            || !needed.givesKeys
            || (needed.opaque == null && done != null && done.column.equals(needed.column)));
  }

  private @Nullable KeyWrite keyWriteFor(Guard guard) {
    return keyWrites.stream().filter(write -> write.guard == guard).findAny().orElse(null);
  }

  public static boolean changesSession(Plan plan) {
    return plan.controls.stream().anyMatch(control -> control.kind == Control.Kind.SESSION);
  }

  /** Why the statement may change the catalog in any way, or null. */
  private @Nullable String describeRedefinition() {
    Plan plan = shape.plan;
    if (plan.unknown != null) {
      return "a statement may have written keys or changed the schema (" + plan.unknown + ")";
    }
    for (Definition ddl : plan.definitions) {
      String verb = ddl.table == null ? null : effectOnGuardedName(ddl.kind, ddl.table);
      if (verb != null) {
        return "DDL may have " + verb + " " + ddl.table + ", which has a guarded table's name";
      }
      if (ddl.kind == Definition.Kind.ALTER && !schema.isComplete()) {
        return (ddl.table == null ? "DDL" : "DDL on " + ddl.table)
            + " came before the catalog was read, at the start or after other DDL, so its effect"
            + " on guarded tables is unknown";
      }
    }
    return rewires.stream()
        .filter(schema.catalog::isAmbient)
        .findFirst()
        .map(
            name ->
                "DDL may have changed " + name + ", which can be used though no statement names it")
        .orElse(null);
  }

  /**
   * With a column, a guard is suspended by itself for DDL that alters its table. Without one, only
   * the name tells.
   */
  private @Nullable String effectOnGuardedName(Definition.Kind kind, Name table) {
    for (Guard guard : schema.guards) {
      Column column = schema.columns.get(guard);
      if (!guard.target.table.equalsIgnoreCase(table.simple.text)) {
        continue;
      }
      if (kind == Definition.Kind.CREATE_TABLE || kind == Definition.Kind.DROP_TABLE) {
        return kind == Definition.Kind.CREATE_TABLE ? "created" : "dropped";
      }
      if (kind == Definition.Kind.ALTER
          && (column == null || !schema.catalog.mayName(table, column))) {
        return "altered";
      }
    }
    return null;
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

  public boolean isOpaqueIn(GuardedSchema later) {
    return new Route(shape, later, scope, null).opaque != null;
  }
}
