package io.bloomgate.testing;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A real PgBouncer in front of one database, on a free loopback port. */
public final class PgBouncer implements AutoCloseable {

  private final TestDatabase database;
  private final int port = RedisServer.freePort();
  private final Path settings = Files.createTempFile("pgbouncer", ".ini");
  private final Path users = Files.createTempFile("pgbouncer", ".txt");
  private final Process supervisor;

  /**
   * @param mode {@code session} or {@code transaction}
   */
  public PgBouncer(TestDatabase database, String mode, int serverConnections) throws IOException {
    this(database, database.port(), mode, serverConnections);
  }

  /** Reaches the server through another port. */
  public PgBouncer(TestDatabase database, int serverPort, String mode, int serverConnections)
      throws IOException {
    this.database = database;
    Path program =
        NativeEngine.programDirectories("BLOOMGATE_PGBOUNCER_HOME", Stream.of(Path.of("/usr/sbin")))
            .map(directory -> directory.resolve("pgbouncer"))
            .filter(Files::isExecutable)
            .findFirst()
            .orElseThrow(() -> Installation.missing("PGBOUNCER"));
    Files.writeString(users, "\"%s\" \"%s\"%n".formatted(database.user(), database.password()));
    Files.writeString(
        settings,
        String.format(
            Locale.ROOT,
            """
      [databases]
      * = host=127.0.0.1 port=%d
      [pgbouncer]
      listen_addr = 127.0.0.1
      listen_port = %d
      unix_socket_dir =
      auth_type = scram-sha-256
      auth_file = %s
      pool_mode = %s
      default_pool_size = %d
      ignore_startup_parameters = extra_float_digits
      """,
            serverPort,
            port,
            users,
            mode,
            serverConnections));
    PostgresEngine.giveAway(users, settings);
    List<String> command = new ArrayList<>(List.of("sh", "-c", RedisServer.SUPERVISOR, "sh"));
    command.addAll(PostgresEngine.unprivileged(program, settings.toString()));
    supervisor =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    Eventually.passes(() -> assertThatCode(() -> connect().close()).doesNotThrowAnyException());
  }

  /** A statement that is prepared on the server would be lost in transaction mode. */
  public String url() {
    return database.url().replace(":" + database.port() + "/", ":" + port + "/")
        + "?prepareThreshold=0";
  }

  /** Connects through the plain driver. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), database.credentials());
  }

  @Override
  public void close() throws IOException {
    supervisor.getOutputStream().close();
    supervisor.onExit().join();
    Files.delete(settings);
    Files.delete(users);
  }
}
