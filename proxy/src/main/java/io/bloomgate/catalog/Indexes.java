package io.bloomgate.catalog;

import static java.util.stream.Collectors.toList;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The indexes of a table over plain columns. They only choose how rows are found, so one that is
 * missed does no harm.
 */
public final class Indexes {
  /** The {@link Attribute#bit}s of the primary key. */
  public final long primaryKey;

  /** The columns of each unique index, the narrowest first. */
  public final List<List<Attribute>> unique = new ArrayList<>();

  /** The bits of the columns with which some index begins. */
  public final long leading;

  /**
   * @param catalog what JDBC calls the table's catalog, or null for the connection's own
   */
  Indexes(
      DatabaseMetaData about, @Nullable String catalog, Relation table, List<Attribute> attributes)
      throws SQLException {
    Map<String, Attribute> byName = new HashMap<>();
    attributes.forEach(column -> byName.put(column.name, column));
    Map<String, List<@Nullable Attribute>> columns = new TreeMap<>();
    long first = 0;
    long primary = 0;
    try (ResultSet rows = about.getIndexInfo(catalog, table.schema, table.name, false, true)) {
      while (rows.next()) {
        Attribute column = byName.get(rows.getString("COLUMN_NAME"));
        if (rows.getString("INDEX_NAME") != null && rows.getString("FILTER_CONDITION") == null) {
          first |= column != null && rows.getInt("ORDINAL_POSITION") == 1 ? column.bit() : 0;
          if (!rows.getBoolean("NON_UNIQUE")) {
            columns
                .computeIfAbsent(rows.getString("INDEX_NAME"), name -> new ArrayList<>())
                .add(column);
          }
        }
      }
    }
    try (ResultSet rows = about.getPrimaryKeys(catalog, table.schema, table.name)) {
      while (rows.next()) {
        Attribute column = byName.get(rows.getString("COLUMN_NAME"));
        primary |= column == null ? 0 : column.bit();
      }
    }
    for (List<@Nullable Attribute> index : columns.values()) {
      if (!index.contains(null)) {
        unique.add(index.stream().map(Objects::requireNonNull).collect(toList()));
      }
    }
    unique.sort(Comparator.comparing(List::size));
    leading = first;
    primaryKey = primary;
  }
}
