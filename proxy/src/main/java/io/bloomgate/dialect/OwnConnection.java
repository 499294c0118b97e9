package io.bloomgate.dialect;

import io.bloomgate.database.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One open connection of Bloomgate's own. */
public final class OwnConnection {
  public final Connection jdbc;
  public final Login login;
  public final Dialect dialect;

  /** Whether a roster or a feed keeps it; otherwise it ends with one inspection or scan. */
  public final boolean lasting;

  /**
   * Whether it has the application's account and database, so that it shows what the login sees.
   */
  public final boolean likeTheApplications;

  public final Runnable disconnect;

  /** Puts back the session's settings. The application's data source may be a pool after all. */
  public @Nullable String restore;

  public long reviewedAt = System.nanoTime();

  private final BooleanSupplier sameSocket;

  public OwnConnection(
      Connection jdbc, Login login, Dialect dialect, boolean lasting, boolean likeTheApplications) {
    this.jdbc = jdbc;
    this.login = login;
    this.dialect = dialect;
    this.lasting = lasting;
    this.likeTheApplications = likeTheApplications;
    disconnect = dialect.disconnector(jdbc);
    sameSocket = dialect.sameSocket(jdbc);
  }

  /** Throws if the driver has reconnected, since what was read may then be another server's. */
  public void checkSameSocket() throws SQLException {
    if (!sameSocket.getAsBoolean()) {
      throw new OwnConnectionException(
          "the driver lost its socket or replaced it; it is tried again");
    }
  }

  public void close() {
    try {
      if (restore != null && !jdbc.isClosed()) {
        Sql.execute(jdbc, restore);
      }
    } catch (SQLException | RuntimeException e) {
      // The session is broken, and its settings have gone with it.
    }
    closeQuietly(jdbc);
  }

  public static void closeQuietly(Connection connection) {
    try {
      connection.close();
    } catch (SQLException | RuntimeException e) {
      // It was broken already.
    }
  }
}
