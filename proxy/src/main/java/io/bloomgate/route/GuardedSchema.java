package io.bloomgate.route;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Hazard;
import io.bloomgate.guard.Guard;
import io.bloomgate.runtime.RecentlyUsed;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Write;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What is known of a database's tables at one moment. Routes belong to one instance. */
public final class GuardedSchema {
  public final List<Guard> guards;

  /** Counts the DDL seen. Learned answers last only while it stays the same. */
  public final long definitions;

  /** The guards that were inspected; the value is null for a missing or refused column. */
  public final Map<Guard, @Nullable Column> columns;

  /** One for each account, since a MySQL account sees only the tables that it may use. */
  private final List<Catalog> catalogs;

  private final Set<String> vouched;

  /** Tables that this process made with no trigger or routine, temporary ones included. */
  private final RecentlyUsed<Boolean> plainTables;

  public GuardedSchema() {
    this(
        Collections.emptyList(),
        0,
        Collections.emptyMap(),
        Collections.emptyList(),
        Collections.emptySet(),
        new RecentlyUsed<>(1 << 18));
  }

  private GuardedSchema(
      List<Guard> guards,
      long definitions,
      Map<Guard, @Nullable Column> columns,
      List<Catalog> catalogs,
      Set<String> vouched,
      RecentlyUsed<Boolean> plainTables) {
    this.guards = guards;
    this.definitions = definitions;
    this.columns = columns;
    this.catalogs = catalogs;
    this.vouched = vouched;
    this.plainTables = plainTables;
  }

  public GuardedSchema withGuards(List<Guard> all) {
    return new GuardedSchema(all, definitions, columns, catalogs, vouched, plainTables);
  }

  public GuardedSchema inspected(
      Map<Guard, @Nullable Column> found, List<Catalog> read, Set<String> harmless) {
    return new GuardedSchema(guards, definitions, found, read, harmless, plainTables);
  }

  public GuardedSchema withoutAnswers() {
    return new GuardedSchema(guards, definitions + 1, columns, catalogs, vouched, plainTables);
  }

  public GuardedSchema forgotten() {
    return withoutAnswers().inspected(Collections.emptyMap(), Collections.emptyList(), vouched);
  }

  public boolean isInspected() {
    return !catalogs.isEmpty();
  }

  /** Whether every guard has been looked for. */
  public boolean isComplete() {
    return isInspected() && columns.keySet().containsAll(guards);
  }

  /** Any catalog serves for the server's rules of letter case. */
  public Catalog names() {
    return catalogs.get(0);
  }

  /** Returns whether the name is new. */
  public boolean addPlainTable(Name table) {
    boolean known = plainTables.get(lower(table.simple.text)) != null;
    plainTables.put(lower(table.simple.text), true);
    return !known;
  }

  /** Whether a name may be that of a guarded table, whatever the catalog holds. */
  public boolean mayBeGuarded(Name table) {
    return guards.stream()
        .anyMatch(guard -> guard.subject.table.equalsIgnoreCase(table.simple.text));
  }

  public boolean callsVouchedRoutine(Plan plan) {
    for (Name call : plan.calls) {
      String simple = lower(call.simple.text);
      if (vouched.stream().anyMatch(name -> name.equals(simple) || name.endsWith("." + simple))) {
        return true;
      }
    }
    return false;
  }

  /** How a statement could write to a table that it does not name, or null if it cannot. */
  public @Nullable Hazard hazardOf(Plan plan, @Nullable Scope scope) {
    Hazard hazard = null;
    for (Name call : plan.calls) {
      hazard = hazard != null ? hazard : judge(catalog -> catalog.onCall(call), null);
    }
    for (Write write : plan.writes) {
      hazard =
          hazard != null
              ? hazard
              : judge(
                  catalog -> catalog.onWrite(within(scope, catalog, write.table), write.kind),
                  write.table);
    }
    for (Name read : plan.reads) {
      hazard =
          hazard != null
              ? hazard
              : judge(catalog -> catalog.onRead(within(scope, catalog, read)), read);
    }
    for (Name read : plan.readsIfPresent) {
      Hazard ifPresent = judge(catalog -> catalog.onRead(read), read);
      hazard = hazard != null || ifPresent == null || ifPresent.uninspected ? hazard : ifPresent;
    }
    return hazard;
  }

  private static Name within(@Nullable Scope scope, Catalog catalog, Name table) {
    String schema =
        scope == null || table.schema != null
            ? null
            : catalog.schemaOf(table.simple, scope.state.path);
    return schema == null ? table : new Name(new Identifier(schema, true), table.simple);
  }

  /** Whether no lasting table has the name, as far as the last inspection shows. */
  public boolean isOnlyTemporary(Name table) {
    return isInspected() && catalogs.stream().noneMatch(catalog -> catalog.hasLasting(table));
  }

  /** Harmless means that some account knows the object and none knows of a hazard. */
  private @Nullable Hazard judge(Function<Catalog, @Nullable Hazard> ask, @Nullable Name table) {
    boolean known = table != null && plainTables.get(lower(table.simple.text)) != null;
    Hazard unknown = null;
    for (Catalog catalog : catalogs) {
      Hazard hazard = ask.apply(catalog);
      if (hazard == null) {
        known = true;
      } else if (hazard.uninspected) {
        unknown = hazard;
      } else {
        return hazard;
      }
    }
    return known ? null : unknown;
  }

  public boolean mayName(Name written, Column column) {
    return names().sameTable(written.simple, column.table)
        && (written.schema == null || names().sameTable(written.schema, column.schema));
  }

  /** Whether a name certainly means the column's table to a session with this scope. */
  public boolean resolves(Name written, Column column, Scope scope) {
    if (!mayName(written, column) || scope.state.shadowed.contains(column.table)) {
      return false;
    }
    if (written.schema != null) {
      return true;
    }
    boolean found = false;
    for (Catalog catalog : catalogs) {
      String schema = catalog.schemaOf(written.simple, scope.state.path);
      if (schema != null && !schema.equals(column.schema)) {
        return false;
      }
      found |= schema != null;
    }
    return found;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
