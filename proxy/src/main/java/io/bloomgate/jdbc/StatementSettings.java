package io.bloomgate.jdbc;

import java.sql.SQLException;
import java.sql.Statement;

/** The settings of a statement that frameworks set, and read back before they close it. */
final class StatementSettings {
  static final int UNSET = -1;

  int maxRows = UNSET;
  int queryTimeout = UNSET;
  int fetchSize = UNSET;

  static StatementSettings of(Statement statement) throws SQLException {
    StatementSettings settings = new StatementSettings();
    settings.maxRows = statement.getMaxRows();
    settings.queryTimeout = statement.getQueryTimeout();
    settings.fetchSize = statement.getFetchSize();
    return settings;
  }

  void applyTo(Statement statement) throws SQLException {
    if (fetchSize != UNSET) {
      statement.setFetchSize(fetchSize);
    }
    if (maxRows != UNSET) {
      statement.setMaxRows(maxRows);
    }
    if (queryTimeout != UNSET) {
      statement.setQueryTimeout(queryTimeout);
    }
  }
}
