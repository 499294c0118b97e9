package io.bloomgate.database;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses the key to propose for a lookup: the widest that a guard with its query would get. */
final class KeyChoice {
  /** Reads a key's columns from the catalog. */
  interface Reader {
    @Nullable Column read(KeyNames names) throws SQLException, Refusal;
  }

  /** As a setting takes it, in the lookup's own spelling. */
  final String key;

  /** Whether no two rows share a key. */
  final boolean unique;

  private KeyChoice(Match match, List<String> columns, boolean unique) {
    key = spell(match, columns);
    this.unique = unique;
  }

  /**
   * Prefers a unique key in any table of the lookup, and then a key in the table of {@code
   * likeliest}. Returns null if the catalog has neither.
   */
  static @Nullable KeyChoice of(Plan plan, Match likeliest, Reader catalog)
      throws SQLException, Refusal {
    List<Match> open = new ArrayList<>(requireNonNull(plan.lookup).matches);
    open.remove(likeliest);
    open.add(0, likeliest);
    KeyChoice fallback = null;
    Refusal refusal = null;
    while (!open.isEmpty()) {
      Match first = open.remove(0);
      try {
        KeyChoice choice = inRowOf(first, plan, catalog);
        if (choice != null && choice.unique) {
          return choice;
        }
        fallback = first.isOfSameRow(likeliest) ? choice : fallback;
        open.removeIf(first::isOfSameRow);
      } catch (Refusal e) {
        refusal = refusal != null ? refusal : e;
      }
    }
    if (fallback == null && refusal != null) {
      throw refusal;
    }
    return fallback;
  }

  private static @Nullable KeyChoice inRowOf(Match first, Plan plan, Reader catalog)
      throws SQLException, Refusal {
    List<String> compared = columnsOf(plan, first::isOfSameRow);
    List<String> varying = varyingIn(plan, first);
    String schema = first.table.schema == null ? null : first.table.schema.text;
    String table = first.table.simple.text;
    Column column =
        catalog.read(
            new KeyNames(schema, table, singletonList(first.column.text), compared, varying));
    if (column == null) {
      return null;
    }
    List<Attribute> parts = column.keys.get(column.keys.size() - 1).parts;
    boolean unique = column.definition.indexes.unique.stream().anyMatch(parts::containsAll);
    for (Attribute left : column.definition.attributes) {
      boolean flag = left.type.matches("(?i)bool.*|bit.*|tinyint.*");
      if (!unique && !flag && !parts.contains(left) && isAmong(varying, left)) {
        // Of shop = ? AND day = ?, a filter of shops would never say "absent": throw day's refusal.
        catalog.read(new KeyNames(schema, table, singletonList(left.name)));
      }
    }
    List<String> names = new ArrayList<>();
    for (Attribute part : parts) {
      names.add(compared.stream().filter(part.name::equalsIgnoreCase).findAny().orElse(part.name));
    }
    return new KeyChoice(first, names, unique);
  }

  /** The columns of the match's row that are compared with markers, or else with literals. */
  static List<String> varyingIn(Plan plan, Match row) {
    List<String> marked =
        columnsOf(
            plan, match -> match.isOfSameRow(row) && match.keys.get(0).index < plan.parameters);
    return marked.isEmpty() ? columnsOf(plan, row::isOfSameRow) : marked;
  }

  private static List<String> columnsOf(Plan plan, Predicate<Match> test) {
    return requireNonNull(plan.lookup).matches.stream()
        .filter(test)
        .map(match -> match.column.text)
        .distinct()
        .collect(toList());
  }

  private static boolean isAmong(List<String> names, Attribute column) {
    return names.stream().anyMatch(column.name::equalsIgnoreCase);
  }

  /** These columns of the match's table, as a setting takes them. */
  static String spell(Match match, List<String> columns) {
    Identifier schema = match.table.schema;
    String table =
        (schema == null ? "" : quoted(schema.text) + ".") + quoted(match.table.simple.text);
    List<String> names = columns.stream().map(KeyChoice::quoted).collect(toList());
    return names.size() == 1
        ? table + "." + names.get(0)
        : table + "(" + String.join(", ", names) + ")";
  }

  private static String quoted(String name) {
    return name.matches("[\\p{L}\\p{N}_$]+") ? name : Identifier.quote(name, '`');
  }
}
