package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Scans a PostgreSQL table. */
final class PostgresScan extends StreamingScan {
  private static final DriverGetter QUERY_MODE =
      new DriverGetter("org.postgresql.PGConnection#getPreferQueryMode");

  PostgresScan(Connection own, Column column) {
    super(own, column);
  }

  @Override
  void stream(Statement statement, Batches sink) throws SQLException {
    // With row security off, a policy that would hide rows fails the scan instead.
    statement.execute("SET LOCAL row_security = off; SET LOCAL statement_timeout = 0");
    String query = "SELECT " + column.quotedName('"') + " FROM " + column.quotedTable('"');
    if (String.valueOf(QUERY_MODE.get(own)).equals("EXTENDED")) {
      statement.setFetchSize(BATCH);
      drain(statement.executeQuery(query), sink);
      return;
    }
    // In the other modes the driver ignores a fetch size and loads every row. A cursor is slower.
    statement.execute("DECLARE bloomgate_scan NO SCROLL CURSOR FOR " + query);
    long rows;
    do {
      rows = drain(statement.executeQuery("FETCH " + BATCH + " FROM bloomgate_scan"), sink);
    } while (rows == BATCH);
  }
}
