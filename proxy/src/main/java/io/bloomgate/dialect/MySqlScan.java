package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;

/** Scans a MySQL or MariaDB table. How to stream depends on the driver, not on the server. */
final class MySqlScan extends StreamingScan {
  private final MySqlVersion version;

  MySqlScan(Connection own, Column column, MySqlVersion version) {
    super(own, column);
    this.version = version;
  }

  /** Whether this driver can be made to stream; another might load the whole column. */
  static boolean knows(DatabaseMetaData about) throws SQLException {
    return String.valueOf(about.getDriverName()).matches("(?i).*(mysql|mariadb|amazon|aws).*");
  }

  @Override
  void stream(Statement statement, Batches sink) throws SQLException {
    if (MySqlDialect.isTemporary(own, column)) {
      throw new SQLException(
          "A temporary table hides "
              + column
              + " on every new connection; stop creating it at connect");
    }
    statement.execute(
        "SET SESSION sql_big_selects = 1, character_set_results = utf8mb4, "
            + (version.mariaDb ? "max_statement_time" : "max_execution_time")
            + " = 0");
    try {
      statement.setFetchSize(Integer.MIN_VALUE); // Connector/J's sign to stream.
    } catch (SQLException notConnectorJ) {
      statement.setFetchSize(BATCH);
    }
    // Without a LIMIT, sql_select_limit would end the scan early and without an error.
    String query =
        "SELECT "
            + column.quotedName('`')
            + " FROM "
            + column.quotedTable('`')
            + " LIMIT "
            + MySqlDialect.NO_LIMIT;
    drain(statement.executeQuery(query), sink);
  }
}
