package io.bloomgate.jdbc;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dialect.Trait;
import io.bloomgate.jdbc.forward.Forwarding;
import io.bloomgate.route.Decision;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.session.LookupCheck;
import io.bloomgate.session.LookupExecution;
import io.bloomgate.session.SchemaEpoch;
import io.bloomgate.session.StatementExecution;
import io.bloomgate.session.Transaction;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement that answers the lookups it can, and reports all that it sends. */
public abstract class GuardedStatement extends Facade implements Statement {
  static final Forwarding FORWARDING = new Forwarding(GuardedStatement.class);

  /** One of the driver's ways to execute. */
  interface Call<T> {
    T run() throws SQLException;
  }

  final GuardedConnection connection;
  private final SchemaEpoch names;

  /** Null while a prepared statement has not been needed. */
  @Nullable Statement raw;

  /** The type of result that can be replayed; zero if none can. */
  short resultType;

  boolean closed;

  /** Set while the last execution was answered, so that the driver knows nothing of it. */
  private @Nullable ReplayedResult replay;

  private @Nullable GuardedResult result;
  private @Nullable LookupExecution unclaimed;
  private @Nullable StatementExecution streaming;

  private @Nullable Batch batch;

  protected GuardedStatement(GuardedConnection connection, @Nullable Statement raw) {
    this.connection = connection;
    this.names = connection.session.names();
    this.raw = raw;
  }

  static GuardedStatement wrap(GuardedConnection connection, Statement raw) {
    return (GuardedStatement) FORWARDING.to(raw.getClass()).create(connection, raw, null);
  }

  final Statement answering(int type) {
    resultType = (short) type;
    return this;
  }

  @Override
  protected Statement delegate() throws SQLException {
    connection.deferred.send();
    return local();
  }

  /** The driver's statement, for a call that does not depend on the transaction. */
  Statement local() throws SQLException {
    return requireNonNull(raw);
  }

  @Override
  protected final void escape(String call) {
    connection.escape(call);
  }

  @Override
  protected final @Nullable Object adopt(@Nullable Object returned) {
    return returned instanceof ResultSet
        ? GuardedResult.wrap(connection, this, (ResultSet) returned)
        : returned;
  }

  /**
   * Generated setters call this when the driver made the statement itself and it is really a
   * prepared one. Its SQL is unknown, so it may write unseen.
   */
  protected void bindUnknown(int index) {
    escape("a parameter setter of the driver's own statement");
  }

  /** The driver's statement can be asked for the current result, which may then be read unseen. */
  @Override
  final void exposed() throws SQLException {
    dropUnclaimed();
    if (result != null) {
      result.exposed();
    }
    ReplayedResult last = answered();
    if (last != null) {
      repeat(last);
      last.standing = ReplayedResult.DISOWNED;
    }
  }

  /** The last execution's result, if that was answered and the driver knows nothing of it. */
  private @Nullable ReplayedResult answered() {
    return replay != null && replay.standing != ReplayedResult.DISOWNED ? replay : null;
  }

  /** Whether this is the result of the statement's last execution. */
  final boolean isReplaying(ReplayedResult asked) {
    return replay == asked;
  }

  /** Runs an answered lookup on the driver's statement after all, unless that would show. */
  private void repeat(ReplayedResult last) throws SQLException {
    Transaction transaction = connection.session.transaction;
    // After a commit it would begin a transaction, and a streamed result would block the
    // connection.
    if (!last.isOpen()
        || last.standing != ReplayedResult.CURRENT
        || last.trips != connection.trips
        || !isUsable()
        || !transaction.acceptsQueries()
        || isStreaming(true)) {
      return;
    }
    try {
      transaction.touch();
      if (last.rerun().repeatOn(delegate(), bindings())) {
        last.giveWay();
      }
    } catch (SQLException e) {
      // The application only asked for the driver's object, perhaps to close it.
      transaction.failed(e, false);
    }
  }

  Bindings bindings() {
    return Bindings.NONE;
  }

  /** Returns a replayed result if a filter can answer the statement, and otherwise null. */
  final @Nullable ReplayedResult answer(ParsedStatement sql, Bindings bound, int type)
      throws SQLException {
    finishExecution();
    Decision decision =
        LookupCheck.decide(connection.session, sql, bound, isUsable() ? type : 0, names);
    if (!(decision instanceof EmptyReply)) {
      LookupExecution sent = (LookupExecution) decision;
      unclaimed = sent != null && sent.isWatched() ? sent : null;
      return null;
    }
    if (result != null) {
      if (!connection.keepsResultsOpen) {
        // The driver would have closed it on executing again.
        result.close();
      }
      result = null;
    }
    EmptyReply reply = (EmptyReply) decision;
    ReplayedResult replayed = reply.replay(this, rerunAtOnce(sql, reply));
    replay = replayed;
    connection.answered(reply);
    return replayed;
  }

  /** Null if {@link #rerun} can make it later. A plain statement does not keep its text. */
  @Nullable Rerun rerunAtOnce(ParsedStatement sql, EmptyReply reply) {
    return new Rerun(null, sql, Bindings.NONE);
  }

  /** The prepared lookup, with the values that are bound now. */
  Rerun rerun() {
    throw new IllegalStateException("a plain statement has no values");
  }

  final boolean isUsable() {
    return !closed && !connection.wasClosed();
  }

  /** Even a closed result needs some values, to run the lookup for the driver's own error. */
  final void beforeClearing() {
    if (replay != null) {
      replay.rerun();
    }
  }

  /** A replayed result that is still open may yet need the values that it was made for. */
  final void beforeRebinding() {
    if (replay != null && replay.isOpen()) {
      replay.rerun();
    }
  }

  final <T> T send(ParsedStatement sql, Parameters parameters, Call<T> call) throws SQLException {
    long catchingUp = connection.deferred.send();
    if (unclaimed != null) {
      unclaimed.leaveOut(catchingUp);
    }
    connection.beforeSending(sql);
    StatementExecution execution = new StatementExecution(connection.session, names);
    execution.include(sql, parameters);
    return send(execution, call);
  }

  private <T> T send(StatementExecution execution, Call<T> call) throws SQLException {
    execution.ready();
    T returned;
    try {
      returned = call.run();
    } catch (SQLException | RuntimeException | Error e) {
      unclaimed = null;
      execution.failed(e);
      throw e;
    }
    if (unclaimed != null) {
      unclaimed.returned();
    }
    connection.streamEnded();
    boolean streams = isStreaming(returned);
    if (streams) {
      connection.session.transaction.mayFailUnseen();
    }
    if (streams && execution.isWriting()) {
      streaming = execution;
      connection.streams(execution);
    } else {
      execution.succeeded(position -> updateCount(returned, position));
    }
    return returned;
  }

  /** MySQL's drivers can return the first rows while the statement is still running. */
  private boolean isStreaming(@Nullable Object returned) {
    try {
      return connection.session.has(Trait.STREAMS_RESULTS)
          && (returned instanceof ResultSet || Boolean.TRUE.equals(returned))
          && delegate().getFetchSize() != 0;
    } catch (SQLException e) {
      return true;
    }
  }

  private long updateCount(@Nullable Object returned, int position) {
    // A counting filter would forget a key for a row of another table, or of another statement.
    if (!connection.session.resolvesAs(names)) {
      return -1;
    }
    if (returned instanceof Number) {
      return ((Number) returned).longValue();
    }
    if (!Boolean.FALSE.equals(returned)) {
      return batch == null ? -1 : batch.updateCount(returned, position);
    }
    try {
      // Only a counting filter needs this, and every supported driver lets the count be read twice.
      return delegate().getUpdateCount();
    } catch (SQLException e) {
      return -1;
    }
  }

  /** Ends what is left of the previous execution. */
  final void finishExecution() throws SQLException {
    boolean kept = connection.keepsResultsOpen && !closed;
    if (replay != null) {
      if (kept) {
        beforeRebinding();
      } else {
        replay.close();
      }
      replay = null;
    }
    if (result != null && !kept) {
      result.finishLookup();
    }
    dropUnclaimed();
    if (streaming != null) {
      StatementExecution execution = streaming;
      streaming = null;
      if (connection.takeStream(execution)) {
        drain(execution);
      }
    }
  }

  private void dropUnclaimed() {
    if (unclaimed != null) {
      unclaimed.unread();
      unclaimed = null;
    }
  }

  /** The application has read the streamed result to its end, and may never close the statement. */
  final void resultEnded(StatementExecution execution) {
    if (execution == streaming && execution.hasOneResult() && connection.takeStream(execution)) {
      streaming = null;
      execution.succeeded(position -> -1);
    }
  }

  private void drain(StatementExecution execution) {
    try {
      Statement statement = delegate();
      while (statement.getMoreResults() || statement.getUpdateCount() != -1) {
        // The driver would read and drop these before the connection's next statement.
      }
      execution.succeeded(position -> -1);
    } catch (SQLException | RuntimeException e) {
      execution.failed(e);
    }
  }

  /** Wraps the driver's current result, once. */
  final ResultSet claim(ResultSet returned) throws SQLException {
    if (returned == null
        || (result != null && result.delegate() == returned && unclaimed == null)) {
      return returned == null ? returned : requireNonNull(result);
    }
    result = GuardedResult.wrap(connection, this, returned);
    result.watch(unclaimed, streaming);
    unclaimed = null;
    return result;
  }

  /** A prepared statement must reject SQL text with its driver's own error, so it answers none. */
  int resultTypeForText() {
    return resultType;
  }

  private @Nullable ReplayedResult answer(ParsedStatement sql) throws SQLException {
    return answer(sql, Bindings.NONE, resultTypeForText());
  }

  private ParsedStatement read(@Nullable String text) {
    return connection.session.read(text == null ? "" : text);
  }

  private <T> T write(String text, Call<T> call) throws SQLException {
    finishExecution();
    return send(read(text), Bindings.NONE, call);
  }

  @Override
  public final ResultSet executeQuery(String text) throws SQLException {
    ParsedStatement sql = read(text);
    ResultSet answered = answer(sql);
    return answered != null
        ? answered
        : claim(send(sql, Bindings.NONE, () -> delegate().executeQuery(text)));
  }

  @Override
  public final boolean execute(String text) throws SQLException {
    ParsedStatement sql = read(text);
    return answer(sql) != null || send(sql, Bindings.NONE, () -> delegate().execute(text));
  }

  @Override
  public final boolean execute(String text, int keys) throws SQLException {
    return write(text, () -> delegate().execute(text, keys));
  }

  @Override
  public final boolean execute(String text, int[] columns) throws SQLException {
    return write(text, () -> delegate().execute(text, columns));
  }

  @Override
  public final boolean execute(String text, String[] columns) throws SQLException {
    return write(text, () -> delegate().execute(text, columns));
  }

  @Override
  public final int executeUpdate(String text) throws SQLException {
    return write(text, () -> delegate().executeUpdate(text));
  }

  @Override
  public final int executeUpdate(String text, int keys) throws SQLException {
    return write(text, () -> delegate().executeUpdate(text, keys));
  }

  @Override
  public final int executeUpdate(String text, int[] columns) throws SQLException {
    return write(text, () -> delegate().executeUpdate(text, columns));
  }

  @Override
  public final int executeUpdate(String text, String[] columns) throws SQLException {
    return write(text, () -> delegate().executeUpdate(text, columns));
  }

  @Override
  public final long executeLargeUpdate(String text) throws SQLException {
    return write(text, () -> delegate().executeLargeUpdate(text));
  }

  @Override
  public final long executeLargeUpdate(String text, int keys) throws SQLException {
    return write(text, () -> delegate().executeLargeUpdate(text, keys));
  }

  @Override
  public final long executeLargeUpdate(String text, int[] columns) throws SQLException {
    return write(text, () -> delegate().executeLargeUpdate(text, columns));
  }

  @Override
  public final long executeLargeUpdate(String text, String[] columns) throws SQLException {
    return write(text, () -> delegate().executeLargeUpdate(text, columns));
  }

  @Override
  public final void addBatch(String text) throws SQLException {
    delegate().addBatch(text);
    batched(read(text), Bindings.NONE);
  }

  final void batched(ParsedStatement sql, Parameters parameters) {
    if (batch == null) {
      batch = new Batch();
    }
    batch.add(sql, parameters);
  }

  @Override
  public final void clearBatch() throws SQLException {
    if (raw != null || !isUsable()) {
      local().clearBatch();
    }
    batch = null;
  }

  @Override
  public final int[] executeBatch() throws SQLException {
    return sendBatch(() -> delegate().executeBatch());
  }

  @Override
  public final long[] executeLargeBatch() throws SQLException {
    return sendBatch(() -> delegate().executeLargeBatch());
  }

  /** Keys are held when the batch runs, which may be many transactions after it was filled. */
  private <T> T sendBatch(Call<T> call) throws SQLException {
    finishExecution();
    StatementExecution execution = new StatementExecution(connection.session, names);
    if (batch != null) {
      for (ParsedStatement sql : batch.statements) {
        connection.beforeSending(sql);
      }
      batch.includeIn(execution);
    }
    T counts;
    try {
      counts = send(execution, call);
    } catch (BatchUpdateException e) {
      batch = null;
      throw e;
    }
    // After any other failure the driver may have kept the batch, to send it with the next.
    batch = null;
    return counts;
  }

  @Override
  public final @Nullable ResultSet getResultSet() throws SQLException {
    ReplayedResult last = answered();
    if (last != null && isUsable()) {
      return last.standing == ReplayedResult.CURRENT ? last : null;
    }
    ResultSet current = delegate().getResultSet();
    return current != null && replay != null && replay.standsFor(current) ? replay : claim(current);
  }

  @Override
  public final boolean getMoreResults() throws SQLException {
    return answered() != null ? getMoreResults(CLOSE_CURRENT_RESULT) : moved().getMoreResults();
  }

  @Override
  public final boolean getMoreResults(int current) throws SQLException {
    ReplayedResult last = answered();
    if (last == null || !isUsable()) {
      return (current == KEEP_CURRENT_RESULT ? delegate() : moved()).getMoreResults(current);
    }
    if (current != KEEP_CURRENT_RESULT) {
      last.close();
    }
    last.standing = ReplayedResult.PASSED;
    return false;
  }

  private Statement moved() throws SQLException {
    if (result != null) {
      result.finishLookup();
    }
    return delegate();
  }

  @Override
  public final @Nullable ResultSet getGeneratedKeys() throws SQLException {
    // After an answer, the driver's statement still has the generated keys of an earlier execution.
    ReplayedResult last = answered();
    Statement ran = last != null && last.isOpen() ? last.delegate().getStatement() : delegate();
    return (ResultSet) adopt(ran.getGeneratedKeys());
  }

  @Override
  public final int getUpdateCount() throws SQLException {
    return answered() != null && isUsable() ? -1 : delegate().getUpdateCount();
  }

  @Override
  public final long getLargeUpdateCount() throws SQLException {
    if (answered() == null || !isUsable()) {
      return delegate().getLargeUpdateCount();
    }
    local().getLargeUpdateCount(); // Old drivers throw, which is how callers learn not to ask.
    return -1;
  }

  @Override
  public final @Nullable SQLWarning getWarnings() throws SQLException {
    return (answered() != null || raw == null) && isUsable() ? null : delegate().getWarnings();
  }

  @Override
  public final void clearWarnings() throws SQLException {
    if (raw != null || !isUsable()) {
      local().clearWarnings();
    }
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    connection.unprepared.forgetDefaults();
    connection.deferred.beforeDriverQuery();
    local().setQueryTimeout(seconds);
  }

  // Each of these three changes what the driver does with a result, or with the text.

  @Override
  public final void closeOnCompletion() throws SQLException {
    delegate().closeOnCompletion();
    resultType = 0;
  }

  @Override
  public final void setMaxFieldSize(int bytes) throws SQLException {
    delegate().setMaxFieldSize(bytes);
    resultType = bytes == 0 ? resultType : 0;
  }

  @Override
  public final void setEscapeProcessing(boolean on) throws SQLException {
    delegate().setEscapeProcessing(on);
    resultType = on ? resultType : 0;
  }

  @Override
  public final @Nullable Connection getConnection() throws SQLException {
    // On a closed statement, some drivers throw and some return null.
    return isUsable() || delegate().getConnection() != null ? connection : null;
  }

  @Override
  public final boolean isClosed() throws SQLException {
    return raw == null ? !isUsable() : raw.isClosed();
  }

  @Override
  public void close() throws SQLException {
    closed = true;
    try {
      finishExecution();
    } finally {
      if (raw != null) {
        raw.close();
      }
    }
  }

  @Override
  public final String toString() {
    try {
      return local().toString();
    } catch (SQLException e) {
      return super.toString();
    }
  }
}
