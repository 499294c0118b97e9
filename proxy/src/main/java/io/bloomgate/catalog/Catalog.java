package io.bloomgate.catalog;

import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Write;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which names were safe to read, write and call when a database was inspected.
 *
 * <p>A name has no hazard when every object that it could mean, in any schema if it is bare, is
 * harmless in itself and through all that it leads to. Writing a table's own columns is no hazard;
 * reaching a table's rows under another name is one.
 */
public final class Catalog {
  public final Casing tableCasing;
  public final Casing columnCasing;

  /** Whether a change log brings the keys that no statement shows. */
  public final boolean logged;

  final boolean shared;
  final Inventory inventory;

  /** The tables whose columns and indexes have been read, or null if each is read every time. */
  final @Nullable Map<Relation, Table> tables;

  /** Takes an inventory to which nothing is added afterwards. */
  public Catalog(Inventory inventory) {
    this(inventory, false, false, null);
    inventory.complete();
  }

  private Catalog(
      Inventory inventory, boolean logged, boolean shared, @Nullable Map<Relation, Table> tables) {
    this.tables = tables;
    this.shared = shared;
    this.logged = logged;
    this.inventory = inventory;
    this.tableCasing = inventory.tableCasing;
    this.columnCasing = inventory.columnCasing;
  }

  /** The same catalog, in which a column is refused only if the change log would miss its keys. */
  public Catalog withChangeLog() {
    return new Catalog(inventory, true, false, null);
  }

  /** The same catalog, whose columns also make the keys that the layout in Redis prescribes. */
  public Catalog withSharedFilters() {
    return new Catalog(inventory, false, true, null);
  }

  /** The same catalog, for one thread that tries many keys: it reads each table only once. */
  public Catalog rememberingTables() {
    return new Catalog(inventory, logged, shared, new HashMap<>());
  }

  public @Nullable Hazard onRead(Name table) {
    return first("table", table, inventory.relations(table), relation -> relation.read);
  }

  public @Nullable Hazard onWrite(Name table, Write.Kind kind) {
    return first("table", table, inventory.relations(table), relation -> relation.on(kind));
  }

  public @Nullable Hazard onCall(Name routine) {
    return first("routine", routine, inventory.routines(routine), effect -> effect);
  }

  /** Whether some schema holds a table of this name that is not a session's temporary one. */
  public boolean hasLasting(Name table) {
    return inventory.relations(table).stream().anyMatch(r -> !r.temporary);
  }

  /** Whether a name in SQL means this stored table or schema name. */
  public boolean sameTable(Identifier written, String stored) {
    return tableCasing.same(written, stored);
  }

  public boolean sameColumn(Identifier written, String stored) {
    return columnCasing.same(written, stored);
  }

  /** The stored name of the schema in which a bare name resolves, or null if in none. */
  public @Nullable String schemaOf(Identifier table, List<String> path) {
    for (String schema : path) {
      Relation relation = inventory.relation(schema, tableCasing.key(table));
      if (relation != null) {
        return relation.schema;
      }
    }
    return null;
  }

  private <T> @Nullable Hazard first(
      String kind, Name name, Collection<T> meanings, Function<T, Effect> use) {
    for (T meaning : meanings) {
      Hazard hazard = use.apply(meaning).hazard();
      if (hazard != null) {
        return hazard;
      }
    }
    return meanings.isEmpty() ? inventory.unknown(kind, name) : null;
  }

  public Set<String> schemas() {
    return inventory.relations().map(relation -> relation.schema).collect(Collectors.toSet());
  }

  public List<Relation> relationsIn(String schema) {
    Identifier exact = new Identifier(schema, true);
    return inventory
        .relations()
        .filter(r -> sameTable(exact, r.schema))
        .collect(Collectors.toList());
  }

  /** Whether no routine of a user's has this name, so that a call means the server's own. */
  boolean isBuiltIn(Name routine) {
    return !inventory.userRoutines.contains(Casing.ANY_CASE.key(routine.simple));
  }

  /**
   * All that a statement sets off: triggers, routines, views and cascades.
   *
   * @param resolve adds the schema to a table's name, where that is known
   */
  Set<Effect> reachedBy(Plan plan, UnaryOperator<Name> resolve) {
    Set<Effect> reached = new LinkedHashSet<>();
    plan.calls.forEach(
        call -> inventory.routines(call).forEach(routine -> routine.addWithConsequences(reached)));
    plan.writes.forEach(
        write ->
            inventory
                .relations(resolve.apply(write.table))
                .forEach(table -> table.on(write.kind).addWithConsequences(reached)));
    Stream.concat(plan.reads.stream().map(resolve), plan.readsIfPresent.stream())
        .forEach(
            read ->
                inventory
                    .relations(read)
                    .forEach(table -> table.read.addWithConsequences(reached)));
    if (plan.definitions.stream().anyMatch(ddl -> ddl.kind == Definition.Kind.ALTER)) {
      inventory.onDdl.addWithConsequences(reached);
    }
    return reached;
  }

  /** All that may run though no statement names it. */
  Set<Effect> ambient() {
    Set<Effect> reached = new LinkedHashSet<>();
    inventory.ambient.forEach(effect -> effect.addWithConsequences(reached));
    return reached;
  }

  public boolean mayName(Name written, Name stored) {
    return sameTable(written.simple, stored.simple.text)
        && (written.schema == null
            || stored.schema == null
            || sameTable(written.schema, stored.schema.text));
  }
}
