package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;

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

  public final @Nullable String schema;
  public final String table;
  public final String column;

  /** Why the configured query cannot be guarded, or null. */
  public final @Nullable String refusal;

  private final @Nullable String onlyShape;

  public GuardTarget(GuardSettings settings, Syntax syntax) {
    String query = settings.query();
    if (query == null) {
      schema = settings.schemaName();
      table = requireNonNull(settings.tableName());
      column = requireNonNull(settings.columnName());
      onlyShape = null;
      refusal = null;
      return;
    }
    Lexed lexed = Lexer.read(query, syntax);
    Match match = keyOf(Recogniser.plan(lexed));
    onlyShape = Rendering.canonical(lexed);
    schema = match == null || match.table.schema == null ? null : match.table.schema.text;
    table = match == null ? "" : match.table.simple.text;
    column = match == null ? "" : match.column.text;
    refusal =
        match != null
            ? null
            : "guard."
                + settings.name()
                + ".query is not a lookup by one column; write it like SELECT 1 FROM users WHERE"
                + " email = ?, or name the column in guard."
                + settings.name()
                + ".column";
  }

  /** The first column that is compared with a marker, or else with a literal. */
  static @Nullable Match keyOf(Plan plan) {
    Lookup lookup = plan.lookup;
    if (lookup == null || lookup.matches.isEmpty()) {
      return null;
    }
    return lookup.matches.stream()
        .filter(match -> match.keys.get(0).index < plan.parameters)
        .findFirst()
        .orElse(lookup.matches.get(0));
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
    return (storedSchema + "." + table + "." + column).toLowerCase(Locale.ROOT);
  }

  public boolean isSameAs(GuardTarget other) {
    return toString().equalsIgnoreCase(other.toString())
        && Objects.equals(onlyShape, other.onlyShape);
  }

  @Override
  public String toString() {
    return (schema == null ? "" : schema + ".") + table + "." + column;
  }
}
