package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Scans an H2 table lazily; by default H2 would first copy the whole column. */
final class H2Scan extends StreamingScan {
  H2Scan(Connection own, Column column) {
    super(own, column);
  }

  /** Keeps the pages that a lazy result still needs from being reused by the writers beside it. */
  @Override
  int isolation() {
    return Connection.TRANSACTION_REPEATABLE_READ;
  }

  @Override
  void stream(Statement statement, Batches sink) throws SQLException {
    statement.execute("SET LAZY_QUERY_EXECUTION TRUE");
    statement.execute("SET LOCK_TIMEOUT 1000"); // A wait for a lock cannot be cancelled.
    statement.setQueryTimeout(0);
    statement.setFetchSize(BATCH);
    drain(
        statement.executeQuery(
            "SELECT " + column.quotedName('"') + " FROM " + column.quotedTable('"')),
        sink);
    statement.execute("SET LAZY_QUERY_EXECUTION FALSE");
  }

  /** A lazy result does no work between two batches, so the flag is enough. */
  @Override
  void interrupt(Statement statement) {}
}
