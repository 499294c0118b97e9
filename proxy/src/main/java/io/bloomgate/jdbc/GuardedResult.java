package io.bloomgate.jdbc;

import io.bloomgate.jdbc.forward.Forwarding;
import io.bloomgate.session.LookupExecution;
import io.bloomgate.session.StatementExecution;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A result from the database. For a lookup it notes, when the application first moves the cursor,
 * whether anything was found: that is how replies are learned and audits judged without a second
 * query.
 */
public abstract class GuardedResult extends Facade implements ResultSet {
  private static final Forwarding FORWARDING = new Forwarding(GuardedResult.class);

  private interface Change {
    void run() throws SQLException;
  }

  private final GuardedConnection connection;
  private @Nullable GuardedStatement statement;
  private final ResultSet raw;
  private @Nullable LookupExecution lookupExecution;

  /** The write that is still running while these rows are read. */
  private @Nullable StatementExecution streaming;

  protected GuardedResult(
      GuardedConnection connection, @Nullable GuardedStatement statement, ResultSet raw) {
    this.connection = connection;
    this.statement = statement;
    this.raw = raw;
  }

  static GuardedResult wrap(
      GuardedConnection connection, @Nullable GuardedStatement statement, ResultSet raw) {
    return (GuardedResult) FORWARDING.to(raw.getClass()).create(connection, statement, raw);
  }

  @Override
  protected final ResultSet delegate() throws SQLException {
    connection.deferred.send();
    return raw;
  }

  @Override
  protected final void escape(String call) {
    connection.escape(call);
  }

  @Override
  protected final @Nullable Object adopt(@Nullable Object returned) {
    // Most values are settled by the first test, which is far cheaper than the second.
    if (returned instanceof String
        || returned instanceof Number
        || !(returned instanceof ResultSet)) {
      return returned;
    }
    return wrap(connection, null, (ResultSet) returned);
  }

  /** A row that is read unseen would be missing from the learned reply. */
  @Override
  final void exposed() {
    unwatched();
  }

  final void watch(@Nullable LookupExecution asked, @Nullable StatementExecution write) {
    lookupExecution = asked;
    streaming = write;
  }

  @Override
  public final boolean next() throws SQLException {
    boolean onRow = delegate().next();
    if (!onRow) {
      ended();
    }
    return lookupExecution == null ? onRow : observe(onRow);
  }

  @Override
  public final boolean first() throws SQLException {
    return observe(raw.first());
  }

  @Override
  public final boolean last() throws SQLException {
    return observe(raw.last());
  }

  @Override
  public final boolean absolute(int row) throws SQLException {
    return unwatched().absolute(row);
  }

  @Override
  public final boolean relative(int rows) throws SQLException {
    return unwatched().relative(rows);
  }

  @Override
  public final void afterLast() throws SQLException {
    unwatched().afterLast();
  }

  private ResultSet unwatched() {
    if (lookupExecution != null) {
      lookupExecution.unread();
      lookupExecution = null;
    }
    return raw;
  }

  private boolean observe(boolean onRow) {
    LookupExecution asked = lookupExecution;
    lookupExecution = null;
    if (asked == null) {
      return onRow;
    }
    try {
      if (onRow && !isEmptyRow(asked)) {
        asked.found();
      } else {
        asked.foundNothing(asked.wantsReply() ? learn(asked, onRow) : null);
      }
    } catch (SQLException | RuntimeException | LinkageError e) {
      asked.unread();
    }
    return onRow;
  }

  private boolean isEmptyRow(LookupExecution asked) throws SQLException {
    if (!asked.isOneRow()) {
      return false;
    }
    EmptyReply expected = (EmptyReply) asked.expected();
    if (expected != null) {
      return expected.isSameAs(raw);
    }
    if (asked.wantsReply() && !asked.isZeroWhenAbsent()) {
      return true;
    }
    String value = raw.getString(1);
    return value == null
        || value.equals("0")
        || value.equals("f")
        || value.equalsIgnoreCase("false");
  }

  private @Nullable EmptyReply learn(LookupExecution asked, boolean onRow) {
    try {
      return statement == null ? null : new EmptyReply(statement, raw, onRow, asked);
    } catch (SQLException | IllegalArgumentException e) {
      // The reply cannot be learned, so lookups of this shape keep going to the database.
      return null;
    }
  }

  /**
   * The application is done with the result. If it never moved the cursor, moving it now to learn
   * the reply does no harm.
   */
  final void finishLookup() {
    if (lookupExecution == null) {
      return;
    }
    try {
      if (lookupExecution.isChecked() && !raw.isClosed()) {
        observe(raw.next());
      }
    } catch (SQLException e) {
      // The result can no longer be read, so nothing is learned from it.
    }
    unwatched();
  }

  @Override
  public final void close() throws SQLException {
    finishLookup();
    raw.close();
    ended();
  }

  private void ended() {
    if (streaming != null && statement != null) {
      statement.resultEnded(streaming);
    }
  }

  @Override
  public final @Nullable Statement getStatement() throws SQLException {
    Statement owner = raw.getStatement();
    if (owner == null) {
      return null;
    }
    if (statement == null) {
      statement = GuardedStatement.wrap(connection, owner);
    }
    return statement;
  }

  @Override
  public final void insertRow() throws SQLException {
    change(raw::insertRow);
  }

  @Override
  public final void updateRow() throws SQLException {
    change(raw::updateRow);
  }

  @Override
  public final void deleteRow() throws SQLException {
    change(raw::deleteRow);
  }

  private void change(Change change) throws SQLException {
    connection.deferred.send();
    StatementExecution execution =
        new StatementExecution(connection.session, connection.session.names());
    execution.includeOpaque("a row was changed through an updatable result set; use SQL for that");
    try {
      change.run();
    } catch (SQLException | RuntimeException | Error e) {
      execution.failed(e);
      throw e;
    }
    execution.succeeded(position -> -1);
  }

  @Override
  public final String toString() {
    return raw.toString();
  }
}
