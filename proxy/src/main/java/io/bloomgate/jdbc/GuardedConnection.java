package io.bloomgate.jdbc;

import io.bloomgate.jdbc.forward.Forwarding;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.session.DeferredCalls;
import io.bloomgate.session.Session;
import io.bloomgate.session.StatementExecution;
import io.bloomgate.session.Transaction;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection that reports its statements and the ends of its transactions to a session. */
public abstract class GuardedConnection extends Facade implements Connection {
  private static final Forwarding FORWARDING = new Forwarding(GuardedConnection.class);

  private interface Call {
    void run() throws SQLException;
  }

  final Connection raw;
  final Session session;
  final Unprepared unprepared;
  final DeferredCalls deferred;

  /** MariaDB's driver lets a result be read after its statement has been executed again. */
  final boolean keepsResultsOpen;

  private final Transaction transaction;

  /** A vendor's pool closes its handles and keeps the physical connection, and so the session. */
  private final boolean handle;

  private final AtomicReference<@Nullable StatementExecution> stream = new AtomicReference<>();

  /** How many rows the last statement had if it was answered, and otherwise -1. */
  private int answeredRows = -1;

  /** Moves, and wraps around, with each statement that is sent and each end of a transaction. */
  short trips;

  private volatile boolean closed;

  protected GuardedConnection(Connection raw, Session session, Boolean handle) {
    this.raw = raw;
    this.session = session;
    this.transaction = session.transaction;
    this.deferred = session.deferred;
    this.handle = handle;
    this.unprepared = new Unprepared(raw, deferred);
    this.keepsResultsOpen = session.keepsResultsOpen();
  }

  public static GuardedConnection wrap(Connection raw, Session session) {
    return (GuardedConnection) FORWARDING.to(raw.getClass()).create(raw, session, false);
  }

  static GuardedConnection wrapHandle(Connection raw, Session session) {
    return (GuardedConnection) FORWARDING.to(raw.getClass()).create(raw, session, true);
  }

  @Override
  protected final Connection delegate() throws SQLException {
    deferred.send();
    return raw;
  }

  @Override
  protected final void escape(String call) {
    // The schema may change unseen from now on.
    unprepared.prepareAll();
    session.escape(call);
  }

  @Override
  protected final Object follow(Object returned, String call) {
    Object watched =
        session.dialect == null
            ? null
            : session.dialect.watch(
                raw, call, returned, new ReportedStatements(session, this::beforeSending));
    return watched != null ? watched : super.follow(returned, call);
  }

  @Override
  public final Statement createStatement() throws SQLException {
    return GuardedStatement.wrap(this, raw.createStatement())
        .answering(ResultSet.TYPE_FORWARD_ONLY);
  }

  @Override
  public final Statement createStatement(int type, int concurrency) throws SQLException {
    return GuardedStatement.wrap(this, raw.createStatement(type, concurrency))
        .answering(answerable(type, concurrency));
  }

  @Override
  public final Statement createStatement(int type, int concurrency, int holdability)
      throws SQLException {
    return GuardedStatement.wrap(this, raw.createStatement(type, concurrency, holdability))
        .answering(answerable(type, concurrency));
  }

  /** An updatable result can be inserted into, so it has to be the driver's. */
  private static int answerable(int type, int concurrency) {
    return concurrency == ResultSet.CONCUR_READ_ONLY && type == (short) type ? type : 0;
  }

  @Override
  public final PreparedStatement prepareStatement(String sql) throws SQLException {
    return prepare(sql, ResultSet.TYPE_FORWARD_ONLY, Connection::prepareStatement);
  }

  @Override
  public final PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    return prepare(
        sql,
        answerable(type, concurrency),
        (on, text) -> on.prepareStatement(text, type, concurrency));
  }

  @Override
  public final PreparedStatement prepareStatement(
      String sql, int type, int concurrency, int holdability) throws SQLException {
    return prepare(
        sql,
        answerable(type, concurrency),
        (on, text) -> on.prepareStatement(text, type, concurrency, holdability));
  }

  @Override
  public final PreparedStatement prepareStatement(String sql, int generatedKeys)
      throws SQLException {
    return prepare(
        sql,
        generatedKeys == Statement.NO_GENERATED_KEYS ? ResultSet.TYPE_FORWARD_ONLY : 0,
        (on, text) -> on.prepareStatement(text, generatedKeys));
  }

  @Override
  public final PreparedStatement prepareStatement(String sql, int[] columns) throws SQLException {
    return prepare(sql, 0, (on, text) -> on.prepareStatement(text, columns));
  }

  @Override
  public final PreparedStatement prepareStatement(String sql, String[] columns)
      throws SQLException {
    return prepare(sql, 0, (on, text) -> on.prepareStatement(text, columns));
  }

  private PreparedStatement prepare(@Nullable String text, int resultType, Preparation preparation)
      throws SQLException {
    ParsedStatement sql = session.prepare(text == null ? "" : text);
    return GuardedPreparedStatement.prepare(this, sql, resultType, preparation, text);
  }

  @Override
  public final CallableStatement prepareCall(String sql) throws SQLException {
    return call(sql, delegate().prepareCall(sql));
  }

  @Override
  public final CallableStatement prepareCall(String sql, int type, int concurrency)
      throws SQLException {
    return call(sql, delegate().prepareCall(sql, type, concurrency));
  }

  @Override
  public final CallableStatement prepareCall(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return call(sql, delegate().prepareCall(sql, type, concurrency, holdability));
  }

  private CallableStatement call(@Nullable String text, CallableStatement statement) {
    ParsedStatement sql = session.prepare(text == null ? "" : text);
    return (CallableStatement) GuardedPreparedStatement.call(this, sql, statement);
  }

  @Override
  public final DatabaseMetaData getMetaData() throws SQLException {
    return GuardedMetaData.wrap(this, raw.getMetaData());
  }

  @Override
  public final void commit() throws SQLException {
    transaction.ended(end(deferred::commit), true);
  }

  @Override
  public final void rollback() throws SQLException {
    transaction.ended(end(deferred::rollback), false);
  }

  @Override
  public final void setAutoCommit(boolean on) throws SQLException {
    transaction.autoCommitSet(end(() -> deferred.setAutoCommit(on)), on);
  }

  private long end(Call call) throws SQLException {
    // The driver may have replayed the transaction on another server, whose guards must know.
    session.followDriver();
    trips++;
    long mark = transaction.ending();
    try {
      call.run();
      return streamEnded() ? transaction.ending() : mark;
    } catch (SQLException | RuntimeException | Error e) {
      transaction.endFailed(e);
      throw e;
    }
  }

  @Override
  public final void rollback(Savepoint savepoint) throws SQLException {
    watch(() -> delegate().rollback(savepoint));
    transaction.rolledBackToSavepoint();
  }

  @Override
  public final void setTransactionIsolation(int level) throws SQLException {
    watch(() -> deferred.setTransactionIsolation(level));
    session.isolationSet(level);
  }

  @Override
  public final void setReadOnly(boolean on) throws SQLException {
    watch(() -> deferred.setReadOnly(on));
    transaction.readOnlySet(on);
  }

  @Override
  public final boolean getAutoCommit() throws SQLException {
    return deferred.getAutoCommit();
  }

  @Override
  public final boolean isReadOnly() throws SQLException {
    return deferred.isReadOnly();
  }

  @Override
  public final int getTransactionIsolation() throws SQLException {
    return deferred.getTransactionIsolation();
  }

  // Pools make the next six calls between transactions. None depends on a deferred call, and
  // sending one here would escape the time limit of the pool's validation.

  @Override
  public final boolean isClosed() throws SQLException {
    return raw.isClosed();
  }

  @Override
  public final @Nullable SQLWarning getWarnings() throws SQLException {
    return raw.getWarnings();
  }

  @Override
  public final void clearWarnings() throws SQLException {
    raw.clearWarnings();
  }

  @Override
  public final int getNetworkTimeout() throws SQLException {
    return raw.getNetworkTimeout();
  }

  @Override
  public final void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    raw.setNetworkTimeout(executor, millis);
  }

  @Override
  public final boolean isValid(int seconds) throws SQLException {
    try {
      deferred.beforeDriverQuery();
    } catch (SQLException e) {
      return false;
    }
    boolean valid = raw.isValid(seconds);
    if (valid) {
      session.contacted();
    } else {
      deferred.doubt();
    }
    return valid;
  }

  @Override
  public final void setSchema(String schema) throws SQLException {
    rename(() -> delegate().setSchema(schema));
  }

  @Override
  public final void setCatalog(String catalog) throws SQLException {
    rename(() -> delegate().setCatalog(catalog));
  }

  private void rename(Call call) throws SQLException {
    unprepared.prepareAll();
    try {
      watch(call);
    } finally {
      session.namesChanged();
    }
  }

  private void watch(Call call) throws SQLException {
    trips++;
    try {
      call.run();
    } catch (SQLException | RuntimeException | Error e) {
      transaction.failed(e, false);
      throw e;
    }
  }

  @Override
  public final void close() throws SQLException {
    close(deferred::close);
  }

  @Override
  public final void abort(Executor executor) throws SQLException {
    // H2 ignores it, and the others may close later; until then the connection still works.
    raw.abort(executor);
    if (raw.isClosed()) {
      close(() -> {});
    }
  }

  private void close(Call call) throws SQLException {
    boolean first = !closed;
    closed = true;
    if (!first) {
      call.run();
    } else if (handle) {
      session.handedBack();
      call.run();
    } else {
      session.closing();
      try {
        call.run();
      } finally {
        session.closed();
      }
    }
  }

  /** A write has returned its first rows, and may still be running. */
  final void streams(StatementExecution execution) {
    execution.resumeBuilds();
    stream.set(execution);
  }

  final boolean takeStream(StatementExecution execution) {
    return stream.compareAndSet(execution, null);
  }

  /**
   * Ends a streamed write once a later call has returned, which proves that it has finished. Its
   * statement may never be closed.
   */
  final boolean streamEnded() {
    StatementExecution ended = stream.get();
    if (ended == null || !takeStream(ended)) {
      return false;
    }
    ended.succeeded(position -> -1);
    return true;
  }

  final void answered(EmptyReply reply) {
    int rows = reply.hasRow() ? 1 : 0;
    // A needless write would take the cache line from a thread that uses the neighbouring object.
    if (answeredRows != rows) {
      answeredRows = rows;
    }
  }

  /**
   * Catches up on skipped work that this statement could notice: deferred prepares, and the row
   * count of an answered lookup.
   */
  final void beforeSending(ParsedStatement sql) throws SQLException {
    if (sql.mayChangeNames()) {
      unprepared.prepareAll();
      unprepared.forgetDefaults();
    }
    // MySQL's FOUND_ROWS() would describe the query before the one that was answered.
    if (answeredRows >= 0 && sql.asksAboutLastStatement()) {
      try (Statement statement = delegate().createStatement()) {
        statement.execute("SELECT 1 LIMIT " + answeredRows);
      }
    }
    answeredRows = -1;
    trips++;
  }

  /** A vendor's pool has taken the handle back. */
  final void revoked() {
    closed = true;
  }

  /** Whether the application has closed it. Asks the driver nothing. */
  final boolean wasClosed() {
    return closed;
  }

  @Override
  public final String toString() {
    return raw.toString();
  }
}
