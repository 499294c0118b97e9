package io.bloomgate.jdbc;

import io.bloomgate.dialect.Trait;
import io.bloomgate.jdbc.Bindings.Setter;
import io.bloomgate.jdbc.BoundTypes.Way;
import io.bloomgate.jdbc.forward.Forwarder;
import io.bloomgate.jdbc.forward.Forwarding;
import io.bloomgate.route.ParsedStatement;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/**
 * A prepared statement that remembers what is bound to it. When its lookup has been answered
 * before, the driver is not asked to prepare it until something needs the driver, as preparing can
 * be a round trip of its own.
 */
public abstract class GuardedPreparedStatement extends GuardedStatement
    implements PreparedStatement {
  static final Forwarding PREPARED = new Forwarding(GuardedPreparedStatement.class);

  private static final byte NO_SLOT = -1;

  private final ParsedStatement sql;
  private Bindings bound = Bindings.NONE;
  private Preparation preparation = (on, text) -> on.prepareStatement(text);

  // The slot and the settings that are kept until the driver's statement is prepared.
  private byte slot = NO_SLOT;
  private @Nullable StatementSettings settings;

  protected GuardedPreparedStatement(
      GuardedConnection connection, @Nullable PreparedStatement raw, ParsedStatement sql) {
    super(connection, raw);
    this.sql = sql;
  }

  static PreparedStatement prepare(
      GuardedConnection connection,
      ParsedStatement sql,
      int resultType,
      Preparation preparation,
      @Nullable String text)
      throws SQLException {
    EmptyReply reply = (EmptyReply) connection.session.knownReply(sql, resultType);
    Forwarder.Factory deferred = reply == null ? null : reply.statementFactory;
    // Otherwise the driver makes the same of the text whenever it prepares it.
    boolean needsSlot = sql.modal || connection.session.has(Trait.STATEMENT_KEEPS_ITS_SCHEMA);
    int slot = deferred != null && needsSlot ? connection.unprepared.freeSlot() : NO_SLOT;
    GuardedPreparedStatement statement;
    if (deferred != null && !connection.wasClosed() && (slot >= 0 || !needsSlot)) {
      statement = (GuardedPreparedStatement) deferred.create(connection, null, sql);
      if (needsSlot) {
        statement.slot = (byte) slot;
        connection.unprepared.put(slot, statement);
      }
    } else {
      try {
        statement = wrap(connection, sql, preparation.on(connection.delegate(), text));
      } catch (SQLException e) {
        connection.session.transaction.mayFailUnseen();
        throw e;
      }
    }
    int kept = sql.parametersToKeep();
    statement.bound = kept == 0 ? Bindings.NONE : new Bindings(kept);
    statement.answering(resultType);
    statement.preparation = preparation;
    return statement;
  }

  /**
   * Wraps a callable statement. Its parameters can be set by name, so none is tracked and nothing
   * is answered.
   */
  static PreparedStatement call(
      GuardedConnection connection, ParsedStatement sql, CallableStatement raw) {
    return wrap(connection, sql, raw);
  }

  private static GuardedPreparedStatement wrap(
      GuardedConnection connection, ParsedStatement sql, PreparedStatement raw) {
    return (GuardedPreparedStatement) PREPARED.to(raw.getClass()).create(connection, raw, sql);
  }

  @Override
  protected final PreparedStatement delegate() throws SQLException {
    connection.deferred.send();
    return local();
  }

  @Override
  final PreparedStatement local() throws SQLException {
    return raw != null ? (PreparedStatement) raw : prepareNow();
  }

  private PreparedStatement prepareNow() throws SQLException {
    PreparedStatement statement;
    try {
      statement = preparation.on(connection.delegate(), sql.text);
    } catch (SQLException e) {
      connection.session.transaction.failed(e, false);
      throw e;
    }
    raw = statement;
    leaveSlot();
    if (closed) {
      statement.close();
      return statement;
    }
    if (settings != null) {
      settings.applyTo(statement);
    }
    bound.applyTo(statement);
    return statement;
  }

  private StatementSettings settings() {
    if (settings == null) {
      settings = new StatementSettings();
    }
    return settings;
  }

  private void leaveSlot() {
    if (slot != NO_SLOT) {
      connection.unprepared.put(slot, null);
      slot = NO_SLOT;
    }
  }

  private boolean isDeferred() {
    return raw == null && isUsable();
  }

  @Override
  final int resultTypeForText() {
    return 0;
  }

  @Override
  public final ResultSet executeQuery() throws SQLException {
    ResultSet answered = answer();
    return answered != null ? answered : claim(send(sql, bound, () -> delegate().executeQuery()));
  }

  @Override
  public final boolean execute() throws SQLException {
    return answer() != null || send(sql, bound, () -> delegate().execute());
  }

  private @Nullable ResultSet answer() throws SQLException {
    return answer(sql, bound, resultType);
  }

  @Override
  final @Nullable Rerun rerunAtOnce(ParsedStatement answered, EmptyReply reply) {
    // Its labels show the key, and can be read after the result has been closed.
    return reply.shownKey == null ? null : rerun();
  }

  @Override
  final Rerun rerun() {
    return new Rerun(preparation, sql, bound);
  }

  @Override
  public final int executeUpdate() throws SQLException {
    finishExecution();
    return send(sql, bound, () -> delegate().executeUpdate());
  }

  @Override
  public final long executeLargeUpdate() throws SQLException {
    finishExecution();
    return send(sql, bound, () -> delegate().executeLargeUpdate());
  }

  @Override
  public final void addBatch() throws SQLException {
    delegate().addBatch();
    batched(sql, bound.copy());
  }

  /**
   * Generated setters call this first, so that the marker's previous value is not taken for the
   * key.
   */
  @Override
  protected final void bindUnknown(int index) {
    remember(index, null);
  }

  private void remember(int index, @Nullable Object binding) {
    if (bound.covers(index)) {
      beforeRebinding();
      bound.set(index, binding);
    }
  }

  @Override
  final Bindings bindings() {
    return bound;
  }

  /**
   * Returns the driver's statement if a binding must go to it now. The value then counts as unknown
   * until the driver has accepted it.
   */
  private @Nullable PreparedStatement bindingTarget(int index) throws SQLException {
    if (isDeferred() && bound.covers(index)) {
      return null;
    }
    PreparedStatement statement = local();
    remember(index, null);
    return statement;
  }

  @Override
  public final void setString(int index, @Nullable String value) throws SQLException {
    if (value == null) {
      bind(index, null, Way.SETTER, 0, (on, i) -> on.setString(i, null));
      return;
    }
    PreparedStatement target = bindingTarget(index);
    if (target != null) {
      target.setString(index, value);
    }
    remember(index, value);
  }

  @Override
  public final void setInt(int index, int value) throws SQLException {
    PreparedStatement target = bindingTarget(index);
    if (target != null) {
      target.setInt(index, value);
    }
    remember(index, value);
  }

  @Override
  public final void setLong(int index, long value) throws SQLException {
    PreparedStatement target = bindingTarget(index);
    if (target != null) {
      target.setLong(index, value);
    }
    remember(index, value);
  }

  private void bind(int index, @Nullable Object value, Way way, int sqlType, Setter setter)
      throws SQLException {
    bind(index, value, bound.covers(index) ? BoundTypes.of(value, way, sqlType) : 0, setter);
  }

  private void bind(int index, @Nullable Object value, int type, Setter setter)
      throws SQLException {
    PreparedStatement target = type == 0 ? delegate() : bindingTarget(index);
    if (target != null) {
      remember(index, null);
      setter.set(target, index);
    }
    if (type != 0) {
      remember(index, new Bindings.Bound(value, type, setter));
    }
  }

  /** A copy of a mutable value, if it is to be remembered. */
  @SuppressWarnings("unchecked") // a copy has the class of its original
  private <T> T frozen(int index, T value) {
    Object copy = bound.covers(index) ? BoundTypes.frozen(value) : null;
    return copy == null ? value : (T) copy;
  }

  @Override
  public final void setShort(int index, short value) throws SQLException {
    bind(index, value, Way.SETTER, 0, (on, i) -> on.setShort(i, value));
  }

  @Override
  public final void setByte(int index, byte value) throws SQLException {
    bind(index, value, Way.SETTER, 0, (on, i) -> on.setByte(i, value));
  }

  @Override
  public final void setBoolean(int index, boolean value) throws SQLException {
    bind(index, value, Way.SETTER, 0, (on, i) -> on.setBoolean(i, value));
  }

  @Override
  public final void setDouble(int index, double value) throws SQLException {
    bind(index, value, Way.SETTER, 0, (on, i) -> on.setDouble(i, value));
  }

  @Override
  public final void setBigDecimal(int index, BigDecimal value) throws SQLException {
    bind(index, value, Way.SETTER, 0, (on, i) -> on.setBigDecimal(i, value));
  }

  @Override
  public final void setNString(int index, String value) throws SQLException {
    int type =
        BoundTypes.isNational(value, connection.session.traits())
            ? BoundTypes.of(value, Way.VARIANT, 0)
            : 0;
    bind(index, value, type, (on, i) -> on.setNString(i, value));
  }

  @Override
  public final void setNull(int index, int sqlType) throws SQLException {
    bind(index, null, Way.VARIANT, sqlType, (on, i) -> on.setNull(i, sqlType));
  }

  @Override
  public final void setBytes(int index, byte[] value) throws SQLException {
    byte[] copy = frozen(index, value);
    bind(index, copy, Way.SETTER, 0, (on, i) -> on.setBytes(i, copy));
  }

  @Override
  public final void setDate(int index, Date value) throws SQLException {
    Date copy = frozen(index, value);
    bind(index, copy, Way.SETTER, 0, (on, i) -> on.setDate(i, copy));
  }

  @Override
  public final void setTimestamp(int index, Timestamp value) throws SQLException {
    Timestamp copy = frozen(index, value);
    bind(index, copy, Way.SETTER, 0, (on, i) -> on.setTimestamp(i, copy));
  }

  @Override
  public final void setTimestamp(int index, Timestamp value, @Nullable Calendar calendar)
      throws SQLException {
    Timestamp copy = frozen(index, value);
    Calendar zone =
        calendar != null && bound.covers(index) ? (Calendar) calendar.clone() : calendar;
    bind(index, copy, Way.VARIANT, 0, (on, i) -> on.setTimestamp(i, copy, zone));
  }

  @Override
  public final void setArray(int index, Array value) throws SQLException {
    bindArray(index, value, (on, i) -> on.setArray(i, value));
  }

  /** Only {@code = ANY(?)} needs the elements, which the driver may have to parse. */
  private void bindArray(int index, @Nullable Object array, Setter setter) throws SQLException {
    PreparedStatement target = delegate();
    remember(index, null);
    setter.set(target, index);
    if (sql.takesArrayAt(index - 1)) {
      remember(index, BoundTypes.ofArray(array, setter));
    }
  }

  @Override
  public final void setObject(int index, Object value) throws SQLException {
    if (BoundTypes.isArray(value)) {
      bindArray(index, value, (on, i) -> on.setObject(i, value));
      return;
    }
    Object copy = frozen(index, value);
    bind(index, copy, Way.OBJECT, 0, (on, i) -> on.setObject(i, copy));
  }

  @Override
  public final void setObject(int index, Object value, int sqlType) throws SQLException {
    if (sqlType == Types.ARRAY) {
      bindArray(index, value, (on, i) -> on.setObject(i, value, sqlType));
      return;
    }
    Object copy = frozen(index, value);
    boolean known = BoundTypes.isUnconverted(value, sqlType, connection.session.traits());
    int type = known ? BoundTypes.of(value, Way.TYPED_OBJECT, sqlType) : 0;
    bind(index, copy, type, (on, i) -> on.setObject(i, copy, sqlType));
  }

  @Override
  public final void setObject(int index, Object value, SQLType sqlType) throws SQLException {
    // Not every driver has this method, so the driver is always the one to accept it.
    remember(index, null);
    delegate().setObject(index, value, sqlType);
    int number = sqlType instanceof JDBCType ? sqlType.getVendorTypeNumber() : Types.NULL;
    Object copy = frozen(index, value);
    int type = BoundTypes.of(value, Way.TYPED_OBJECT, number);
    if (type != 0 && BoundTypes.isUnconverted(value, number, connection.session.traits())) {
      remember(index, new Bindings.Bound(copy, type, (on, i) -> on.setObject(i, copy, sqlType)));
    }
  }

  @Override
  public final void clearParameters() throws SQLException {
    if (!isDeferred()) {
      local().clearParameters();
    }
    beforeClearing();
    bound.clear();
  }

  @Override
  public final void setMaxRows(int rows) throws SQLException {
    if (isDeferred() && rows >= 0) {
      settings().maxRows = rows;
    } else {
      local().setMaxRows(rows);
    }
  }

  @Override
  public final void setFetchSize(int rows) throws SQLException {
    if (isDeferred() && rows > 0 && (settings().maxRows <= 0 || rows <= settings().maxRows)) {
      settings().fetchSize = rows;
    } else {
      local().setFetchSize(rows);
    }
  }

  @Override
  public final void setQueryTimeout(int seconds) throws SQLException {
    if (isDeferred() && seconds >= 0 && !connection.session.has(Trait.QUERY_TIMEOUT_IS_SHARED)) {
      settings().queryTimeout = seconds;
    } else {
      super.setQueryTimeout(seconds);
    }
  }

  @Override
  public final int getMaxRows() throws SQLException {
    if (!isDeferred()) {
      return local().getMaxRows();
    }
    return settings != null && settings.maxRows != StatementSettings.UNSET
        ? settings.maxRows
        : connection.unprepared.defaults().maxRows;
  }

  @Override
  public final int getFetchSize() throws SQLException {
    if (!isDeferred()) {
      return local().getFetchSize();
    }
    return settings != null && settings.fetchSize != StatementSettings.UNSET
        ? settings.fetchSize
        : connection.unprepared.defaults().fetchSize;
  }

  @Override
  public final int getQueryTimeout() throws SQLException {
    if (!isDeferred()) {
      connection.deferred.beforeDriverQuery();
      return local().getQueryTimeout();
    }
    return settings != null && settings.queryTimeout != StatementSettings.UNSET
        ? settings.queryTimeout
        : connection.unprepared.defaults().queryTimeout;
  }

  @Override
  public final int getResultSetType() throws SQLException {
    return isDeferred() && resultType == ResultSet.TYPE_FORWARD_ONLY
        ? resultType
        : local().getResultSetType();
  }

  @Override
  public final void cancel() throws SQLException {
    // cancel() comes from another thread, so it must not prepare the statement.
    Statement running = raw;
    if (running != null) {
      running.cancel();
    }
  }

  @Override
  public final void close() throws SQLException {
    leaveSlot();
    super.close();
  }
}
