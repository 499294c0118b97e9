package io.bloomgate.catalog;

import static java.sql.DatabaseMetaData.importedKeyCascade;
import static java.sql.DatabaseMetaData.importedKeySetDefault;
import static java.sql.DatabaseMetaData.importedKeySetNull;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows a table's foreign keys upwards, to find whose writes can change its columns. */
final class Cascades {
  interface Columns {
    List<Attribute> of(Relation table) throws SQLException;
  }

  /** One column of a foreign key, with JDBC's numbers for its actions. */
  private static final class Reference {
    final String column;
    final @Nullable Relation parent;
    final String parentColumn;
    final int onUpdate;
    final int onDelete;

    Reference(ResultSet row, Inventory inventory) throws SQLException {
      String schema = row.getString("PKTABLE_SCHEM");
      column = row.getString("FKCOLUMN_NAME");
      parent =
          inventory.relation(
              schema != null ? schema : row.getString("PKTABLE_CAT"),
              row.getString("PKTABLE_NAME"));
      parentColumn = row.getString("PKCOLUMN_NAME");
      onUpdate = row.getInt("UPDATE_RULE");
      onDelete = row.getInt("DELETE_RULE");
    }
  }

  private final Catalog catalog;
  private final DatabaseMetaData about;
  private final Function<Relation, @Nullable String> catalogOf;
  private final Columns columns;
  private final Map<Relation, List<Reference>> references = new HashMap<>();
  private final List<Cascade> found = new ArrayList<>();

  Cascades(
      Catalog catalog,
      DatabaseMetaData about,
      Function<Relation, @Nullable String> catalogOf,
      Columns columns) {
    this.catalog = catalog;
    this.about = about;
    this.catalogOf = catalogOf;
    this.columns = columns;
  }

  List<Cascade> into(Relation table, List<Attribute> attributes) throws SQLException {
    for (Attribute column : attributes) {
      follow(table, column, column, true, new HashSet<>());
      if (column.changesWith != 0) {
        // Any foreign key's action updates the row, and so has this column computed again.
        table
            .withDescendants()
            .forEach(
                store ->
                    store.cascadingAncestors().forEach(parent -> add(parent, null, column, false)));
      }
    }
    return found;
  }

  /** Adds what changes the column {@code from}, whose new values reach the column {@code to}. */
  private void follow(
      Relation table, Attribute from, Attribute to, boolean copiesValue, Set<String> seen)
      throws SQLException {
    for (Reference reference : referencesOf(table)) {
      Relation parent = reference.parent;
      if (!reference.column.equalsIgnoreCase(from.name)) {
        continue;
      }
      if (reference.onUpdate == importedKeySetNull || reference.onDelete == importedKeySetNull) {
        to.naming = null;
      }
      if (parent != null
          && (reference.onUpdate == importedKeySetDefault
              || reference.onDelete == importedKeySetDefault)) {
        anyWriteOf(parent, to);
      }
      if (parent != null
          && reference.onUpdate == importedKeyCascade
          && seen.add(parent.schema + "." + parent.name + "." + reference.parentColumn)) {
        followInto(parent, reference.parentColumn, from, to, copiesValue, seen);
      }
    }
  }

  private void followInto(
      Relation parent,
      String name,
      Attribute from,
      Attribute to,
      boolean copiesValue,
      Set<String> seen)
      throws SQLException {
    Attribute source =
        columns.of(parent).stream()
            .filter(column -> column.name.equalsIgnoreCase(name))
            .findFirst()
            .orElse(null);
    if (source == null || source.changesWith != 0) {
      anyWriteOf(parent, to);
      return;
    }
    // A narrower type may have cut or rounded the value on its way.
    boolean copies =
        copiesValue
            && source.type.equals(from.type)
            && source.length == from.length
            && source.wholeDigits == from.wholeDigits;
    add(parent, source.name, to, copies);
    follow(parent, source, to, copies, seen);
  }

  private void anyWriteOf(Relation parent, Attribute to) {
    add(parent, null, to, false);
    parent.cascadingAncestors().forEach(ancestor -> add(ancestor, null, to, false));
    to.naming = null;
  }

  private void add(Relation table, @Nullable String from, Attribute to, boolean copiesValue) {
    found.add(new Cascade(table.familyNames(), from, to, copiesValue));
  }

  /** A partition has its table's foreign keys, and may have more. */
  private List<Reference> referencesOf(Relation table) throws SQLException {
    List<Reference> known = references.get(table);
    if (known == null) {
      known = new ArrayList<>();
      for (Relation store : table.withDescendants()) {
        if (store.equals(table) || !table.cascadingParents.containsAll(store.cascadingParents)) {
          try (ResultSet rows =
              about.getImportedKeys(catalogOf.apply(store), store.schema, store.name)) {
            while (rows.next()) {
              known.add(new Reference(rows, catalog.inventory));
            }
          }
        }
      }
      references.put(table, known);
    }
    return known;
  }
}
