package io.bloomgate.jdbc;

import io.bloomgate.route.SqlText;
import io.bloomgate.sql.Value;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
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
  private boolean repeated;

  /** Null until it has been run. */
  @Nullable ResultSet result;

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
        result = statement.executeQuery(sql.text);
      } else {
        PreparedStatement prepared = preparation.on(connection.delegate(), sql.text);
        statement = prepared;
        bound.applyTo(prepared);
        result = prepared.executeQuery();
      }
      return result;
    } catch (SQLException | RuntimeException e) {
      connection.session.transaction.failed(e, false);
      close();
      throw e;
    }
  }

  /** Runs it once on the driver's own statement, unless that has been given other values since. */
  void repeatOn(Statement own, Bindings current) throws SQLException {
    if (!repeated && bound.isSameAs(current)) {
      repeated = true;
      if (preparation == null) {
        own.execute(sql.text);
      } else {
        ((PreparedStatement) own).execute();
      }
    }
  }

  void close() throws SQLException {
    if (statement != null) {
      statement.close();
    }
  }
}
