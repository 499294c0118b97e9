package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;

/** One open connection of Bloomgate's own. */
public class OwnConnection {
  /** Something to do on such a connection. */
  public interface Work<T> {
    T run(OwnConnection own) throws SQLException;
  }

  public final Connection jdbc;

  public final Dialect dialect;

  private final BooleanSupplier sameSocket;

  public OwnConnection(Connection jdbc, Dialect dialect) {
    this.jdbc = jdbc;
    this.dialect = dialect;
    sameSocket = dialect.control().sameSocket(jdbc);
  }

  /** Throws if the driver has reconnected, since what was read may then be another server's. */
  public void checkSameSocket() throws SQLException {
    if (!sameSocket.getAsBoolean()) {
      throw new OwnConnectionException(
          "the driver lost its socket or replaced it; it is tried again");
    }
  }

  public static void closeQuietly(Connection connection) {
    try {
      connection.close();
    } catch (SQLException | RuntimeException e) {
      // It was broken already.
    }
  }
}
