package io.bloomgate.guard;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;

/** Opens connections of our own, past the agent and the application's pool. */
@FunctionalInterface
public interface Connector {
  Connection open() throws SQLException;

  /**
   * Opens a connection like the application's, but for these driver properties. Of a data source
   * other than pgjdbc's, only {@code user} and {@code password} can be changed.
   */
  default Connection open(Map<String, String> changes) throws SQLException {
    throw new SQLFeatureNotSupportedException("The connection's properties cannot be changed");
  }
}
