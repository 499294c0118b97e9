package io.bloomgate.catalog;

import io.bloomgate.key.KeyEncoder;
import io.bloomgate.key.Keys;
import io.bloomgate.key.TextEncoder;
import io.bloomgate.sql.Identifier;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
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

  /** Its index among all the table's columns, as in the rows of a binlog. */
  public final int ordinal;

  /**
   * The tables whose writes may give it keys that the statement does not show. Empty unless a
   * change log is followed, since such a column is otherwise refused.
   */
  public final Set<String> unreadableWrites;

  public final Keys keys;

  public final KeyEncoder encoder;
  private final String type;
  private final boolean latin1;

  Column(
      Relation relation,
      Attribute attribute,
      int position,
      Set<String> textColumns,
      Set<String> unreadableWrites,
      KeyEncoder encoder) {
    this.schema = relation.schema;
    this.table = relation.name;
    this.name = attribute.name;
    this.position = position;
    this.hasDefault = attribute.hasDefault;
    this.defaultOnNull = attribute.defaultOnNull;
    this.textColumns = Collections.unmodifiableSet(textColumns);
    this.ordinal = attribute.ordinal;
    this.unreadableWrites = Collections.unmodifiableSet(unreadableWrites);
    this.latin1 = attribute.collation.startsWith("latin1_");
    this.keys = encoder;
    this.encoder = encoder;
    this.type = attribute.type + "(" + attribute.length + ") " + attribute.collation;
  }

  /** The key that a scan gives the value which a change log spells so; 0 if it has none. */
  public long keyOfLogged(Object value) {
    return encoder.ofLogged(
        value instanceof byte[] && encoder instanceof TextEncoder ? decode((byte[]) value) : value);
  }

  /** MySQL's latin1 is windows-1252, whose five unused bytes stand for themselves. */
  private String decode(byte[] bytes) {
    if (!latin1) {
      return new String(bytes, StandardCharsets.UTF_8);
    }
    char[] text = new String(bytes, Charset.forName("windows-1252")).toCharArray();
    for (int i = 0; i < text.length; i++) {
      text[i] = text[i] == 0xFFFD ? (char) (bytes[i] & 0xFF) : text[i];
    }
    return new String(text);
  }

  public String quotedName(char quote) {
    return Identifier.quote(name, quote);
  }

  public String quotedTable(char quote) {
    return Identifier.quote(schema, quote) + "." + Identifier.quote(table, quote);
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
        && ordinal == that.ordinal
        && unreadableWrites.equals(that.unreadableWrites)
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
