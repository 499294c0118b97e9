package io.bloomgate.database;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Column;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.Sql;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.KeySink;
import io.bloomgate.sql.Identifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.LongStream;

/** The queries that read the keys of some rows of a guarded table. */
final class RowQueries {
  /** Within every server's limit on markers and on the depth of an expression. */
  private static final int VALUES_IN_QUERY = 500;

  /** A result is held in memory whole, so a range of ids is read in pieces of this many rows. */
  private static final int ROWS_IN_QUERY = 20_000;

  private final OwnConnection own;
  private final Column column;
  private final KeySink sink;
  private final char quote;

  RowQueries(OwnConnection own, Column column, KeySink sink) {
    this.own = own;
    this.column = column;
    this.sink = sink;
    quote = own.dialect.quote();
  }

  /** Reads the rows whose ids are from the first to before the end. */
  void readIds(Attribute generated, long first, long end) throws SQLException {
    String id = Identifier.quote(generated.name, quote);
    for (long from = first; from < end; ) {
      long to = end;
      if (end - from > ROWS_IN_QUERY || end - from < 0) {
        List<Sql.Row> bound =
            Sql.rows(
                own.jdbc,
                "SELECT "
                    + id
                    + " FROM "
                    + column.quotedTable(quote)
                    + " WHERE "
                    + id
                    + " > "
                    + from
                    + " ORDER BY "
                    + id
                    + " LIMIT 1 OFFSET "
                    + ROWS_IN_QUERY);
        to = bound.isEmpty() ? end : Math.min(end, bound.get(0).number(0));
      }
      read(id + " >= ? AND " + id + " < ?", Arrays.asList(from, to));
      from = to;
    }
  }

  void read(List<Map<Attribute, List<Object>>> conditions) throws SQLException {
    List<String> alternatives = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < conditions.size(); i++) {
      StringJoiner all = new StringJoiner(" AND ");
      conditions
          .get(i)
          .forEach(
              (attribute, any) -> {
                all.add(
                    Identifier.quote(attribute.name, quote)
                        + " IN ("
                        + String.join(", ", Collections.nCopies(any.size(), "?"))
                        + ")");
                values.addAll(any);
              });
      alternatives.add(all.toString());
      if (values.size() >= VALUES_IN_QUERY || i == conditions.size() - 1) {
        read(String.join(" OR ", alternatives), values);
        alternatives.clear();
        values.clear();
      }
    }
  }

  private void read(String where, List<Object> values) throws SQLException {
    LongStream.Builder keys = LongStream.builder();
    try (PreparedStatement query =
        Sql.prepare(own.jdbc, column.select(quote) + " WHERE " + where)) {
      for (int i = 0; i < values.size(); i++) {
        bind(query, i + 1, values.get(i));
      }
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          column.keysOf(rows, keys);
        }
      }
    }
    long[] found = keys.build().toArray();
    sink.addAll(found, found.length);
  }

  private void bind(PreparedStatement query, int index, Object value) throws SQLException {
    if (value instanceof BigInteger) {
      query.setBigDecimal(index, new BigDecimal((BigInteger) value));
    } else if (!(value instanceof String) && !(value instanceof UUID)) {
      query.setObject(index, value);
    } else if (own.dialect.traits().contains(Trait.OTHER_TYPE_TAKES_TEXT)) {
      // The server then takes it for the column's own type, which may be a UUID or ignore case.
      query.setObject(index, value.toString(), Types.OTHER);
    } else {
      query.setString(index, value.toString());
    }
  }
}
