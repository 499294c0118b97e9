package io.bloomgate.demo;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a copy of the built jar, away from the project. */
class DemoIT {
  private static final Pattern QUERIES = Pattern.compile("queries: (\\d+) before, (\\d+) after");

  @TempDir Path directory;
  @TempDir Path temporaryFiles;
  private Process demo;

  @AfterEach
  void stop() {
    if (demo != null) {
      demo.destroyForcibly();
    }
  }

  @Test
  void needsNoDatabase() throws Exception {
    start(null, "--requests=600");
    assertThat(assertSavesMostQueries(2)).doesNotContain("SIMULATED");
    assertThat(directory.resolve("bloomgate-report.html")).content().contains("Queries saved");
    assertThat(temporaryFiles).isEmptyDirectory();
  }

  @Test
  void labelsTheSimulatedLatencyAndFindsAPlaceForThePage() throws Exception {
    // Permissions would not stop root from writing the page here.
    Files.createDirectory(directory.resolve("bloomgate-report.html"));
    start(null, "--scenario=signup", "--requests=600", "--clients=16");
    String output = assertSavesMostQueries(1);
    assertThat(output).contains("\nSIMULATED latency", "Note: SIMULATED latency");
    Matcher p50 = Pattern.compile("lookup +before +([\\d.]+)").matcher(output);
    assertThat(p50.find()).isTrue();
    assertThat(Double.parseDouble(p50.group(1))).isGreaterThan(12_000);
    Path page = Path.of(output.substring(output.lastIndexOf("page: ") + 6).strip());
    assertThat(page).hasParent(temporaryFiles).content().contains("SIMULATED latency");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void leavesAUsersDatabaseAsItWas(Server server) throws Exception {
    try (TestDatabase database = server.create()) {
      database.execute("CREATE TABLE users (email VARCHAR(9))");
      start(database, "--requests=600", "--new-share=95%");
      assertSavesMostQueries(1);
      assertThat(tables(database)).containsExactly("users");
    }
  }

  @Test
  void answersProbesForIdsWhileUsersRegister() throws Exception {
    start(null, "--scenario=ids", "--requests=600");
    assertThat(assertSavesMostQueries(1)).contains("95% absent ids", "guard.ids.column");
  }

  @Test
  void runsTwoInstancesOnOneRedis() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        TestDatabase database = Server.POSTGRESQL.create()) {
      start(database, "--requests=600", "--new-share=95%", "--redis=" + redis.url());
      assertThat(assertSavesMostQueries(1)).contains("writers = redis", "(2 files");
    }
  }

  @Test
  void cleansUpWhenStopped() throws Exception {
    try (TestDatabase database = Server.H2_TCP.create()) {
      start(database, "--requests=500000", "--new-share=95%");
      Eventually.until("the service runs", () -> demo.children().findAny().isPresent());
      List<ProcessHandle> services = demo.children().toList();
      assertThat(tables(database)).hasSize(1);
      demo.destroy();
      assertThat(demo.waitFor(60, SECONDS)).isTrue();
      assertThat(services).noneMatch(ProcessHandle::isAlive);
      assertThat(tables(database)).isEmpty();
      assertThat(temporaryFiles).isEmptyDirectory();
    }
  }

  private void start(TestDatabase database, String... arguments) throws IOException {
    Files.copy(Path.of("target", "bloomgate-demo.jar"), directory.resolve("a copy.jar"));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-Djava.io.tmpdir=" + temporaryFiles, "-jar", "a copy.jar", "--rows=3000"));
    command.addAll(List.of(arguments));
    if (database != null) {
      command.add("--url=" + database.url());
      command.add("--user=" + database.user());
      command.add("--password=" + database.password());
    }
    demo =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("output").toFile())
            .start();
  }

  private String assertSavesMostQueries(int workloads) throws Exception {
    boolean ended = demo.waitFor(120, SECONDS);
    String output = Files.readString(directory.resolve("output"));
    assertThat(ended && demo.exitValue() == 0).as(output).isTrue();
    assertThat(output).contains("replies were the same");
    assertThat(QUERIES.matcher(output).results())
        .as(output)
        .hasSize(workloads)
        .allSatisfy(
            queries -> {
              assertThat(Integer.parseInt(queries.group(1))).isEqualTo(600);
              assertThat(Integer.parseInt(queries.group(2))).isBetween(1, 60);
            });
    return output;
  }

  private static List<String> tables(TestDatabase database) throws SQLException {
    List<String> tables = new ArrayList<>();
    try (Connection c = database.connect();
        ResultSet rows =
            c.getMetaData().getTables(c.getCatalog(), c.getSchema(), "%", new String[] {"TABLE"})) {
      while (rows.next()) {
        tables.add(rows.getString("TABLE_NAME"));
      }
    }
    return tables;
  }
}
