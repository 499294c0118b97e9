package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How connections to one kind of server are bounded, watched and cut. */
public interface ConnectionControl {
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

  /**
   * How many sessions this account has in this database, this one included. Zero if it is not
   * shown.
   */
  long sessionsOfAccount(Connection c) throws SQLException;

  /** The driver properties that bound its connect and its login, and keep it from reconnecting. */
  Map<String, String> connectLimits(int seconds);

  /** Has the server end this session, and so free its locks, after so long without a statement. */
  void limitIdleTime(Connection own, int seconds) throws SQLException;

  /** A statement that puts back the session settings which these methods change, or null. */
  @Nullable String savedSettings(Connection own) throws SQLException;

  /** A way to cut the connection from any thread, which sends nothing and opens nothing. */
  Runnable disconnector(Connection own);

  /**
   * Returns a check of whether the driver still uses the same socket. Some reconnect by themselves,
   * perhaps to another server. Neither this nor the result sends anything.
   */
  BooleanSupplier sameSocket(Connection raw);

  Failure classify(SQLException failure);
}
