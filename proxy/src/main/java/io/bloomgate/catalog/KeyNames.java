package io.bloomgate.catalog;

import static java.util.Collections.emptyList;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The key that a guard asks for, by the names that a user typed. */
public final class KeyNames {
  public final @Nullable String schema;
  public final String table;
  public final List<String> columns;

  /** For a guard that is given as a query: all the columns that it compares with values. */
  public final List<String> compared;

  /** Those of them that it compares with parameters. */
  public final List<String> withParameters;

  public KeyNames(
      @Nullable String schema,
      String table,
      List<String> columns,
      List<String> compared,
      List<String> withParameters) {
    this.schema = schema;
    this.table = table;
    this.columns = columns;
    this.compared = compared;
    this.withParameters = withParameters;
  }

  public KeyNames(@Nullable String schema, String table, List<String> columns) {
    this(schema, table, columns, emptyList(), emptyList());
  }

  public KeyNames in(String otherSchema) {
    return new KeyNames(otherSchema, table, columns, compared, withParameters);
  }

  /** The table and its columns, without the schema. */
  public String bare() {
    return columns.size() == 1
        ? table + "." + columns.get(0)
        : table + "(" + String.join(", ", columns) + ")";
  }

  @Override
  public String toString() {
    return schema == null ? bare() : schema + "." + bare();
  }
}
