package io.bloomgate.catalog;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.bloomgate.key.CaseEncoder;
import io.bloomgate.key.KeyEncoder;
import io.bloomgate.key.TextEncoder;
import io.bloomgate.sql.Identifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the columns that a guard names, and refuses them if their keys cannot be predicted. */
public abstract class ColumnReader {
  /**
   * These only tell which values compare as they are bound, so no collation needs to be learned for
   * them.
   */
  private static final KeyEncoder ANY_TEXT = new CaseEncoder(CaseEncoder.Blind.UNPREDICTABLY, 0, 0);

  private static final KeyEncoder ASCII_TEXT =
      requireNonNull(new CaseEncoder(CaseEncoder.Blind.ALWAYS, 0, 0).narrower());

  protected final Connection own;

  protected ColumnReader(Connection own) {
    this.own = own;
  }

  /** The table's columns, in order. */
  protected abstract List<Attribute> attributes(Relation table) throws SQLException;

  /** Chooses the encoder for a column's type and collation. */
  protected abstract KeyEncoder encoder(Attribute column, String label)
      throws SQLException, Refusal;

  /** What JDBC's metadata calls the table's catalog, or null for the connection's own. */
  protected abstract @Nullable String catalogOf(Relation table);

  /** Whether a table and its partitions all have the same columns in the same order. */
  protected abstract boolean haveSameColumns(List<Relation> tables) throws SQLException;

  /** Returns null while the table or one of the columns is missing. */
  public final @Nullable Column read(Catalog catalog, List<String> path, KeyNames wanted)
      throws SQLException, Refusal {
    Relation relation = find(catalog, path, wanted.schema, wanted.table);
    if (relation == null) {
      return null;
    }
    for (Relation store : relation.withDescendants()) {
      store.checkGuardable(catalog.logged);
    }
    Table table = catalog.tables == null ? null : catalog.tables.get(relation);
    if (table == null) {
      table = readTable(catalog, relation);
      if (catalog.tables != null) {
        catalog.tables.put(relation, table);
      }
    }
    List<Attribute> attributes = table.attributes;
    List<Attribute> parts = new ArrayList<>();
    for (String name : wanted.columns) {
      Attribute part = pick(attributes, a -> a.name, name, catalog.columnCasing);
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    UnseenWriters unseen = new UnseenWriters(catalog, relation);
    for (Attribute part : parts) {
      accept(part, relation, table, catalog, unseen);
    }
    if (catalog.logged) {
      checkDecodable(relation, attributes);
    }
    List<RowKey> keys = new ArrayList<>();
    KeyEncoder first = requireNonNull(parts.get(0).encoder);
    KeyEncoder narrower =
        catalog.shared && parts.size() == 1 && first instanceof TextEncoder
            ? ((TextEncoder) first).narrower()
            : null;
    if (narrower != null) {
      keys.add(new RowKey(parts, singletonList(narrower), false));
    }
    keys.add(keyOf(parts, narrower != null));
    List<Attribute> wider = widen(wanted, relation, table, catalog, unseen);
    if (!wider.isEmpty() && !wider.equals(parts)) {
      keys.add(keyOf(wider, true));
    }
    return new Column(relation, keys, table);
  }

  /** Asks the database for all that does not depend on the key. */
  protected Table readTable(Catalog catalog, Relation relation) throws SQLException {
    List<Attribute> attributes = describe(catalog, relation);
    UnseenWriters unseen = new UnseenWriters(catalog, relation);
    List<Cascade> cascades = new ArrayList<>();
    for (Attribute column : attributes) {
      column.naming = namingEncoder(column, unseen);
    }
    if (relation.withDescendants().stream().anyMatch(store -> !store.cascadingParents.isEmpty())
        || attributes.stream().anyMatch(column -> column.cascaded)) {
      cascades =
          new Cascades(
                  catalog, own.getMetaData(), this::catalogOf, table -> describe(catalog, table))
              .into(relation, attributes);
    }
    List<Relation> family = relation.family();
    return new Table(
        attributes,
        relation.familyNames(),
        family.size() == 1 || haveSameColumns(family),
        family.size() > relation.withDescendants().size(),
        cascades,
        new Indexes(own.getMetaData(), catalogOf(relation), relation, attributes));
  }

  /** The order of a key's columns must not matter, since processes may share a filter. */
  private static RowKey keyOf(List<Attribute> columns, boolean isExtra) {
    List<Attribute> parts =
        columns.stream().sorted(Comparator.comparing(column -> column.name)).collect(toList());
    return new RowKey(
        parts, parts.stream().map(part -> requireNonNull(part.encoder)).collect(toList()), isExtra);
  }

  /**
   * For a query: the narrowest unique index that its equalities cover, else the columns that it
   * compares with parameters.
   */
  private List<Attribute> widen(
      KeyNames wanted, Relation relation, Table table, Catalog catalog, UnseenWriters unseen)
      throws SQLException {
    List<Attribute> compared = new ArrayList<>();
    List<Attribute> withParameters = new ArrayList<>();
    for (String name : wanted.compared) {
      try {
        Attribute column = pick(table.attributes, a -> a.name, name, catalog.columnCasing);
        if (column != null && !compared.contains(column)) {
          accept(column, relation, table, catalog, unseen);
          compared.add(column);
          if (wanted.withParameters.contains(name)) {
            withParameters.add(column);
          }
        }
      } catch (Refusal e) {
        // The key does without a flag, a date or the like.
      }
    }
    return table.indexes.unique.stream()
        .filter(compared::containsAll)
        .findFirst()
        .orElse(withParameters);
  }

  private void accept(
      Attribute part, Relation relation, Table table, Catalog catalog, UnseenWriters unseen)
      throws SQLException, Refusal {
    String label = relation.name + "." + part.name;
    if (catalog.logged && part.computedUnlogged) {
      throw new Refusal(
          "the change log leaves out the values that the database computes for "
              + label
              + "; guard the column that they are computed from");
    }
    if (part.cascaded
        && (catalog.logged
            ? part.cascadeUnlogged
            : table.cascades.stream().noneMatch(cascade -> cascade.to.equals(part)))) {
      throw new Refusal(
          "a foreign key's ON UPDATE CASCADE gives "
              + label
              + " values that "
              + (catalog.logged
                  ? "the change log leaves out"
                  : "come from a table which this account cannot see")
              + "; guard the column that it references instead");
    }
    part.encoder = encoder(part, label);
    if (!catalog.logged) {
      unseen.check(part, table);
    }
  }

  private @Nullable KeyEncoder namingEncoder(Attribute column, UnseenWriters unseen)
      throws SQLException {
    if (column.changesWith != 0 || unseen.updates(column)) {
      return null;
    }
    if (column.text) {
      return column.plainText ? ANY_TEXT : ASCII_TEXT;
    }
    try {
      return encoder(column, column.name);
    } catch (Refusal e) {
      return null;
    }
  }

  /** The table's columns, with what its triggers and expressions do to them. */
  private List<Attribute> describe(Catalog catalog, Relation table) throws SQLException {
    List<Attribute> attributes = attributes(table);
    int position = 0;
    for (int i = 0; i < attributes.size(); i++) {
      Attribute column = attributes.get(i);
      column.index = i;
      column.position = column.visible && !column.afterHidden ? position : -1;
      position += column.visible ? 1 : 0;
    }
    for (Attribute column : attributes) {
      String computation = column.computation;
      column.computedOnInsert |= computation != null && !computation.isEmpty();
      column.changesWith = computation != null && computation.isEmpty() ? -1 : 0;
      for (Relation member : table.family()) {
        for (Trigger trigger : member.triggers) {
          // An update that moves a row to another partition fires the triggers of an insert.
          boolean onInsert = trigger.assigns(member.insert, column.name, catalog.columnCasing);
          column.computedOnInsert |= onInsert;
          column.changesWith |=
              trigger.assigns(member.update, column.name, catalog.columnCasing)
                      || (onInsert && !member.parents.isEmpty())
                  ? -1
                  : 0;
        }
      }
    }
    for (Attribute column : attributes) {
      for (Attribute input : attributes) {
        if (column.computation != null && mayMention(column.computation, input.name)) {
          column.changesWith |=
              input.computation != null || input.changesWith != 0 ? -1 : input.bit();
        }
      }
    }
    return attributes;
  }

  /**
   * A name that needs quoting or a character set may be spelled in ways that would not be found.
   */
  private static boolean mayMention(String expression, String column) {
    return !column.matches("\\w+")
        || Pattern.compile("(?i)\\b" + column + "\\b").matcher(expression).find();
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
            + ", whose equality Bloomgate cannot predict; guard a text, integer, decimal, UUID or binary"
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
