package io.bloomgate.database;

import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Opens the connections that a roster or a feed keeps, past the agent and the application's pool.
 * Each has timeouts, is in auto-commit mode, and is known to have reached the right server.
 */
@FunctionalInterface
public interface Connector {
  /**
   * Opens a connection for a roster. {@link #verify} checks later that the server has room for it.
   */
  Connection open() throws SQLException;

  /**
   * Opens a connection like the application's, but for these driver properties. Of a data source
   * other than pgjdbc's, only {@code user} and {@code password} can be changed.
   */
  default Connection open(Map<String, String> changes) throws SQLException {
    throw new SQLFeatureNotSupportedException("The connection's properties cannot be changed");
  }

  /**
   * Throws if the connection must be given up: it is no longer on that server, or the application
   * needs its place. Call it after each poll. It sends a few queries every other second.
   *
   * @param indispensable whether it holds a lock that keeps a peer from missing this process's
   *     writes, and so may use the reserve of connections
   */
  default void verify(Connection own, boolean indispensable) throws SQLException {}

  /** Threads that serve all databases, so that each need not keep a timer; or null. */
  default @Nullable Background sharedThreads() {
    return null;
  }

  /** Closes a connection that no other thread is using. Never throws. */
  default void close(Connection own) {
    try {
      own.close();
    } catch (SQLException | RuntimeException e) {
      // It was broken already.
    }
  }

  /** Makes every call on the connection fail, from any thread. Never throws. */
  default void disconnect(Connection own) {
    close(own);
  }

  /** The cause of a failure on such a connection and its remedy, with no key or credential. */
  default String explain(Throwable failure) {
    return Log.describe(failure);
  }

  /** Whether the server turned the account away, so that only an administrator can help. */
  default boolean isDenial(SQLException failure) {
    return false;
  }
}
