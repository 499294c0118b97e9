package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Scans through a cursor, which streams in every query mode; a fetch size does not. */
final class PostgresScan extends StreamingScan {
  PostgresScan(Connection own, Column column) {
    super(own, column);
  }

  @Override
  void stream(Statement statement, Batches sink) throws SQLException {
    // With row security off, a policy that would hide rows fails the scan instead.
    statement.execute("SET LOCAL row_security = off; SET LOCAL statement_timeout = 0");
    statement.execute(
        "DECLARE bloomgate_scan NO SCROLL CURSOR FOR SELECT "
            + column.quotedName('"')
            + " FROM "
            + column.quotedTable('"'));
    long rows;
    do {
      rows = drain(statement.executeQuery("FETCH " + BATCH + " FROM bloomgate_scan"), sink);
    } while (rows == BATCH);
  }
}
