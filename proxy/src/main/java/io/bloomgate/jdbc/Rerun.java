package io.bloomgate.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An answered lookup, to be run after all for a call that only the driver can reply to. */
public final class Rerun {
  /** The key, if the database prints it in a label. */
  final @Nullable List<@Nullable Object> shownKey;

  private final @Nullable Preparation preparation;
  private final @Nullable String text;
  private Bindings bound;
  private @Nullable Statement statement;
  private boolean repeated;

  /**
   * @param preparation null for a plain statement
   */
  Rerun(
      @Nullable Preparation preparation,
      @Nullable String text,
      Bindings bound,
      @Nullable List<@Nullable Object> shownKey) {
    this.preparation = preparation;
    this.text = text;
    this.bound = bound;
    this.shownKey = shownKey;
  }

  void keepBindings() {
    bound = bound.copy();
  }

  ResultSet run(GuardedConnection connection, int resultType) throws SQLException {
    connection.session.transaction.touch();
    try {
      if (preparation == null) {
        statement = connection.delegate().createStatement(resultType, ResultSet.CONCUR_READ_ONLY);
        return statement.executeQuery(text);
      }
      PreparedStatement prepared = preparation.on(connection.delegate(), text);
      statement = prepared;
      bound.applyTo(prepared);
      return prepared.executeQuery();
    } catch (SQLException | RuntimeException e) {
      connection.session.transaction.failed(e, false);
      close();
      throw e;
    }
  }

  /** Runs it once on the driver's own statement, unless that has been given other values since. */
  void repeatOn(Statement own, Bindings current) throws SQLException {
    if (!repeated && current == bound) {
      repeated = true;
      if (preparation == null) {
        own.execute(text);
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
