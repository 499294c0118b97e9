package io.bloomgate.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** In-memory H2, reached directly or through a TCP server in this JVM. */
final class H2Engine implements Engine {
  static {
    // H2 has no other way to say where to listen.
    System.setProperty("h2.bindAddress", "127.0.0.1");
  }

  private final boolean overTcp;
  private org.h2.tools.Server listener;
  private int port;

  H2Engine(boolean overTcp) {
    this.overTcp = overTcp;
  }

  @Override
  public boolean isInstalled() {
    return true;
  }

  @Override
  public void start() throws SQLException {
    if (overTcp) {
      listener = org.h2.tools.Server.createTcpServer("-tcpPort", "" + port, "-tcpDaemon").start();
      port = listener.getPort();
    }
  }

  @Override
  public void restart() throws SQLException {
    if (!overTcp) {
      throw new UnsupportedOperationException("Embedded H2 has no server to restart");
    }
    listener.stop();
    start();
  }

  @Override
  public int port() {
    if (!overTcp) {
      throw new UnsupportedOperationException("Embedded H2 has no port");
    }
    return port;
  }

  @Override
  public String url(String database) {
    return overTcp ? "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:" + database : embedded(database);
  }

  @Override
  public Connection connectAsAdmin(String database) throws SQLException {
    return DriverManager.getConnection(url(database), database, PASSWORD);
  }

  @Override
  public void create(String database) throws SQLException {
    DriverManager.getConnection(embedded(database), database, PASSWORD).close();
  }

  @Override
  public void drop(String database) throws SQLException {
    try (Connection admin = DriverManager.getConnection(embedded(database), database, PASSWORD)) {
      Engine.execute(admin, "SHUTDOWN");
    }
  }

  private static String embedded(String database) {
    return "jdbc:h2:mem:" + database + ";DB_CLOSE_DELAY=-1";
  }
}
