package io.bloomgate.dialect;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A column that can be guarded. Two are equal when one filter serves both. */
public final class Column {
  public final String schema;
  public final String table;
  public final String name;

  /** Its index in an INSERT without a column list, or -1 if that is not certain. */
  public final int position;

  /** Omitting the column, or writing DEFAULT, may store a key. */
  public final boolean hasDefault;

  /** Writing NULL stores the default. */
  public final boolean defaultOnNull;

  /** The table's columns that can be compared with any string. */
  public final Set<String> textColumns;

  public final Keys keys;

  final Fold fold;
  private final String type;

  Column(Relation relation, Attribute attribute, int position, Set<String> textColumns, Fold fold) {
    this.schema = relation.schema;
    this.table = relation.name;
    this.name = attribute.name;
    this.position = position;
    this.hasDefault = attribute.hasDefault;
    this.defaultOnNull = attribute.defaultOnNull;
    this.textColumns = Collections.unmodifiableSet(textColumns);
    this.keys = fold;
    this.fold = fold;
    this.type = attribute.type + "(" + attribute.length + ") " + attribute.collation;
  }

  String quotedName(char quote) {
    return Sql.quote(name, quote);
  }

  String quotedTable(char quote) {
    return Sql.quote(schema, quote) + "." + Sql.quote(table, quote);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Column)) {
      return false;
    }
    Column that = (Column) other;
    return schema.equals(that.schema)
        && table.equals(that.table)
        && name.equals(that.name)
        && type.equals(that.type)
        && position == that.position
        && hasDefault == that.hasDefault
        && defaultOnNull == that.defaultOnNull;
  }

  @Override
  public int hashCode() {
    return Objects.hash(schema, table, name);
  }

  @Override
  public String toString() {
    return schema + "." + table + "." + name;
  }
}
