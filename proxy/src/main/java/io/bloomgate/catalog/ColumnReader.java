package io.bloomgate.catalog;

import io.bloomgate.key.KeyEncoder;
import io.bloomgate.sql.Identifier;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the column that a guard names, and refuses it if its keys cannot be predicted. */
public abstract class ColumnReader {
  /** The table's columns, in order. */
  public abstract List<Attribute> attributes(Relation table) throws SQLException;

  /** Chooses the encoder for a column's type and collation. */
  public abstract KeyEncoder encoder(Attribute column, String label) throws SQLException, Refusal;

  public final @Nullable Column read(
      Catalog catalog, List<String> path, @Nullable String schema, String table, String column)
      throws SQLException, Refusal {
    Relation relation = find(catalog, path, schema, table);
    if (relation == null) {
      return null;
    }
    relation.checkGuardable(catalog.logged);
    List<Attribute> attributes = attributes(relation);
    Attribute found = pick(attributes, a -> a.name, column, catalog.columnCasing);
    if (found == null) {
      return null;
    }
    String label = relation.name + "." + found.name;
    if (found.generated && (!catalog.logged || found.computedUnlogged)) {
      throw new Refusal(
          "the database generates the values of "
              + label
              + ", so no statement shows them; guard a column that the application fills in");
    }
    if (found.cascaded && (!catalog.logged || found.cascadeUnlogged)) {
      throw new Refusal(
          "a foreign key's ON UPDATE CASCADE or SET DEFAULT gives "
              + label
              + " values that no statement shows; guard the column that it references instead");
    }
    KeyEncoder encoder = encoder(found, label);
    Set<String> unreadable = new HashSet<>();
    if (catalog.logged) {
      checkDecodable(relation, attributes);
      boolean assigned = catalog.isAssignedByTrigger(relation, found.name);
      if (found.generated || assigned) {
        unreadable.add(relation.name);
      }
      if (found.cascaded || assigned) {
        unreadable.addAll(relation.cascadingAncestors());
      }
    } else {
      catalog.checkWriters(relation, found.name);
    }

    Set<String> text = new HashSet<>();
    attributes.stream().filter(a -> a.plainText).forEach(a -> text.add(a.name));
    long before =
        attributes.stream().limit(attributes.indexOf(found)).filter(a -> a.visible).count();
    int position = found.visible && !found.afterHidden ? (int) before : -1;
    return new Column(relation, found, position, text, unreadable, encoder);
  }

  private static void checkDecodable(Relation table, List<Attribute> attributes) throws Refusal {
    for (Attribute attribute : attributes) {
      if (attribute.undecodable) {
        throw new Refusal(
            table.name
                + "."
                + attribute.name
                + " is compressed or has an old format of time, so the table's rows cannot be read"
                + " from the binary log; convert it with ALTER TABLE");
      }
    }
  }

  public static Refusal unknownType(String label, String type) {
    return new Refusal(
        label
            + " has the type "
            + type
            + ", whose equality Bloomgate cannot predict; guard a text, integer, UUID or binary"
            + " column");
  }

  private static @Nullable Relation find(
      Catalog catalog, List<String> path, @Nullable String schema, String table) throws Refusal {
    List<String> schemas = path;
    if (schema != null) {
      String stored = pick(catalog.schemas(), s -> s, schema, catalog.tableCasing);
      schemas = stored == null ? Collections.emptyList() : Collections.singletonList(stored);
    }
    for (String candidate : schemas) {
      Relation found =
          pick(catalog.relationsIn(candidate), r -> r.name, table, catalog.tableCasing);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** Prefers the exact spelling, then what it would mean in SQL, then any letter case. */
  private static <T> @Nullable T pick(
      Collection<T> candidates, Function<T, String> nameOf, String typed, Casing casing)
      throws Refusal {
    Identifier unquoted = new Identifier(typed, false);
    List<Predicate<String>> rules =
        Arrays.asList(typed::equals, s -> casing.same(unquoted, s), typed::equalsIgnoreCase);
    for (Predicate<String> rule : rules) {
      List<T> matches =
          candidates.stream().filter(c -> rule.test(nameOf.apply(c))).collect(Collectors.toList());
      if (matches.size() > 1) {
        throw new Refusal(
            typed
                + " could mean "
                + matches.stream().map(nameOf).sorted().collect(Collectors.joining(" or "))
                + "; write it in the letter case that the database stores");
      }
      if (!matches.isEmpty()) {
        return matches.get(0);
      }
    }
    return null;
  }
}
