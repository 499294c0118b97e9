package io.bloomgate.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** One test's own database on a {@link Server}. Closing it ends its connections and drops it. */
public final class TestDatabase implements AutoCloseable {
  private final Server server;
  private final Engine engine;
  private final String name;
  private boolean dropped;

  TestDatabase(Server server, Engine engine, String name) {
    this.server = server;
    this.engine = engine;
    this.name = name;
  }

  /** An empty database with the same name and owner, on the second server of its kind. */
  public TestDatabase createTwin() {
    return server.createOnSecond(name);
  }

  public Server server() {
    return server;
  }

  public String name() {
    return name;
  }

  /** Whether this is PostgreSQL 9. */
  public boolean hasNoIdentityColumns() {
    return engine instanceof PostgresEngine postgres && postgres.version < 10;
  }

  /** The plain driver's URL, without credentials. Only embedded H2's has options. */
  public String url() {
    return engine.url(name);
  }

  /** The server's port on 127.0.0.1. Embedded H2 has none. */
  public int port() {
    return engine.port();
  }

  /** The database's owner: no superuser, except on H2, where an owner is an administrator. */
  public String user() {
    return name;
  }

  public String password() {
    return Engine.PASSWORD;
  }

  /** A new copy of the {@code user} and {@code password} properties. */
  public Properties credentials() {
    Properties credentials = new Properties();
    credentials.setProperty("user", user());
    credentials.setProperty("password", password());
    return credentials;
  }

  /** Connects as the owner, through the plain driver. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), credentials());
  }

  public Connection connectAsAdmin() throws SQLException {
    return engine.connectAsAdmin(name);
  }

  /** Runs the statements as the owner, on one new connection in auto-commit mode. */
  public void execute(String... sql) throws SQLException {
    try (Connection connection = connect()) {
      Engine.execute(connection, sql);
    }
  }

  @Override
  public synchronized void close() {
    if (dropped) {
      return;
    }
    dropped = true;
    try {
      engine.drop(name);
    } catch (SQLException e) {
      // A prepared transaction can pin it. No name is used twice, so later tests are unharmed.
      System.err.println(this + " stays until the JVM ends: " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return server + " " + name;
  }
}
