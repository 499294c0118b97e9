package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.boot.Signups;
import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A Spring Boot fat jar with Flyway, Spring Data JPA, JdbcTemplate, MyBatis and jOOQ. */
class FrameworksIT {
  private static final int LOOKUPS = Signups.ABSENT_KEYS * Signups.KINDS_OF_LOOKUP;
  private static final String NOT_IN_THE_APPLICATION =
      "(bloomgate|junit|assertj|surefire|slf4j|tomcat|p6spy|c3p0|druid|commons-dbcp2|hsqldb|picocli"
          + "|spring-boot-loader|metrics-core).*";

  @TempDir static Path directory;
  private static Path application;
  private static Path withDriver;

  private enum Attached {
    NOT_AT_ALL,
    BY_AGENT,
    BY_URL
  }

  private record Result(Output output, long selectsAtServer) {}

  /** The settings are inside the jar, where the agent cannot see them until Boot has started. */
  @BeforeAll
  static void packageApplication() throws Exception {
    Jars jar =
        new Jars()
            .add(
                "META-INF/MANIFEST.MF",
                """
                Manifest-Version: 1.0
                Main-Class: org.springframework.boot.loader.launch.JarLauncher
                Start-Class: com.example.boot.Signups
                """)
            .add("BOOT-INF/classes/bloomgate.properties", Launch.SETTINGS)
            .add(
                "BOOT-INF/classes/db/migration/V1__users.sql",
                """
                CREATE TABLE users (id BIGINT PRIMARY KEY, email VARCHAR(100) NOT NULL UNIQUE);
                ALTER TABLE users ADD COLUMN name VARCHAR(100);
                INSERT INTO users (id, email, name) VALUES (1, 'flyway@example.com', 'Fly');
                """)
            .addPackages("BOOT-INF/classes/", "boot", "legacy")
            .addJars("BOOT-INF/lib/", Jars.other("slf4j-api", "slf4j-simple"))
            .addJars(
                "BOOT-INF/lib/",
                Jars.all().stream()
                    .filter(path -> !path.getFileName().toString().matches(NOT_IN_THE_APPLICATION))
                    .toList());
    try (ZipFile loader = new ZipFile(Jars.of("spring-boot-loader").get(0).toFile())) {
      for (ZipEntry entry : Collections.list(loader.entries())) {
        if (!entry.isDirectory() && entry.getName().matches("org/.*|META-INF/services/.*")) {
          jar.add(entry.getName(), loader.getInputStream(entry).readAllBytes());
        }
      }
    }
    application = jar.writeTo(directory.resolve("app.jar"));
    withDriver =
        jar.addJars("BOOT-INF/lib/", List.of(Jars.DRIVER)).writeTo(directory.resolve("bloom.jar"));
  }

  @ParameterizedTest
  @EnumSource(names = {"H2_TCP", "POSTGRESQL", "MARIADB"})
  void outputIsTheSameAndAbsentKeysNeverReachTheServer(Server server) throws Exception {
    Result plain = run(server, Attached.NOT_AT_ALL);
    assertThat(plain.output.out())
        .contains("duplicate refused", "JPA exists absent: [false]", "jOOQ mybatis: true");
    assertThat(plain.selectsAtServer).isGreaterThanOrEqualTo(LOOKUPS);

    for (Attached how : List.of(Attached.BY_AGENT, Attached.BY_URL)) {
      Result guarded = run(server, how);
      assertThat(guarded.output.out()).as("%s", how).isEqualTo(plain.output.out());
      // Fewer than one framework's lookups would be, the frameworks' and our own queries included.
      assertThat(guarded.selectsAtServer)
          .as("%s%s", how, guarded.output)
          .isLessThan(Signups.ABSENT_KEYS);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aRepositorysReadOnlyTransactionsNeverReachTheServer(Server server) throws Exception {
    String[] options = {"-Dcount.commands=true", "-Dspring.datasource.hikari.maximum-pool-size=1"};
    List<String> out = run(server, Attached.BY_AGENT, options).output.out();
    assertThat(Long.parseLong(out.get(0))).as("commands").isLessThan(150);
    assertThat(out.get(1)).isEqualTo("0 found, then Optional[2 jpa@example.com null]");
  }

  private static Result run(Server server, Attached how, String... options) throws Exception {
    try (TestDatabase database = server.create();
        Connection admin = database.connectAsAdmin()) {
      Launch launch =
          new Launch(Jdk.CURRENT, directory)
              .options(
                  "-Dspring.main.banner-mode=off",
                  "-Dspring.jpa.hibernate.ddl-auto=validate",
                  "-Dspring.datasource.username=" + database.user(),
                  "-Dspring.datasource.password=" + database.password(),
                  "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
              .options(options);
      String url = database.url();
      if (how == Attached.BY_AGENT) {
        launch.options("-javaagent:" + Jars.AGENT);
      } else if (how == Attached.BY_URL) {
        url = url.replace("jdbc:", "jdbc:bloom:");
        launch.options("-Dspring.datasource.driver-class-name=io.bloomgate.BloomDriver");
      }
      long before = selects(server, admin);
      Path jar = how == Attached.BY_URL ? withDriver : application;
      Output output = launch.run("-Dspring.datasource.url=" + url, "-jar", jar.toString());
      return new Result(output, selects(server, admin) - before);
    }
  }

  /** The server's own count. MySQL's takes in every SELECT, not only those on the table. */
  private static long selects(Server server, Connection admin) throws Exception {
    try (Statement statement = admin.createStatement()) {
      switch (server) {
        case POSTGRESQL -> {
          // A session reports its counts as it ends.
          String others =
              "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                  + " AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
          for (int i = 0; i < 200 && number(statement, others) > 0; i++) {
            Thread.sleep(50);
          }
          return number(
              statement,
              "SELECT sum(seq_scan + idx_scan) FROM pg_stat_user_tables WHERE relname = 'users'");
        }
        case MARIADB, MYSQL -> {
          return number(statement, "SHOW GLOBAL STATUS LIKE 'Com_select'");
        }
        default -> {
          statement.execute("SET QUERY_STATISTICS TRUE; SET QUERY_STATISTICS_MAX_ENTRIES 10000");
          return number(
              statement,
              "SELECT SUM(execution_count) FROM information_schema.query_statistics"
                  + " WHERE sql_statement ILIKE 'select%from users%'");
        }
      }
    }
  }

  private static long number(Statement statement, String query) throws SQLException {
    try (ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getLong(row.getMetaData().getColumnCount());
    }
  }
}
