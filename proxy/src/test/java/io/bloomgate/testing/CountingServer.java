package io.bloomgate.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A server of its own that keeps statement statistics, which the shared ones are spared. */
public final class CountingServer extends NativeEngine {
  private final boolean postgres;

  /** Never started: it only supplies the commands. */
  private final NativeEngine plain;

  private CountingServer(Server server) {
    super("INT", server == Server.POSTGRESQL ? "QUIT" : "KILL");
    postgres = server == Server.POSTGRESQL;
    plain = postgres ? new PostgresEngine(server.name()) : new MySqlEngine(server.name());
  }

  /** Starts one, with a database whose owner is no superuser. Closing that stops the server. */
  public static TestDatabase create(Server server) throws SQLException {
    Engine engine = new Installation(server.name(), new CountingServer(server)).running();
    engine.create("counted");
    return new TestDatabase(server, engine, "counted");
  }

  @Override
  public boolean isInstalled() {
    return plain.isInstalled();
  }

  @Override
  List<String> installCommand(Path directory) throws IOException {
    return plain.installCommand(directory);
  }

  /** The last value of an option counts. */
  @Override
  List<String> serveCommand(Path directory) {
    List<String> command = new ArrayList<>(plain.serveCommand(directory));
    command.replaceAll(word -> word.equals("--port=0") ? "--port=" + port() : word);
    command.add(
        postgres ? "--shared_preload_libraries=pg_stat_statements" : "--performance-schema=ON");
    return command;
  }

  @Override
  void ping() throws SQLException {
    connectAsAdmin(postgres ? "postgres" : "").close();
  }

  @Override
  public String url(String database) {
    return plain.url(database).replace(":0/", ":" + port() + "/");
  }

  @Override
  public Connection connectAsAdmin(String database) throws SQLException {
    return DriverManager.getConnection(url(database), postgres ? "postgres" : "admin", PASSWORD);
  }

  @Override
  public void create(String name) throws SQLException {
    try (Connection admin = connectAsAdmin(postgres ? "postgres" : "")) {
      Engine.execute(
          admin,
          "CREATE USER %s %s '%s'"
              .formatted(name, postgres ? "PASSWORD" : "IDENTIFIED BY", PASSWORD),
          "CREATE DATABASE " + name,
          (postgres ? "ALTER DATABASE %1$s OWNER TO %1$s" : "GRANT ALL ON %1$s.* TO %1$s")
              .formatted(name));
    }
  }

  @Override
  public void drop(String name) {
    discard();
  }

  @Override
  NativeEngine startStandby() {
    throw new UnsupportedOperationException();
  }

  @Override
  void catchUpWith(NativeEngine primary) {
    throw new UnsupportedOperationException();
  }

  @Override
  void promote() {
    throw new UnsupportedOperationException();
  }
}
