package io.bloomgate.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.bloomgate.key.KeyEncoder;
import io.bloomgate.key.TextEncoder;
import io.bloomgate.sql.Identifier;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The column, or the several columns, that a guard's filter is made from. */
public final class Column {
  public final String schema;
  public final String table;

  /** The name of the first key's column, or those of several with commas between. */
  public final String name;

  /** A row gives the filter one entry for each of these. */
  public final List<RowKey> keys;

  /** The columns that those are made of, each once, in the order in which they are selected. */
  public final List<Attribute> selected;

  public final Table definition;

  /** The table's columns that can be compared with any string. */
  public final Set<String> textColumns;

  /** Interned, and the same for two columns that one filter serves. */
  private final String signature;

  private final int[][] selectedAt;

  Column(Relation relation, List<RowKey> keys, Table definition) {
    schema = relation.schema;
    table = relation.name;
    this.keys = keys;
    this.definition = definition;
    name = keys.get(0).parts.stream().map(part -> part.name).collect(joining(","));
    selected = keys.stream().flatMap(key -> key.parts.stream()).distinct().collect(toList());
    selectedAt =
        keys.stream()
            .map(key -> key.parts.stream().mapToInt(selected::indexOf).toArray())
            .toArray(int[][]::new);
    textColumns =
        definition.attributes.stream()
            .filter(a -> a.plainText)
            .map(a -> a.name)
            .collect(Collectors.toSet());
    signature =
        (this
                + Arrays.deepToString(selectedAt)
                + selected.stream().map(Attribute::signature).collect(toList()))
            .intern();
  }

  /**
   * Whether both make the same keys of the same rows, whatever else has changed about the table.
   */
  @SuppressWarnings("ReferenceEquality")
  public boolean hasSameKeysAs(@Nullable Column other) {
    return other != null && signature == other.signature;
  }

  /** Gives the key of one of the {@link #selected} columns in one row. */
  private interface Row<X extends Exception> {
    long key(KeyEncoder encoder, int column) throws X;
  }

  /** Emits the keys of the current row of a query for the {@link #selected} columns. */
  public void keysOf(ResultSet row, LongConsumer sink) throws SQLException {
    emit((encoder, column) -> encoder.ofStored(row, column + 1), sink);
  }

  /** As {@link #keysOf}, without making strings. See {@link KeyEncoder#ofStoredBytes}. */
  public void keysOfBytes(ResultSet row, LongConsumer sink) throws SQLException {
    emit((encoder, column) -> encoder.ofStoredBytes(row, column + 1), sink);
  }

  /** Emits the keys of a row whose {@link #selected} columns a change log spells so. */
  public void keysOfLogged(@Nullable Object[] row, LongConsumer sink) {
    emit(
        (encoder, column) -> {
          Object value = row[column];
          return value == null
              ? 0
              : encoder.ofLogged(
                  value instanceof byte[] && encoder instanceof TextEncoder
                      ? decode((byte[]) value, selected.get(column))
                      : value);
        },
        sink);
  }

  private <X extends Exception> void emit(Row<X> row, LongConsumer sink) throws X {
    long last = 0;
    for (int k = 0; k < selectedAt.length; k++) {
      RowKey key = keys.get(k);
      long combined = 0;
      for (int part = 0; part < selectedAt[k].length; part++) {
        combined = key.combine(combined, part, row.key(key.encoder(part), selectedAt[k][part]));
      }
      if (combined != 0 && combined != last) {
        sink.accept(combined);
      }
      last = combined;
    }
  }

  /** MySQL's latin1 is windows-1252, whose five unused bytes stand for themselves. */
  private static String decode(byte[] bytes, Attribute column) {
    if (!column.collation.startsWith("latin1_")) {
      return new String(bytes, StandardCharsets.UTF_8);
    }
    char[] text = new String(bytes, Charset.forName("windows-1252")).toCharArray();
    for (int i = 0; i < text.length; i++) {
      text[i] = text[i] == 0xFFFD ? (char) (bytes[i] & 0xFF) : text[i];
    }
    return new String(text);
  }

  /** The query for all keys, to which a WHERE clause can be added. */
  public String select(char quote) {
    return selected.stream()
        .map(column -> Identifier.quote(column.name, quote))
        .collect(joining(", ", "SELECT ", " FROM " + quotedTable(quote)));
  }

  public String quotedTable(char quote) {
    return Identifier.quote(schema, quote) + "." + Identifier.quote(table, quote);
  }

  /** Equal if every write also has the same effect on both. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Column
        && hasSameKeysAs((Column) other)
        && definition.description().equals(((Column) other).definition.description());
  }

  @Override
  public int hashCode() {
    return signature.hashCode();
  }

  @Override
  public String toString() {
    return schema + "." + table + "." + name;
  }
}
