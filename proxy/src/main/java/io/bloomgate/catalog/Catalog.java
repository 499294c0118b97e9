package io.bloomgate.catalog;

import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Write;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which names were safe to read, write and call when a database was inspected. Immutable.
 *
 * <p>A name has no hazard when every object that it could mean, in any schema if it is bare, is
 * harmless in itself and through all that it leads to. Writing a table's own columns is no hazard;
 * reaching a table's rows under another name is one.
 */
public final class Catalog {
  final Casing tableCasing;
  final Casing columnCasing;

  /** Whether a change log brings the keys that no statement shows. */
  final boolean logged;

  private final Inventory inventory;

  /** Takes an inventory to which nothing is added afterwards. */
  public Catalog(Inventory inventory) {
    this(inventory, false);
    inventory.complete();
  }

  private Catalog(Inventory inventory, boolean logged) {
    this.logged = logged;
    this.inventory = inventory;
    this.tableCasing = inventory.tableCasing;
    this.columnCasing = inventory.columnCasing;
  }

  /** The same catalog, in which a column is refused only if the change log would miss its keys. */
  public Catalog withChangeLog() {
    return new Catalog(inventory, true);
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
  boolean hasLasting(Name table) {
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

  Set<String> schemas() {
    return inventory.relations().map(relation -> relation.schema).collect(Collectors.toSet());
  }

  List<Relation> relationsIn(String schema) {
    Identifier exact = new Identifier(schema, true);
    return inventory
        .relations()
        .filter(r -> sameTable(exact, r.schema))
        .collect(Collectors.toList());
  }

  /**
   * Looks only at plain assignments. A trigger that does more is a hazard of every write that fires
   * it.
   */
  boolean isAssignedByTrigger(Relation table, String column) {
    return table.triggers.stream().anyMatch(trigger -> trigger.assigns(column, columnCasing));
  }

  /** Refuses a column that may be written although no statement shows it. */
  void checkWriters(Relation table, String column) throws Refusal {
    for (Trigger trigger : table.triggers) {
      trigger.checkLeavesAlone(column, columnCasing);
    }
    for (Effect effect : inventory.ambient) {
      Hazard hazard = effect.hazard();
      if (hazard != null) {
        throw Refusal.unlessHarmless(
            hazard.reason + " can run without a statement naming it",
            hazard.vouch == null ? effect.vouch : hazard.vouch);
      }
    }
  }
}
