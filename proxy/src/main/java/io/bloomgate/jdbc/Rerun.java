package io.bloomgate.jdbc;

import io.bloomgate.route.SqlText;
import io.bloomgate.sql.Value;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An answered lookup, to be run after all for a call that only the driver can reply to. It has a
 * copy of the values, since the application may bind others while the result is open.
 */
public final class Rerun {
  private final @Nullable Preparation preparation;
  private final SqlText sql;
  private final Bindings bound;
  private @Nullable Statement statement;

  /** Null until it has been run. */
  @Nullable ResultSet result;

  @Nullable ResultSetMetaData metaData;

  /** Where the cursor of {@link #result} is. */
  int position;

  /**
   * @param preparation null for a plain statement
   */
  Rerun(@Nullable Preparation preparation, SqlText sql, Bindings bound) {
    this.preparation = preparation;
    this.sql = sql;
    this.bound = bound.copy();
  }

  List<@Nullable Object> values(Value[] sources) {
    return sql.values(sources, bound);
  }

  ResultSet run(GuardedConnection connection, int resultType) throws SQLException {
    connection.session.transaction.touch();
    try {
      if (preparation == null) {
        statement = connection.delegate().createStatement(resultType, ResultSet.CONCUR_READ_ONLY);
        return keep(statement.executeQuery(sql.text));
      }
      PreparedStatement prepared = preparation.on(connection.delegate(), sql.text);
      statement = prepared;
      bound.applyTo(prepared);
      return keep(prepared.executeQuery());
    } catch (SQLException | RuntimeException e) {
      connection.session.transaction.failed(e, false);
      close();
      throw e;
    }
  }

  private ResultSet keep(ResultSet returned) throws SQLException {
    metaData = returned.getMetaData();
    result = returned;
    return returned;
  }

  /** Runs it on the driver's own statement, unless that has been given other values since. */
  boolean repeatOn(Statement own, Bindings current) throws SQLException {
    if (!bound.isSameAs(current)) {
      return false;
    }
    ResultSet returned =
        preparation == null ? own.executeQuery(sql.text) : ((PreparedStatement) own).executeQuery();
    if (result == null) {
      keep(returned);
    }
    return true;
  }

  void close() throws SQLException {
    if (statement != null) {
      statement.close();
    } else if (result != null) {
      result.close();
    }
  }
}
