package io.bloomgate.demo;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.tools.Server;
import org.jspecify.annotations.Nullable;

/** The database under the service. An embedded H2 is put behind a TCP server on loopback. */
final class Database implements AutoCloseable {
  private static final String H2 = "jdbc:h2:";
  private static final long HEAP_BYTES_PER_ROW = 400;
  private static final long MOST_ROWS_IN_MEMORY = 1_000_000;
  private static final Pattern ADDRESS = Pattern.compile("//([^/,]+):(\\d+)/");

  private final String url;
  private final @Nullable String user;
  private final @Nullable String password;

  /** Stays open throughout, which keeps an embedded database alive. */
  private final Connection connection;

  private final @Nullable Server tcpServer;
  private String serviceUrl;

  private Database(String url, @Nullable String user, @Nullable String password)
      throws SQLException {
    this.url = url;
    this.user = user;
    this.password = password;
    connection = connect();
    tcpServer =
        isEmbedded(url) ? Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start() : null;
    serviceUrl =
        tcpServer == null
            ? url
            : H2 + "tcp://127.0.0.1:" + tcpServer.getPort() + "/" + url.substring(H2.length());
  }

  /** In memory, or in a file if it is large. That file is never worth compacting. */
  static Database privateH2(int rows, Path directory) {
    String place =
        rows <= Math.min(MOST_ROWS_IN_MEMORY, rowsThatFitTheHeap())
            ? "mem:signup"
            : directory.resolve("signup") + ";RETENTION_TIME=0;MAX_COMPACT_TIME=0";
    return at(H2 + place, "demo", UUID.randomUUID().toString());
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

  private static long rowsThatFitTheHeap() {
    return Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_ROW;
  }

  void requireRoomFor(int rows) {
    long most = rowsThatFitTheHeap();
    if (url.startsWith(H2 + "mem:") && rows > most) {
      throw DemoException.wrongCall(
          "This JVM's heap holds about "
              + most
              + " rows. Lower --rows, raise -Xmx, or drop --url.");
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

  /** Puts a relay between the service and the database, which adds this much to a lookup. */
  Relay moveAway(Duration latency) throws IOException {
    Matcher address = ADDRESS.matcher(serviceUrl);
    if (!address.find()) {
      throw DemoException.wrongCall(
          "--latency needs a --url with one host and its port, such as"
              + " jdbc:postgresql://localhost:5432/test.");
    }
    Relay relay =
        new Relay(
            new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2))),
            latency.dividedBy(roundTripsPerLookup()));
    serviceUrl = address.replaceFirst("//127.0.0.1:" + relay.port() + "/");
    return relay;
  }

  String describeDistance(Duration latency) {
    return "SIMULATED latency: a loopback relay adds "
        + latency.toMillis()
        + " ms to each lookup"
        + (roundTripsPerLookup() == 1 ? "." : ", half to each of H2's two round trips.");
  }

  /** H2's client prepares a statement in one, and executes it in another. */
  private int roundTripsPerLookup() {
    return url.startsWith(H2) ? 2 : 1;
  }

  /** The variables that tell the service how to connect. */
  Map<String, String> serviceEnvironment() {
    Map<String, String> environment = new HashMap<>();
    environment.put("SIGNUP_URL", serviceUrl);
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
