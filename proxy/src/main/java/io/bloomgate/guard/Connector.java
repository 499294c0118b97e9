package io.bloomgate.guard;

import java.sql.Connection;
import java.sql.SQLException;

/** Opens connections of our own, past the agent and the application's pool. */
@FunctionalInterface
public interface Connector {
  Connection open() throws SQLException;
}
