package io.bloomgate.guard;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.bloomgate.catalog.KeyNames;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.sql.Lexed;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.Rendering;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The column that a guard's settings name, as they spell it. */
public final class GuardTarget {
  private static final String[] TABLES = {"TABLE", "BASE TABLE"};

  public final KeyNames names;
  public final String table;

  /** Why the configured query cannot be guarded, or null. */
  public final @Nullable String refusal;

  private final @Nullable String onlyShape;

  public GuardTarget(GuardSettings settings, Syntax syntax) {
    String query = settings.query();
    if (query == null) {
      table = requireNonNull(settings.tableName());
      names = new KeyNames(settings.schemaName(), table, settings.columnNames());
      onlyShape = null;
      refusal = null;
      return;
    }
    Lexed lexed = Lexer.read(query, syntax);
    Plan plan = Recogniser.plan(lexed);
    Match match = keyOf(plan);
    onlyShape = Rendering.canonical(lexed);

    table = match == null ? "" : match.table.simple.text;
    names = match == null ? new KeyNames(null, "", singletonList("")) : namesOf(match, plan);
    refusal =
        match != null
            ? null
            : "guard."
                + settings.name()
                + ".query is not a lookup by key; write it like SELECT 1 FROM users WHERE"
                + " email = ?, or name the column in guard."
                + settings.name()
                + ".column";
  }

  /** The first column that is compared with a marker, or else with a literal. */
  public static @Nullable Match keyOf(Plan plan) {
    Lookup lookup = plan.lookup;
    if (lookup == null || lookup.matches.isEmpty()) {
      return null;
    }
    return lookup.matches.stream()
        .filter(match -> match.keys.get(0).index < plan.parameters)
        .findFirst()
        .orElse(lookup.matches.get(0));
  }

  private static KeyNames namesOf(Match first, Plan plan) {
    List<String> compared = new ArrayList<>();
    List<String> withParameters = new ArrayList<>();
    for (Match match : requireNonNull(plan.lookup).matches) {
      if (match.isOfSameRow(first)) {
        compared.add(match.column.text);
        if (match.keys.get(0).index < plan.parameters || plan.parameters == 0) {
          withParameters.add(match.column.text);
        }
      }
    }
    return new KeyNames(
        first.table.schema == null ? null : first.table.schema.text,
        first.table.simple.text,
        singletonList(first.column.text),
        compared,
        withParameters);
  }

  /** Whether a lookup may be this guard's, by its spelling alone. */
  public boolean resembles(Match match) {
    return match.table.simple.text.equalsIgnoreCase(table)
        && names.columns.stream().anyMatch(match.column.text::equalsIgnoreCase);
  }

  public boolean accepts(String canonicalText) {
    return onlyShape == null || onlyShape.equals(canonicalText);
  }

  /**
   * The schema that holds the table or, failing that, the one in which it would be created. Unlike
   * an inspection this is quick, so a process can join the roster before its first write.
   */
  public String schemaIn(Connection connection, List<String> path, boolean schemasAreDatabases)
      throws SQLException {
    String schema = names.schema;
    if (schema != null || (schemasAreDatabases && !path.isEmpty())) {
      return schema != null ? schema : path.get(0);
    }
    Set<String> holders = new HashSet<>();
    DatabaseMetaData metaData = connection.getMetaData();
    String stored =
        metaData.storesUpperCaseIdentifiers()
            ? table.toUpperCase(Locale.ROOT)
            : table.toLowerCase(Locale.ROOT);
    for (String spelling : new HashSet<>(Arrays.asList(table, stored))) {
      try (ResultSet tables = metaData.getTables(null, null, spelling, TABLES)) {
        while (tables.next()) {
          if (table.equalsIgnoreCase(tables.getString("TABLE_NAME"))) {
            holders.add(tables.getString(schemasAreDatabases ? "TABLE_CAT" : "TABLE_SCHEM"));
          }
        }
      }
    }
    holders.removeIf(name -> name == null || name.equalsIgnoreCase("information_schema"));
    for (String candidate : path) {
      if (holders.contains(candidate)) {
        return candidate;
      }
    }
    String current = holders.size() == 1 ? holders.iterator().next() : connection.getSchema();
    return current == null ? "" : current;
  }

  /** The name under which every process that writes this column joins the roster. */
  public String seatIn(String storedSchema) {
    return (storedSchema + "." + table + ".").toLowerCase(Locale.ROOT)
        + names.columns.stream()
            .map(column -> column.toLowerCase(Locale.ROOT))
            .sorted()
            .collect(joining(","));
  }

  public boolean isSameAs(GuardTarget other) {
    return seatIn(String.valueOf(names.schema))
            .equals(other.seatIn(String.valueOf(other.names.schema)))
        && Objects.equals(onlyShape, other.onlyShape);
  }

  @Override
  public String toString() {
    return names.toString();
  }
}
