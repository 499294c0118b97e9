package io.bloomgate.testing;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** PostgreSQL, tuned to start fast and to keep nothing safe. */
final class PostgresEngine extends NativeEngine {
  /** PostgreSQL refuses to run as root. */
  private static final int NOBODY = 65534;

  private final String name;
  private final Optional<Path> programs;

  /** The major version, once the server has started. */
  volatile double version;

  /** The server that this one is a standby of, or null. */
  private PostgresEngine primary;

  PostgresEngine(String name) {
    super("INT", "QUIT");
    this.name = name;
    programs =
        programDirectories("BLOOMGATE_" + name + "_HOME", debianDirectories())
            .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
            .filter(bin -> Files.isExecutable(bin.resolve("postgres")))
            .filter(bin -> Files.isExecutable(bin.resolve("pg_basebackup")))
            .findFirst();
  }

  private static Stream<Path> debianDirectories() {
    return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
        .flatMap(Arrays::stream)
        .sorted(Comparator.reverseOrder())
        .map(version -> version.toPath().resolve("bin"));
  }

  @Override
  public boolean isInstalled() {
    return programs.isPresent();
  }

  @Override
  List<String> installCommand(Path directory) throws IOException {
    Path password = Files.writeString(directory.resolve("password"), PASSWORD);
    giveAway(directory, password);
    if (primary != null) {
      return command(
          "pg_basebackup",
          "--pgdata=data",
          "--write-recovery-conf",
          "--checkpoint=fast",
          "--no-sync",
          "--no-manifest",
          "--dbname=host=127.0.0.1 user=postgres port=" + primary.port() + " password=" + PASSWORD);
    }
    return command(
        "initdb",
        "--pgdata=data",
        "--username=postgres",
        "--pwfile=password",
        "--auth=md5",
        "--encoding=UTF8",
        "--locale=C.UTF-8",
        "-N"); // --no-sync, which 9.6 spells otherwise.
  }

  @Override
  List<String> serveCommand(Path directory) {
    try {
      version = Double.parseDouble(Files.readString(directory.resolve("data/PG_VERSION")));
      // In the file, where ALTER SYSTEM can override it.
      Files.writeString(
          directory.resolve("data/postgresql.conf"),
          "wal_level = logical\n" + (version < 11 ? "" : "jit = off\n"),
          APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return command(
        "postgres",
        "-Ddata",
        "--port=" + port(),
        "--listen_addresses=127.0.0.1",
        "--unix_socket_directories=",
        "--max_connections=" + (200 + 6 * Integer.getInteger("databases", 0)),
        "--max_prepared_transactions=20",
        "--shared_buffers=64MB",
        "--fsync=off",
        "--full_page_writes=off");
  }

  private List<String> command(String program, String... arguments) {
    return unprivileged(programs.orElseThrow().resolve(program), arguments);
  }

  static List<String> unprivileged(Path program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.add(program.toAbsolutePath().toString());
    command.addAll(List.of(arguments));
    return command;
  }

  @Override
  void ping() throws SQLException {
    connectAsAdmin("postgres").close();
  }

  @Override
  public String url(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port() + "/" + database;
  }

  @Override
  public Connection connectAsAdmin(String database) throws SQLException {
    return DriverManager.getConnection(url(database), "postgres", PASSWORD);
  }

  @Override
  public void create(String database) throws SQLException {
    try (Connection admin = connectAsAdmin("postgres")) {
      Engine.execute(
          admin,
          "CREATE USER " + database + " PASSWORD '" + PASSWORD + "'",
          "CREATE DATABASE " + database + " OWNER " + database);
    }
  }

  @Override
  public void drop(String database) throws SQLException {
    try (Connection admin = connectAsAdmin("postgres")) {
      boolean forces = admin.getMetaData().getDatabaseMajorVersion() >= 13;
      if (!forces) {
        Engine.execute(
            admin,
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
                .formatted(database));
      }
      Engine.execute(
          admin, "DROP DATABASE IF EXISTS " + database + (forces ? " WITH (FORCE)" : ""));
    }
  }

  @Override
  NativeEngine startStandby() throws IOException {
    PostgresEngine standby = new PostgresEngine(name);
    standby.primary = this;
    standby.start();
    return standby;
  }

  @Override
  void catchUpWith(NativeEngine source) throws SQLException {
    try (Connection there = source.connectAsAdmin("postgres");
        Connection here = connectAsAdmin("postgres")) {
      String position = Engine.firstColumn(there, "SELECT pg_current_wal_flush_lsn()").get(0);
      String reached = "SELECT 1 WHERE pg_last_wal_replay_lsn() >= '" + position + "'";
      Eventually.until(
          "the standby has caught up", () -> !Engine.firstColumn(here, reached).isEmpty());
    }
  }

  @Override
  void promote() throws SQLException {
    try (Connection admin = connectAsAdmin("postgres")) {
      Engine.execute(admin, "SELECT pg_promote()");
    }
  }

  /** Lets an {@link #unprivileged} program use these files. */
  static void giveAway(Path... files) throws IOException {
    for (Path file : files) {
      if (ROOT) {
        Files.setAttribute(file, "unix:uid", NOBODY);
      }
    }
  }
}
