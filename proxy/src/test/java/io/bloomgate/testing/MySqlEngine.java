package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** MySQL or MariaDB, each with its own driver, tuned to start fast and to keep nothing safe. */
final class MySqlEngine extends NativeEngine {
  private static final int UNKNOWN_THREAD = 1094;

  private final boolean mariaDb;
  private final Optional<Path> server;
  private final Optional<Path> installer;

  MySqlEngine(String name) {
    super("TERM", "KILL");
    mariaDb = name.equals("MARIADB");
    String variable = "BLOOMGATE_" + name + "_HOME";
    if (mariaDb) {
      server = find(variable, "mariadbd").findFirst();
      installer = find(variable, "mariadb-install-db").findFirst();
    } else {
      server = find(variable, "mysqld").filter(MySqlEngine::isMySql).findFirst();
      installer = server;
    }
  }

  private static Stream<Path> find(String variable, String program) {
    return programDirectories(variable, Stream.of("/usr/sbin", "/usr/bin").map(Path::of))
        .map(bin -> bin.resolve(program).toAbsolutePath())
        .filter(Files::isExecutable);
  }

  /** Debian's {@code mysqld} is MariaDB. */
  private static boolean isMySql(Path mysqld) {
    try (var output = new ProcessBuilder(mysqld.toString(), "--version").start().getInputStream()) {
      String version = new String(output.readAllBytes(), UTF_8);
      return !version.isEmpty() && !version.contains("MariaDB");
    } catch (IOException cannotRun) {
      return false;
    }
  }

  @Override
  public boolean isInstalled() {
    return server.isPresent() && installer.isPresent();
  }

  @Override
  List<String> installCommand(Path directory) throws IOException {
    Files.writeString(
        directory.resolve("init.sql"),
        """
        CREATE USER IF NOT EXISTS admin IDENTIFIED BY '%s';
        GRANT ALL ON *.* TO admin WITH GRANT OPTION;
        DROP USER IF EXISTS root@localhost;
        """
            .formatted(PASSWORD));
    List<String> command = command(installer.orElseThrow(), directory);
    command.add(mariaDb ? "--skip-test-db" : "--initialize-insecure");
    return command;
  }

  @Override
  List<String> serveCommand(Path directory) {
    List<String> command = command(server.orElseThrow(), directory);
    command.addAll(
        List.of(
            "--port=" + port(),
            "--bind-address=127.0.0.1",
            "--socket=" + directory.resolve("socket"),
            "--pid-file=" + directory.resolve("pid"),
            "--init-file=" + directory.resolve("init.sql"),
            "--character-set-server=utf8mb4",
            "--max-connections=200",
            "--skip-name-resolve",
            "--server-id=1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--sync-binlog=0",
            "--log-bin-trust-function-creators"));
    command.add(mariaDb ? "--debug-no-sync" : "--loose-mysqlx=OFF");
    return command;
  }

  private List<String> command(Path program, Path directory) {
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + directory.resolve("data"),
                // A server that starts deletes the temporary tables that it finds there.
                "--tmpdir=" + directory,
                "--performance-schema=OFF",
                "--innodb-buffer-pool-size=64M",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-flush-method=nosync",
                "--innodb-doublewrite=0",
                "--innodb-use-native-aio=0",
                mariaDb ? "--innodb-log-file-size=32M" : "--loose-innodb-redo-log-capacity=32M"));
    if (ROOT) {
      command.add("--user=root");
    }
    return command;
  }

  @Override
  void ping() throws SQLException {
    connectAsAdmin("").close();
  }

  @Override
  public String url(String database) {
    return "jdbc:" + (mariaDb ? "mariadb" : "mysql") + "://127.0.0.1:" + port() + "/" + database;
  }

  @Override
  public Connection connectAsAdmin(String database) throws SQLException {
    return DriverManager.getConnection(url(database), "admin", PASSWORD);
  }

  @Override
  public void create(String database) throws SQLException {
    try (Connection admin = connectAsAdmin("")) {
      Engine.execute(
          admin,
          "CREATE DATABASE " + database,
          "CREATE USER " + database + " IDENTIFIED BY '" + PASSWORD + "'",
          "GRANT ALL ON " + database + ".* TO " + database);
    }
  }

  @Override
  public void drop(String database) throws SQLException {
    try (Connection admin = connectAsAdmin("")) {
      String sessions = "SELECT id FROM information_schema.processlist WHERE '%s' IN (db, user)";
      for (String id : Engine.firstColumn(admin, sessions.formatted(database))) {
        try {
          Engine.execute(admin, "KILL " + id);
        } catch (SQLException e) {
          if (e.getErrorCode() != UNKNOWN_THREAD) {
            throw e;
          }
        }
      }
      Engine.execute(
          admin,
          "SET lock_wait_timeout = 2, innodb_lock_wait_timeout = 2",
          "DROP DATABASE IF EXISTS " + database);
    }
  }

  /** In MariaDB's words, which MySQL no longer knows. */
  @Override
  NativeEngine startStandby() throws IOException, SQLException {
    MySqlEngine standby = new MySqlEngine("MARIADB");
    standby.start();
    try (Connection admin = standby.connectAsAdmin("")) {
      Engine.execute(
          admin,
          "SET GLOBAL server_id = 2, read_only = 1",
          "RESET MASTER",
          "SET GLOBAL gtid_slave_pos = '" + position() + "'",
"""
CHANGE MASTER TO master_host = '127.0.0.1', master_port = %d, master_user = 'admin',
  master_password = '%s', master_use_gtid = slave_pos"""
              .formatted(port(), PASSWORD),
          "START SLAVE");
    }
    return standby;
  }

  private String position() throws SQLException {
    try (Connection admin = connectAsAdmin("")) {
      return Engine.firstColumn(admin, "SELECT @@gtid_binlog_pos").get(0);
    }
  }

  @Override
  void catchUpWith(NativeEngine primary) throws SQLException {
    try (Connection admin = connectAsAdmin("")) {
      String wait = "SELECT MASTER_GTID_WAIT('" + ((MySqlEngine) primary).position() + "', 30)";
      assertThat(Engine.firstColumn(admin, wait))
          .as("the standby has caught up")
          .containsExactly("0");
    }
  }

  @Override
  void promote() throws SQLException {
    try (Connection admin = connectAsAdmin("")) {
      Engine.execute(admin, "STOP SLAVE", "RESET SLAVE ALL", "SET GLOBAL read_only = 0");
    }
  }
}
