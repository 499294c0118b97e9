package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The table of drivers and servers in docs/attaching.md. {@code -Pstacks} runs all of it. */
class StacksIT {
  /**
   * @param driver a jar that the build copies aside, or the artifact on the tests' class path
   * @param release names the server's home, or is null for the usual one
   * @param options the end of the URL
   */
  private record Cell(String driver, Server server, String release, String options) {
    TestDatabase create() {
      return release == null ? server.create() : server.createOn(release);
    }

    Launch launch(Path directory) throws Exception {
      return new Launch(Jdk.JDK8, directory)
          .classPath(List.of(Jars.JAVA_8_CLASSES))
          .classPath(driver.matches(".*\\d") ? Jars.other(driver) : Jars.of(driver));
    }

    String url(TestDatabase database) {
      return database.url() + options;
    }
  }

  /** Connector/J 5.1 offers only versions of TLS that Java no longer allows. */
  private static final String J5 = "?useSSL=false&allowPublicKeyRetrieval=true&autoReconnect=true";

  private static final List<Cell> IN_CI =
      List.of(
          new Cell("h2-1.4.200", Server.H2, null, ""),
          new Cell("postgresql-9.4.1212", Server.POSTGRESQL, "POSTGRESQL96", ""),
          new Cell("mysql-connector-java-5.1.49", Server.MYSQL, "MYSQL57", J5));

  private static final List<Cell> OTHERS =
      List.of(
          new Cell("h2-2.2.224", Server.H2, null, ""),
          new Cell("postgresql-9.4.1212", Server.POSTGRESQL, null, ""),
          new Cell("postgresql-42.2.29", Server.POSTGRESQL, "POSTGRESQL12", ""),
          new Cell("postgresql-42.2.29", Server.POSTGRESQL, null, ""),
          new Cell("postgresql", Server.POSTGRESQL, "POSTGRESQL96", ""),
          new Cell("postgresql", Server.POSTGRESQL, "POSTGRESQL18", ""),
          new Cell("mysql-connector-java-5.1.49", Server.MYSQL, "MYSQL80", J5),
          new Cell("mysql-connector-j-8.0.33", Server.MYSQL, "MYSQL57", "?sslMode=DISABLED"),
          new Cell("mysql-connector-j-8.0.33", Server.MYSQL, "MYSQL80", "?autoReconnect=true"),
          new Cell("mysql-connector-j", Server.MYSQL, "MYSQL84", ""),
          new Cell("mysql-connector-j", Server.MYSQL, null, ""),
          new Cell("mariadb-java-client-2.7.12", Server.MARIADB, null, "?autoReconnect=true"),
          new Cell("mariadb-java-client", Server.MARIADB, null, ""));

  @TempDir Path directory;

  static Stream<Cell> cells() {
    return Stream.concat(
        IN_CI.stream(), Boolean.getBoolean("stacks") ? OTHERS.stream() : Stream.empty());
  }

  static Stream<Cell> cellsWithServer() {
    return cells().filter(cell -> cell.server != Server.H2);
  }

  @ParameterizedTest
  @MethodSource("cells")
  void theAgentChangesNothingAndAnswers(Cell cell) throws Exception {
    Output plain = runStack(cell, cell.launch(directory));
    Output guarded =
        runStack(
            cell,
            cell.launch(directory)
                .agent(
                    Launch.SETTINGS + "guard.ids.column = users.id\nguard.tags.column = notes.tag")
                .options("-Dattached=true"));
    assertThat(plain.out())
        .contains("bound: false true true")
        .noneMatch(line -> line.matches("#.*true"));
    assertThat(guarded.out())
        .as("%s", guarded)
        .containsExactlyElementsOf(
            plain.out().stream().map(line -> line.replaceAll("^(#.*)false", "$1true")).toList());
    assertThat(guarded.errors()).isEmpty();
  }

  @Test
  void pageStoreIsRefusedByName() throws Exception {
    Output output =
        IN_CI
            .get(0)
            .launch(directory)
            .agent()
            .database("jdbc:h2:./app;MV_STORE=FALSE", "sa", "secret")
            .run("-Ddb.setup=" + Launch.USERS, "-Dexpected=REFUSED", "com.example.legacy.Simple");
    assertThat(output.out()).as("%s", output).contains("found: true", "answered by: database");
    assertThat(output.err()).anyMatch(line -> line.matches(".*REFUSED.*without MV_STORE=FALSE.*"));
  }

  private static Output runStack(Cell cell, Launch launch) throws Exception {
    if (cell.server == Server.H2) {
      return launch.database("jdbc:h2:mem:app", "sa", "secret").run("com.example.legacy.Stack");
    }
    try (TestDatabase database = cell.create()) {
      return launch
          .database(cell.url(database), database.user(), database.password())
          .run("com.example.legacy.Stack");
    }
  }

  @ParameterizedTest
  @MethodSource("cellsWithServer")
  void thePrefixFollowsAnyWriterOrSaysWhyNot(Cell cell) throws Exception {
    try (TestDatabase database = cell.create();
        Connection admin = database.connectAsAdmin();
        Statement statement = admin.createStatement()) {
      database.execute(Launch.USERS);
      Launch launch =
          cell.launch(directory)
              .classPath(List.of(Jars.DRIVER))
              .settingsInWorkingDirectory()
              .database(cell.url(database), database.user(), database.password())
              .urlPrefix()
              .options("-Dbloomgate.writers=any", "-Dbloomgate.max-lag=1000ms");
      if (cell.server != Server.POSTGRESQL) {
        statement.execute(
            "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + database.user());
      } else if (admin.getMetaData().getDatabaseMajorVersion() < 14) {
        assertThat(launch.run("com.example.legacy.Join", "refused").out())
            .singleElement()
            .asString()
            .contains("needs PostgreSQL 14 or later");
        return;
      } else {
        statement.execute("ALTER ROLE " + database.user() + " REPLICATION");
        statement.execute("CREATE PUBLICATION bloomgate FOR TABLE users");
      }
      if (cell.driver.startsWith("postgresql-9")) {
        assertThat(launch.run("com.example.legacy.Join", "refused").out())
            .singleElement()
            .asString()
            .contains("pgjdbc 42");
        return;
      }
      Output output = launch.run("com.example.legacy.Join");
      assertThat(output.out())
          .as("%s", output)
          .containsExactly("answered by: filter", "raced: true, lost: 0");
    }
  }

  static Stream<Arguments> pools() {
    return Stream.of(
            Arguments.of(Server.MYSQL, false),
            Arguments.of(Server.MYSQL, true),
            Arguments.of(Server.POSTGRESQL, false),
            Arguments.of(Server.POSTGRESQL, true))
        .limit(Boolean.getBoolean("stacks") ? 4 : 1);
  }

  @ParameterizedTest
  @MethodSource("pools")
  void tunedPoolsAreGuarded(Server server, boolean agent) throws Exception {
    try (TestDatabase database = server.create()) {
      Launch launch =
          new Launch(Jdk.CURRENT, directory)
              .classPath(List.of(Jars.TEST_CLASSES))
              .classPath(
                  Jars.all().stream()
                      .filter(jar -> !jar.getFileName().toString().startsWith("bloomgate"))
                      .toList())
              .database(database);
      if (agent) {
        launch.agent();
      } else {
        launch.classPath(List.of(Jars.DRIVER)).settingsInWorkingDirectory().urlPrefix();
      }
      Output output = launch.run("com.example.modern.TunedPools");
      assertThat(output.out())
          .as("%s", output)
          .contains("sorter: " + (server == Server.MYSQL ? "MySql" : "PG") + "ExceptionSorter")
          .filteredOn(line -> line.endsWith(": guarded"))
          .hasSize(10);
    }
  }
}
