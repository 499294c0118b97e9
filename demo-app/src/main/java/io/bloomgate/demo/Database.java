package io.bloomgate.demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.h2.tools.Server;
import org.jspecify.annotations.Nullable;

/** The database under the service. An embedded H2 is put behind a TCP server on loopback. */
final class Database implements AutoCloseable {
  private static final String H2 = "jdbc:h2:";
  private static final long HEAP_BYTES_PER_ROW = 400;

  private final String url;
  private final @Nullable String user;
  private final @Nullable String password;

  /** Stays open throughout, which keeps an embedded database alive. */
  private final Connection connection;

  private final @Nullable Server tcpServer;

  private Database(String url, @Nullable String user, @Nullable String password)
      throws SQLException {
    this.url = url;
    this.user = user;
    this.password = password;
    connection = connect();
    tcpServer =
        isEmbedded(url) ? Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start() : null;
  }

  static Database privateH2() {
    return at(H2 + "mem:signup", "demo", UUID.randomUUID().toString());
  }

  static Database at(String url, @Nullable String user, @Nullable String password) {
    if (!url.matches("(?s)jdbc:(h2|postgresql|mariadb):.+")) {
      throw DemoException.wrongCall(
          "--url must start with jdbc:h2:, jdbc:postgresql: or jdbc:mariadb: (which also reaches"
              + " MySQL), as in jdbc:postgresql://localhost/test.");
    }
    if (url.matches("(?s)jdbc:h2:mem:(;.*)?")) {
      throw DemoException.wrongCall(
          "The service cannot reach an unnamed H2 database. Name it, as in jdbc:h2:mem:signup.");
    }
    System.setProperty("h2.bindAddress", "127.0.0.1");
    DriverManager.setLoginTimeout(10);
    // H2's own shutdown hook would close the database before ours has dropped the table.
    boolean keepOpen =
        isEmbedded(url)
            && !url.toUpperCase(Locale.ROOT).matches("(?s).*(DB_CLOSE_ON_EXIT|AUTO_SERVER).*");
    String used = keepOpen ? url.replaceFirst(";?$", ";DB_CLOSE_ON_EXIT=FALSE") : url;
    try {
      return new Database(used, user, password);
    } catch (SQLException | IllegalArgumentException e) {
      // Drivers quote the URL, which may hold a password.
      String cause = String.valueOf(e.getMessage()).replace(used, "the URL");
      throw DemoException.wrongCall(
          "Cannot connect to the database: " + cause + "\nCheck --url, --user and --password.");
    }
  }

  private static boolean isEmbedded(String url) {
    return url.startsWith(H2) && !url.startsWith(H2 + "tcp:") && !url.startsWith(H2 + "ssl:");
  }

  void requireRoomFor(int rows) {
    long most = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW;
    if (url.startsWith(H2 + "mem:") && rows > most) {
      throw DemoException.wrongCall(
          "This JVM's heap holds about " + most + " rows. Lower --rows, raise -Xmx, or use --url.");
    }
  }

  /** The demo's standing connection, in auto-commit mode. */
  Connection connection() {
    return connection;
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url, user, password);
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  String product() throws SQLException {
    return connection.getMetaData().getDatabaseProductName();
  }

  /** The variables that tell the service how to connect. */
  Map<String, String> serviceEnvironment() {
    Map<String, String> environment = new HashMap<>();
    environment.put(
        "SIGNUP_URL",
        tcpServer == null
            ? url
            : H2 + "tcp://127.0.0.1:" + tcpServer.getPort() + "/" + url.substring(H2.length()));
    if (user != null) {
      environment.put("SIGNUP_USER", user);
    }
    if (password != null) {
      environment.put("SIGNUP_PASSWORD", password);
    }
    return environment;
  }

  @Override
  public void close() throws SQLException {
    if (tcpServer != null) {
      tcpServer.stop();
    }
    connection.close();
  }

  @Override
  public String toString() {
    return "the connection to the database";
  }
}
