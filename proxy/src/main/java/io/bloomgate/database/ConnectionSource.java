package io.bloomgate.database;

import io.bloomgate.dialect.OwnConnectionException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** Opens a connection as the application last did, with its credentials of that moment. */
@FunctionalInterface
public interface ConnectionSource {
  /**
   * Opens the connection.
   *
   * @param changes driver properties that must apply
   * @param limits timeouts, which apply only if the source takes driver properties
   */
  Connection open(Map<String, String> changes, Map<String, String> limits) throws SQLException;

  /** The same account and driver properties at another URL. */
  default ConnectionSource at(String url) {
    return (changes, limits) -> {
      throw new OwnConnectionException("direct-url cannot be used with this source");
    };
  }
}
