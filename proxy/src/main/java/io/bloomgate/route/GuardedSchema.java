package io.bloomgate.route;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.CatalogSnapshot;
import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Name;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A database's guards with their columns, at one moment. A route is valid only for the instance
 * that it was made from.
 */
public final class GuardedSchema {
  public final List<Guard> guards;

  /** Counts the DDL seen. Learned answers last only while it stays the same. */
  public final long definitions;

  /** The guards that were inspected; the value is null for a missing or refused column. */
  public final Map<Guard, @Nullable Column> columns;

  public final CatalogSnapshot catalog;

  public GuardedSchema() {
    this(Collections.emptyList(), 0, Collections.emptyMap(), new CatalogSnapshot());
  }

  private GuardedSchema(
      List<Guard> guards,
      long definitions,
      Map<Guard, @Nullable Column> columns,
      CatalogSnapshot catalog) {
    this.guards = guards;
    this.definitions = definitions;
    this.columns = columns;
    this.catalog = catalog;
  }

  public GuardedSchema withGuards(List<Guard> all) {
    return new GuardedSchema(all, definitions, columns, catalog);
  }

  public GuardedSchema inspected(
      Map<Guard, @Nullable Column> found, List<Catalog> read, Set<String> harmless) {
    return new GuardedSchema(guards, definitions, found, catalog.inspected(read, harmless));
  }

  public GuardedSchema withCatalog(CatalogSnapshot changed) {
    return new GuardedSchema(guards, definitions, columns, changed);
  }

  public GuardedSchema withoutAnswers() {
    return new GuardedSchema(guards, definitions + 1, columns, catalog);
  }

  public GuardedSchema forgotten() {
    return new GuardedSchema(guards, definitions + 1, Collections.emptyMap(), catalog.forgotten());
  }

  /** Whether every guard's column has been looked up in the catalog. */
  public boolean isComplete() {
    return catalog.isInspected() && columns.keySet().containsAll(guards);
  }

  /** Whether a name may be that of a guarded table, whatever the catalog holds. */
  public boolean mayBeGuarded(Name table) {
    return guards.stream().anyMatch(guard -> guard.target.table.equalsIgnoreCase(table.simple.text))
        || columns.values().stream()
            .anyMatch(column -> column != null && catalog.mayName(table, column.definition.names));
  }
}
