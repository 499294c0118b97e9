package io.bloomgate.catalog;

import io.bloomgate.sql.Name;
import io.bloomgate.sql.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What may write a table without a statement that shows it: triggers that cannot be read, events,
 * and the functions of operators.
 */
final class UnseenWriters {
  private final Catalog catalog;
  private final Relation table;
  private final Map<Write, Effect> ambientWrites = new LinkedHashMap<>();

  UnseenWriters(Catalog catalog, Relation table) {
    this.catalog = catalog;
    this.table = table;
    catalog
        .ambient()
        .forEach(effect -> effect.writes.forEach(write -> ambientWrites.put(write, effect)));
  }

  /** Whether the column of a row may change unseen, so that its value cannot find the row again. */
  boolean updates(Attribute column) {
    return ambientWrites.keySet().stream()
        .anyMatch(
            write ->
                write.kind == Write.Kind.UPDATE
                    && isTo(write, table.familyNames())
                    && sets(write, column.name));
  }

  /** Refuses a column that one of them may give a key. */
  void check(Attribute column, Table definition) throws Refusal {
    for (Relation member : table.withDescendants()) {
      for (Trigger trigger : member.triggers) {
        Hazard hazard = trigger.effect.hazard();
        if (hazard != null) {
          throw Refusal.unlessHarmless(
              hazard.reason + " may change " + column.name, trigger.effect.vouch);
        }
      }
    }
    for (Effect effect : catalog.inventory.ambient) {
      Hazard hazard = effect.hazard();
      if (hazard != null) {
        throw unnamed(hazard.reason, hazard.vouch == null ? effect.vouch : hazard.vouch);
      }
    }
    for (Map.Entry<Write, Effect> ambient : ambientWrites.entrySet()) {
      Write write = ambient.getKey();
      boolean direct =
          isTo(write, definition.names)
              && (write.kind == Write.Kind.INSERT
                  || (write.kind == Write.Kind.UPDATE
                      && (sets(write, column.name)
                          || column.changesWith != 0
                          || definition.isPartition)));
      if (direct
          || (write.kind != Write.Kind.INSERT
              && definition.cascades.stream()
                  .anyMatch(cascade -> cascade.to.equals(column) && isTo(write, cascade.tables)))) {
        throw unnamed(
            ambient.getValue().label + ", which may set " + column.name + ",",
            ambient.getValue().vouch);
      }
    }
  }

  private static Refusal unnamed(String writer, String vouch) {
    return Refusal.unlessHarmless(writer + " can run without a statement naming it", vouch);
  }

  private boolean isTo(Write write, List<Name> tables) {
    return tables.stream().anyMatch(name -> catalog.mayName(write.table, name));
  }

  private boolean sets(Write write, String column) {
    return write.unreadable
        || write.columns == null
        || write.columns.stream().anyMatch(name -> catalog.sameColumn(name, column));
  }
}
