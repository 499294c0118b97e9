package io.bloomgate.catalog;

import io.bloomgate.runtime.RecentlyUsed;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Write;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the application's accounts together could see of a database at one inspection. */
public final class CatalogSnapshot {
  /** One for each account, since a MySQL account sees only the tables that it may use. */
  private final List<Catalog> catalogs;

  private final Set<String> vouched;

  /** Tables that this process made with no trigger or routine, temporary ones included. */
  private final RecentlyUsed<Boolean> plainTables;

  /** The snapshot before the first inspection. */
  public CatalogSnapshot() {
    this(Collections.emptyList(), Collections.emptySet(), new RecentlyUsed<>(1 << 18));
  }

  private CatalogSnapshot(
      List<Catalog> catalogs, Set<String> vouched, RecentlyUsed<Boolean> plainTables) {
    this.catalogs = catalogs;
    this.vouched = vouched;
    this.plainTables = plainTables;
  }

  public CatalogSnapshot inspected(List<Catalog> read, Set<String> harmless) {
    return new CatalogSnapshot(read, harmless, plainTables);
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

  /** How a statement could write to a table that it does not name, or null if it cannot. */
  public @Nullable Hazard hazardOf(Plan plan, @Nullable List<String> path) {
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
