package io.bloomgate.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dialect.Trait;
import io.bloomgate.jdbc.forward.Forwarding;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The result of an answered lookup: no row, or one. The methods that frameworks call use the
 * learned reply. For anything else, misuse included, the lookup is run after all and the driver's
 * own result replies, so nothing here has to imitate a driver's errors.
 */
public abstract class ReplayedResult extends Facade implements ResultSet {
  static final Forwarding FORWARDING = new Forwarding(ReplayedResult.class);

  static final byte CURRENT = 0;

  /** {@code getMoreResults} has moved past it. */
  static final byte PASSED = 1;

  /** The application has the driver's statement, so only the driver knows what ran last. */
  static final byte DISOWNED = 2;

  private static final byte BEFORE = 0;
  private static final byte ON_ROW = 1;
  private static final byte AFTER = 2;

  final EmptyReply reply;
  private final GuardedStatement statement;

  /** Null until it is needed, while the statement still has this lookup's text and values. */
  private @Nullable Rerun rerun;

  private byte position = BEFORE;
  private boolean closed;

  /** What its statement makes of it: {@link #CURRENT}, {@link #PASSED} or {@link #DISOWNED}. */
  byte standing = CURRENT;

  /** {@link GuardedConnection#trips} when it was answered. */
  final short trips;

  /** The column that was read last, unless the driver's result knows of that read; else 0. */
  private short replayedColumn;

  /** The application can move the driver's cursor itself, so only the driver knows where it is. */
  private boolean exposed;

  protected ReplayedResult(EmptyReply reply, GuardedStatement statement, @Nullable Rerun rerun) {
    this.reply = reply;
    this.statement = statement;
    this.rerun = rerun;
    trips = statement.connection.trips;
  }

  /** The driver's result, with its cursor where ours is. */
  @Override
  protected final ResultSet delegate() throws SQLException {
    ResultSet real = rerun().result;
    if (real == null) {
      real = rerun().run(statement.connection, reply.requestedType);
      catchUp(real);
      if (!isOpen()) {
        rerun().close();
      }
    } else if (isOpen()) {
      catchUp(real);
    }
    return real;
  }

  /** Repeats the last read too, since {@code wasNull} is the driver's to answer from now on. */
  private void catchUp(ResultSet result) throws SQLException {
    if (replayedColumn != 0) {
      follow(result, ON_ROW);
      if (result.getRow() == 1) {
        result.getObject(replayedColumn);
      }
      replayedColumn = 0;
    }
    follow(result, position);
  }

  private void follow(ResultSet result, int wanted) throws SQLException {
    if (wanted < rerun().position) {
      result.beforeFirst();
      rerun().position = BEFORE;
    }
    if (rerun().position != wanted) {
      while (result.next() && wanted == AFTER) {
        // A row may have been inserted since.
      }
      rerun().position = wanted;
    }
  }

  /** Call it before the statement's text or values change, so that this result keeps its own. */
  final Rerun rerun() {
    if (rerun == null) {
      rerun = statement.rerun();
    }
    return rerun;
  }

  @Override
  protected final void escape(String call) {
    statement.escape(call);
  }

  @Override
  final void exposed() throws SQLException {
    // So that the driver's result leads back to the application's own statement.
    if (statement.isReplaying(this)) {
      statement.exposed();
    }
    giveWay();
  }

  boolean standsFor(ResultSet drivers) {
    return rerun != null && rerun.result == drivers;
  }

  /** Leaves every further call to the driver's result. */
  final void giveWay() throws SQLException {
    delegate();
    exposed = true;
  }

  /** The driver's metadata, which outlasts its result. */
  final ResultSetMetaData driversMetaData() throws SQLException {
    delegate();
    return requireNonNull(rerun().metaData);
  }

  final boolean isOpen() {
    // Old code returns a result after closing its connection, which some drivers allow.
    return !closed
        && !exposed
        && (statement.isUsable()
            || (!statement.closed
                && (statement.connection.keepsResultsOpen
                    || statement.connection.session.has(Trait.RESULT_OUTLIVES_CONNECTION))));
  }

  /** A label as the database would print it for this lookup's key. */
  final String shown(String label) {
    return reply.shownKey == null
        ? label
        : reply.shownKey.replaceIn(label, rerun().values(reply.keySources));
  }

  @Override
  public final boolean next() throws SQLException {
    if (!isOpen()) {
      return delegate().next();
    }
    return moveTo(position == BEFORE ? ON_ROW : AFTER);
  }

  private boolean moveTo(byte wanted) {
    position = wanted == ON_ROW && !reply.hasRow() ? AFTER : wanted;
    return position == ON_ROW;
  }

  private boolean scrolls() {
    return isOpen() && reply.type != TYPE_FORWARD_ONLY;
  }

  /** Lets the driver decide whether a forward-only cursor may move like this. */
  private boolean movedByDriver(boolean onRow, byte otherwise) {
    moveTo(onRow ? ON_ROW : otherwise);
    rerun().position = position;
    return position == ON_ROW;
  }

  @Override
  public final boolean first() throws SQLException {
    boolean allowed = scrolls() || (isOpen() && position == BEFORE && reply.firstMovesForward);
    return allowed ? moveTo(ON_ROW) : movedByDriver(delegate().first(), AFTER);
  }

  @Override
  public final boolean last() throws SQLException {
    return scrolls() ? moveTo(ON_ROW) : movedByDriver(delegate().last(), AFTER);
  }

  @Override
  public final void beforeFirst() throws SQLException {
    if (scrolls()) {
      moveTo(BEFORE);
    } else {
      delegate().beforeFirst();
      movedByDriver(false, BEFORE);
    }
  }

  @Override
  public final void afterLast() throws SQLException {
    delegate().afterLast();
    movedByDriver(false, AFTER);
  }

  @Override
  public final boolean previous() throws SQLException {
    return movedByDriver(delegate().previous(), BEFORE);
  }

  @Override
  public final boolean absolute(int row) throws SQLException {
    return (scrolls() && reply.hasRow() && Math.abs(row) == 1)
        ? moveTo(ON_ROW)
        : movedByDriver(delegate().absolute(row), row > 0 ? AFTER : BEFORE);
  }

  @Override
  public final boolean relative(int rows) throws SQLException {
    return movedByDriver(
        delegate().relative(rows), rows == 0 ? position : rows > 0 ? AFTER : BEFORE);
  }

  @Override
  public final boolean isBeforeFirst() throws SQLException {
    return isOpen() ? reply.hasRow() && position == BEFORE : delegate().isBeforeFirst();
  }

  @Override
  public final boolean isAfterLast() throws SQLException {
    return isOpen() ? reply.hasRow() && position == AFTER : delegate().isAfterLast();
  }

  @Override
  public final boolean isFirst() throws SQLException {
    return isOpen() ? position == ON_ROW : delegate().isFirst();
  }

  @Override
  public final boolean isLast() throws SQLException {
    return isOpen() ? position == ON_ROW : delegate().isLast();
  }

  @Override
  public final int getRow() throws SQLException {
    return !isOpen() ? delegate().getRow() : position == ON_ROW ? 1 : 0;
  }

  @Override
  public final int getType() throws SQLException {
    return isOpen() ? reply.type : delegate().getType();
  }

  @Override
  public final int getConcurrency() throws SQLException {
    return isOpen() ? CONCUR_READ_ONLY : delegate().getConcurrency();
  }

  @Override
  public final ResultSetMetaData getMetaData() throws SQLException {
    return isOpen()
        ? (ResultSetMetaData) reply.metaDataFactory.create(this, null, null)
        : delegate().getMetaData();
  }

  @Override
  public final @Nullable Statement getStatement() throws SQLException {
    // On a closed result, some drivers throw and some return null.
    return isOpen() || delegate().getStatement() != null ? statement : null;
  }

  @Override
  public final @Nullable SQLWarning getWarnings() throws SQLException {
    return isOpen() ? null : delegate().getWarnings();
  }

  @Override
  public final void clearWarnings() throws SQLException {
    if (!isOpen()) {
      delegate().clearWarnings();
    }
  }

  @Override
  public final int findColumn(String label) throws SQLException {
    ColumnFacts[] columns = reply.columns;
    for (int i = 0; i < columns.length && isOpen(); i++) {
      if (shown(columns[i].label).equalsIgnoreCase(label)) {
        return reply.foundAs[i];
      }
    }
    return delegate().findColumn(label);
  }

  private @Nullable Object read(int column, Getter getter) throws SQLException {
    Object value =
        (isOpen() && position == ON_ROW) ? reply.cell(column, getter) : EmptyReply.UNREAD;
    if (value == EmptyReply.UNREAD) {
      return getter.read(delegate(), column);
    }
    replayedColumn = (short) column;
    return value;
  }

  private Object primitive(int column, Getter getter) throws SQLException {
    return requireNonNull(read(column, getter));
  }

  @Override
  public final boolean wasNull() throws SQLException {
    return (replayedColumn != 0 && isOpen())
        ? reply.cell(replayedColumn, Getter.OBJECT) == null
        : delegate().wasNull();
  }

  @Override
  public final @Nullable String getString(int column) throws SQLException {
    return (String) read(column, Getter.STRING);
  }

  @Override
  public final boolean getBoolean(int column) throws SQLException {
    return (Boolean) primitive(column, Getter.BOOLEAN);
  }

  @Override
  public final byte getByte(int column) throws SQLException {
    return (Byte) primitive(column, Getter.BYTE);
  }

  @Override
  public final short getShort(int column) throws SQLException {
    return (Short) primitive(column, Getter.SHORT);
  }

  @Override
  public final int getInt(int column) throws SQLException {
    return (Integer) primitive(column, Getter.INT);
  }

  @Override
  public final long getLong(int column) throws SQLException {
    return (Long) primitive(column, Getter.LONG);
  }

  @Override
  public final float getFloat(int column) throws SQLException {
    return (Float) primitive(column, Getter.FLOAT);
  }

  @Override
  public final double getDouble(int column) throws SQLException {
    return (Double) primitive(column, Getter.DOUBLE);
  }

  @Override
  public final @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return (BigDecimal) read(column, Getter.BIG_DECIMAL);
  }

  @Override
  public final @Nullable Object getObject(int column) throws SQLException {
    return read(column, Getter.OBJECT);
  }

  @Override
  public final @Nullable Timestamp getTimestamp(int column) throws SQLException {
    return (Timestamp) read(column, Getter.TIMESTAMP);
  }

  @Override
  public final @Nullable Date getDate(int column) throws SQLException {
    return (Date) read(column, Getter.DATE);
  }

  @Override
  public final <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
    Getter getter = Getter.as(type);
    return getter == null ? delegate().getObject(column, type) : type.cast(read(column, getter));
  }

  @Override
  public final <T> @Nullable T getObject(String label, Class<T> type) throws SQLException {
    return getObject(findColumn(label), type);
  }

  @Override
  public final boolean isClosed() throws SQLException {
    return exposed ? delegate().isClosed() : !isOpen();
  }

  @Override
  public final void close() throws SQLException {
    boolean first = !closed;
    closed = true;
    if (first && rerun != null) {
      rerun.close();
    }
  }
}
