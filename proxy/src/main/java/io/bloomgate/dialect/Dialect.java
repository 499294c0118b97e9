package io.bloomgate.dialect;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Bloomgate needs to know of one database server.
 *
 * <p>An {@code own} connection is one of ours: a method may switch it to auto-commit and lift its
 * row and time limits. A {@code raw} one is the application's: nothing is sent on it unless the
 * method says so.
 */
public interface Dialect {
  /** Tells which dialect a connection speaks. */
  @FunctionalInterface
  interface Finder {
    /** Returns null for a database that can only be measured. */
    @Nullable Dialect dialectOf(Connection c) throws SQLException;
  }

  Syntax.Family family();

  Set<Trait> traits();

  ConnectionControl control();

  /** The roster's advisory locks for one process; null if the database has none. */
  @Nullable Locks locks(Duration lease);

  /** Whether this driver lets a result be read after its statement has been executed again. */
  boolean keepsResultsOpen(Connection raw);

  /**
   * Whether the calls that frame a transaction may be held back. The connection must be the
   * driver's own, since a pool or a router below us acts on them, and none of the objects that it
   * hands out unwrapped may depend on them. Never throws.
   */
  boolean allowsDeferring(Connection raw);

  /**
   * A stand-in for what a vendor's method of the connection returned, which reports the SQL that is
   * run through it. Null if that cannot be followed. Never throws.
   */
  @Nullable Object watch(Connection raw, String call, Object returned, VendorStatements statements);

  /** Asks the server what it is. */
  Server server(Connection c, String url) throws SQLException;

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
  @Nullable Column column(Connection own, Catalog catalog, List<String> path, KeyNames wanted)
      throws SQLException, Refusal;

  /** The mark around a name in SQL. */
  char quote();

  /** Readies a connection of ours for small queries of a guarded table, in auto-commit mode. */
  void prepareForReading(Connection own) throws SQLException;

  /**
   * A number that no id from this column's generator will be below from now on, and that all its
   * ids so far are below. Empty if there is none: the generator cycles, descends, hands out ids
   * from caches, or may not be read.
   */
  OptionalLong nextId(Connection own, Column table, String generator) throws SQLException;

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

  /** The database itself if it runs in this process and the driver shows it; otherwise null. */
  @Nullable Incarnation incarnation(Connection raw);

  /**
   * One life of an in-process database, from its opening to its closing. Does not keep it alive.
   */
  interface Incarnation {
    /** Whether a new connection would find it open, and so would not open it again. */
    boolean isOpen();

    boolean isSameAs(Incarnation other);
  }
}
