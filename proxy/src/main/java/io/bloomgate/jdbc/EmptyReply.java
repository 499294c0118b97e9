package io.bloomgate.jdbc;

import io.bloomgate.dialect.Trait;
import io.bloomgate.jdbc.forward.Forwarder;
import io.bloomgate.route.Reply;
import io.bloomgate.session.LookupExecution;
import io.bloomgate.sql.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the database replied when it found nothing: its columns, and no row or one. */
public final class EmptyReply implements Reply {
  /** Marks a conversion that was not learned. */
  static final Object UNREAD = new Object();

  private static final Pattern BLANK = Pattern.compile("(?i)1|t|true|(null|false|[f0.,])*+");

  final ColumnFacts[] columns;

  /** What {@code findColumn} says for each label, which matters when two are alike. */
  final int[] foundAs;

  final int type;
  final int requestedType;

  /** Old applications test for a row with {@code first()}, which H2 allows on any cursor. */
  final boolean firstMovesForward;

  final @Nullable ShownKey shownKey;
  final Value[] keySources;
  final Forwarder.@Nullable Factory statementFactory;
  final Forwarder.Factory metaDataFactory;
  private final Forwarder.Factory resultFactory;

  /** By column and {@link Getter}; null if there is no row. */
  private final @Nullable Object @Nullable [][] row;

  /**
   * @param hasRow whether the cursor is on the result's one row
   * @throws IllegalArgumentException if this reply cannot be replayed faithfully
   */
  EmptyReply(GuardedStatement statement, ResultSet result, boolean hasRow, LookupExecution asked)
      throws SQLException {
    ResultSetMetaData metaData = result.getMetaData();
    columns = new ColumnFacts[metaData.getColumnCount()];
    foundAs = new int[columns.length];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new ColumnFacts(metaData, i + 1);
      foundAs[i] = result.findColumn(columns[i].label);
    }
    List<@Nullable Object> key = asked.shownKey();
    keySources = asked.keySources();
    shownKey = key == null ? null : ShownKey.find(columns, key);
    row = hasRow ? readRow(result, columns.length) : null;
    type = result.getType();
    requestedType = statement.resultType;
    firstMovesForward = statement.connection.session.has(Trait.FIRST_MOVES_FORWARD);
    Statement raw = statement.delegate();
    statementFactory =
        statement instanceof GuardedPreparedStatement
            ? GuardedPreparedStatement.PREPARED.to(raw.getClass())
            : null;
    resultFactory = ReplayedResult.FORWARDING.to(result.getClass());
    metaDataFactory = ReplayedMetaData.FORWARDING.to(metaData.getClass());
  }

  @SuppressWarnings("EnumOrdinal") // an ordinal is only an index into this reply's own row
  private static @Nullable Object[][] readRow(ResultSet result, int columns) throws SQLException {
    @Nullable Object[][] cells = new Object[columns][Getter.values().length];
    for (int column = 1; column <= columns; column++) {
      Object value = result.getObject(column);
      if (!isImmutable(value)) {
        throw new IllegalArgumentException("a value could be changed by its reader");
      }
      Arrays.fill(cells[column - 1], UNREAD);
      for (Getter getter : Getter.values()) {
        try {
          if (getter.suits(value)) {
            cells[column - 1][getter.ordinal()] = getter.read(result, column);
          }
        } catch (SQLException | RuntimeException e) {
          // The driver refuses this conversion. A replay reruns the lookup to throw the driver's
          // error.
        }
      }
    }
    return cells;
  }

  private static boolean isImmutable(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof BigDecimal
        || value instanceof BigInteger
        || (value instanceof Number && value.getClass().getName().startsWith("java.lang."));
  }

  boolean hasRow() {
    return row != null;
  }

  @SuppressWarnings("EnumOrdinal") // an index into a table that lives as long as this JVM
  @Nullable Object cell(int column, Getter getter) {
    return row == null || column < 1 || column > row.length
        ? UNREAD
        : row[column - 1][getter.ordinal()];
  }

  /** Whether a result, with its cursor on the first row, is this very reply. */
  boolean isSameAs(ResultSet result) throws SQLException {
    boolean same = row != null;
    for (int column = 1; same && column <= columns.length; column++) {
      same = Objects.equals(result.getString(column), cell(column, Getter.STRING));
    }
    return same;
  }

  @Override
  public @Nullable String contents() {
    List<String> values = new ArrayList<>();
    for (int column = 1; hasRow() && column <= columns.length; column++) {
      values.add(String.valueOf(cell(column, Getter.STRING)));
    }
    String text = String.join(",", values);
    return BLANK.matcher(text).matches() ? null : text;
  }

  @Override
  public boolean canShow(List<@Nullable Object> key) {
    return shownKey == null || shownKey.hasRoomFor(key);
  }

  ReplayedResult replay(GuardedStatement statement, @Nullable Rerun rerun) {
    return (ReplayedResult) resultFactory.create(this, statement, rerun);
  }
}
