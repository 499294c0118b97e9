package io.bloomgate.dialect;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.sql.Syntax;
import io.bloomgate.vendor.h2.H2Dialect;
import io.bloomgate.vendor.mysql.MySqlDialect;
import io.bloomgate.vendor.mysql.MySqlScan;
import io.bloomgate.vendor.mysql.MySqlVersion;
import io.bloomgate.vendor.postgres.PostgresDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What Bloomgate needs to know of one database server.
 *
 * <p>An {@code own} connection is one of ours: a method may switch it to auto-commit and lift its
 * row and time limits. A {@code raw} one is the application's: nothing is sent on it unless the
 * method says so.
 */
public interface Dialect {
  /** Returns the dialect of this connection's server, or null if there is none. */
  static @Nullable Dialect of(Connection c) throws SQLException {
    DatabaseMetaData about = c.getMetaData();
    switch (String.valueOf(about.getDatabaseProductName())) {
      case "H2":
        return new H2Dialect(about);
      case "PostgreSQL":
        return new PostgresDialect();
      case "MySQL":
      case "MariaDB":
        return MySqlScan.knows(about) ? new MySqlDialect(new MySqlVersion(about)) : null;
      default:
        return null;
    }
  }

  Syntax.Family family();

  /** Asks the server what it is. */
  Server server(Connection c, String url) throws SQLException;

  /** Asks for the hourly limits of this connection's account. */
  Quota quota(Connection c) throws SQLException;

  /**
   * Whether a proxy may run this connection's statements in different sessions, and so on different
   * servers, without the driver noticing.
   *
   * @param another opens a second connection of ours, which this method closes
   */
  boolean movesBetweenSessions(Connection own, Opener another) throws SQLException;

  /** Opens a connection. */
  @FunctionalInterface
  interface Opener {
    Connection open() throws SQLException;
  }

  /**
   * How many more connections this account could open and still leave a small reserve. Negative if
   * the reserve is being used. A limit that the account may not read counts as none, and shows only
   * when a connection is refused.
   */
  long spareConnections(Connection own) throws SQLException;

  /** The driver properties that bound its connect and its login, and keep it from reconnecting. */
  Map<String, String> connectLimits(int seconds);

  /** Has the server end this session, and so free its locks, after so long without a statement. */
  void limitIdleTime(Connection own, int seconds) throws SQLException;

  /** A statement that puts back the session settings which these methods change, or null. */
  @Nullable String savedSettings(Connection own) throws SQLException;

  /** A way to cut the connection from any thread, which sends nothing and opens nothing. */
  Runnable disconnector(Connection own);

  /**
   * Tells from now on whether the driver still uses the same socket. Some reconnect by themselves,
   * perhaps to another server. Neither this nor the result sends anything.
   */
  BooleanSupplier sameSocket(Connection raw);

  Failure classify(SQLException failure);

  /**
   * Asks how this session reads SQL and names. It takes one round trip, and may begin a
   * transaction. It never ends or aborts one: another thread may have written in it meanwhile.
   */
  SessionState session(Connection c, Collection<Column> guarded) throws SQLException;

  /** Whether {@code setReadOnly(true)} with auto-commit off makes the server refuse writes. */
  boolean enforcesReadOnly(Connection own) throws SQLException;

  /** Reads the catalog. {@code harmless} holds lower-case {@code name} or {@code schema.name}. */
  Catalog inspect(Connection own, Set<String> harmless, boolean assumeNoTriggers)
      throws SQLException;

  /**
   * Finds a column by the names that a user typed: an exact match first, then any letter case.
   *
   * @return null while the table or the column is missing
   * @throws Refusal if its keys or their equality cannot be predicted
   */
  @Nullable Column column(
      Connection own,
      Catalog catalog,
      List<String> path,
      @Nullable String schema,
      String table,
      String column)
      throws SQLException, Refusal;

  /** Estimates the table's rows with a bounded amount of work. Exact for a small table. */
  long estimateRows(Connection own, Column column) throws SQLException;

  /** Prepares a scan, and sends nothing yet. A scan that fails closes {@code own}. */
  Scan scan(Connection own, Column column);

  /** The transactions that are prepared and undecided; null if this account may not list them. */
  @Nullable Set<String> preparedTransactions(Connection own) throws SQLException;

  /**
   * The driver's record of the transaction. Never throws.
   *
   * @param afterFailure the last call failed; MySQL is then asked, as its errors carry no status
   */
  TransactionStatus status(Connection raw, boolean afterFailure);

  /** The server's number for this session, or -1. Never throws. */
  long backendId(Connection raw);

  /** False once that session is known to be gone, or the server has restarted since it began. */
  boolean isAlive(Connection own, long backendId, Duration sinceConnect) throws SQLException;

  /** Whether an {@link #incarnation} is still open, so that connecting would not open it again. */
  default boolean isOpen(Object incarnation) {
    return true;
  }

  /** An in-process database itself: another object once it was closed or re-created. */
  default @Nullable Object incarnation(Connection raw) {
    return null;
  }
}
