package io.bloomgate.demo;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Counts the lookups that reached the database, by the server's own statistics. */
final class QueryCounter implements AutoCloseable {
  private final Database database;
  private final String product;
  private final String table;

  QueryCounter(Database database, UsersTable table) throws SQLException {
    this.database = database;
    this.table = table.name;
    product = database.product();
    if (product.equals("H2")) {
      try {
        database.execute("SET QUERY_STATISTICS TRUE");
      } catch (SQLException e) {
        throw DemoException.wrongCall(
            "H2 lets only an administrator count queries. Name one with --user.");
      }
      // The first such query makes H2 recompile its hot code, which must not slow a measured run.
      countOnH2();
    }
  }

  /** Where the figure comes from. */
  String source() {
    return switch (product) {
      case "H2" -> "H2's query statistics";
      case "PostgreSQL" -> "the table's scans in pg_stat_user_tables";
      default -> "the server's Handler_read_key, which other clients also raise";
    };
  }

  /** The count so far. The service must be idle. */
  long read(Crowd service) throws IOException, InterruptedException, SQLException {
    return switch (product) {
      case "H2" -> countOnH2();
      case "PostgreSQL" -> {
        // A backend publishes its counts when a statement ends, and at most once a second.
        // A health check reaches one connection; the others publish after ten idle seconds.
        Thread.sleep(service.isConcurrent() ? 11_100 : 1_050);
        service.checkHealth();
        database.execute("SELECT 1");
        if (database.connection().getMetaData().getDatabaseMajorVersion() < 15) {
          Thread.sleep(600); // They then pass through a collector process.
        }
        yield number(
            "SELECT seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = '" + table + "'");
      }
      default -> number("SHOW GLOBAL STATUS LIKE 'Handler_read_key'");
    };
  }

  private long countOnH2() throws SQLException {
    return number(
        "SELECT SUM(EXECUTION_COUNT) FROM INFORMATION_SCHEMA.QUERY_STATISTICS WHERE"
            + " SQL_STATEMENT LIKE 'SELECT %% FROM %s WHERE %% = ?'".formatted(table));
  }

  private long number(String query) throws SQLException {
    try (Statement statement = database.connection().createStatement();
        ResultSet row = statement.executeQuery(query)) {
      if (!row.next()) {
        throw DemoException.failed("The database has no count for: " + query);
      }
      return row.getLong(row.getMetaData().getColumnCount());
    }
  }

  @Override
  public void close() throws SQLException {
    if (product.equals("H2")) {
      database.execute("SET QUERY_STATISTICS FALSE");
    }
  }

  @Override
  public String toString() {
    return "the query statistics";
  }
}
