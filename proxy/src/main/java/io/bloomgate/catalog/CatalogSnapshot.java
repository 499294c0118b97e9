package io.bloomgate.catalog;

import io.bloomgate.runtime.RecentlyUsed;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Write;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the application's accounts together could see of a database at one inspection. */
public final class CatalogSnapshot {
  /** One for each account, since a MySQL account sees only the tables that it may use. */
  private final List<Catalog> catalogs;

  private final Set<String> vouched;

  /** In lower case, the objects whose DDL the catalogs may not show yet. */
  private final Set<String> rewired;

  /** Tables that this process made with no trigger or routine, temporary ones included. */
  private final RecentlyUsed<Boolean> plainTables;

  /** The snapshot before the first inspection. */
  public CatalogSnapshot() {
    this(
        Collections.emptyList(),
        Collections.emptySet(),
        new RecentlyUsed<>(1 << 18),
        Collections.emptySet());
  }

  private CatalogSnapshot(
      List<Catalog> catalogs,
      Set<String> vouched,
      RecentlyUsed<Boolean> plainTables,
      Set<String> rewired) {
    this.rewired = rewired;
    this.catalogs = catalogs;
    this.vouched = vouched;
    this.plainTables = plainTables;
  }

  public CatalogSnapshot inspected(List<Catalog> read, Set<String> harmless) {
    return new CatalogSnapshot(read, harmless, plainTables, rewired);
  }

  public CatalogSnapshot forgotten() {
    return inspected(Collections.emptyList(), vouched);
  }

  public boolean isInspected() {
    return !catalogs.isEmpty();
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

  public boolean callsVouchedRoutine(Plan plan) {
    for (Name call : plan.calls) {
      String simple = lower(call.simple.text);
      if (vouched.stream().anyMatch(name -> name.equals(simple) || name.endsWith("." + simple))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Follows a statement through the catalog, for a session with this search path if that is known.
   */
  public Consequences consequencesOf(Plan plan, @Nullable List<String> path) {
    Consequences found = new Consequences();
    found.restartsGenerators = plan.restartsGenerators;
    found.hazard = hazardOf(plan, path);
    Set<String> names = new HashSet<>();
    Stream.of(
            plan.calls.stream(),
            plan.reads.stream(),
            plan.readsIfPresent.stream(),
            plan.writes.stream().map(write -> write.table))
        .flatMap(each -> each)
        .forEach(name -> names.add(lower(name.simple.text)));
    for (Catalog catalog : catalogs) {
      for (Effect effect : catalog.reachedBy(plan, table -> within(path, catalog, table))) {
        effect.writes.forEach(write -> found.writes.put(write, effect.label));
        found.restartsGenerators |= effect.restartsGenerators;
        names.addAll(effect.names);
        found.hazard =
            found.hazard != null || !effect.equals(catalog.inventory.onDdl)
                ? found.hazard
                : effect.hazard();
      }
    }
    names.retainAll(rewired);
    if (found.hazard == null && !names.isEmpty()) {
      found.hazard =
          new Hazard(
              names.iterator().next() + ", which DDL has changed since the catalog was read",
              null,
              true);
    }
    return found;
  }

  /**
   * The same, in which whatever leads to one of these objects is a hazard until the next
   * inspection.
   */
  public CatalogSnapshot withRewired(Collection<Name> objects) {
    Set<String> all = new HashSet<>(rewired);
    objects.forEach(name -> all.add(lower(name.simple.text)));
    return new CatalogSnapshot(catalogs, vouched, plainTables, all);
  }

  /** The same, after an inspection that no DDL has overlapped. */
  public CatalogSnapshot upToDate() {
    return new CatalogSnapshot(catalogs, vouched, plainTables, Collections.emptySet());
  }

  /** Whether a table, view or routine has this name. */
  public boolean knows(Name object) {
    Name bare = new Name(null, object.simple);
    return catalogs.stream()
        .anyMatch(
            catalog ->
                !catalog.inventory.relations(bare).isEmpty()
                    || !catalog.inventory.routines(bare).isEmpty());
  }

  /**
   * Whether the object may run though no statement names it, as the function of an operator or an
   * event does.
   */
  public boolean isAmbient(Name object) {
    return catalogs.stream()
        .flatMap(catalog -> catalog.ambient().stream())
        .anyMatch(effect -> effect.names.contains(lower(object.simple.text)));
  }

  public boolean callsOnlyBuiltIns(Plan plan) {
    return plan.calls.stream()
        .allMatch(call -> catalogs.stream().allMatch(catalog -> catalog.isBuiltIn(call)));
  }

  /** Whether a name in SQL may mean one of these tables. */
  public boolean mayName(Name written, List<Name> tables) {
    return tables.stream().anyMatch(table -> names().mayName(written, table));
  }

  private @Nullable Hazard hazardOf(Plan plan, @Nullable List<String> path) {
    Hazard hazard = null;
    for (Name call : plan.calls) {
      hazard = hazard != null ? hazard : judge(catalog -> catalog.onCall(call), null);
    }
    for (Write write : plan.writes) {
      hazard =
          hazard != null
              ? hazard
              : judge(
                  catalog -> catalog.onWrite(within(path, catalog, write.table), write.kind),
                  write.table);
    }
    for (Name read : plan.reads) {
      hazard =
          hazard != null
              ? hazard
              : judge(catalog -> catalog.onRead(within(path, catalog, read)), read);
    }
    for (Name read : plan.readsIfPresent) {
      Hazard ifPresent = judge(catalog -> catalog.onRead(read), read);
      hazard = hazard != null || ifPresent == null || ifPresent.uninspected ? hazard : ifPresent;
    }
    return hazard;
  }

  private static Name within(@Nullable List<String> path, Catalog catalog, Name table) {
    String schema =
        path == null || table.schema != null ? null : catalog.schemaOf(table.simple, path);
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

  /** Whether a name certainly means the column's table to a session with this search path. */
  public boolean resolves(Name written, Column column, List<String> path) {
    if (!mayName(written, column)) {
      return false;
    }
    if (written.schema != null) {
      return true;
    }
    boolean found = false;
    for (Catalog catalog : catalogs) {
      String schema = catalog.schemaOf(written.simple, path);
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
