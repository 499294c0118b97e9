package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Whichever way a key is written, it reaches the filter, or else the filter stops answering. */
class RoutesIT {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "JDK8, H2",
    "JDK8, POSTGRESQL",
    "JDK8, MYSQL",
    "CURRENT, H2",
    "CURRENT, H2_TCP",
    "CURRENT, POSTGRESQL",
    "CURRENT, MARIADB",
    "CURRENT, MYSQL",
    "JDK25, H2",
    "JDK25, POSTGRESQL",
    "JDK25, MARIADB"
  })
  void everyRouteOfTheDriverIsGuardedQuietly(Jdk jdk, Server server) throws Exception {
    Output output = run(Launch.legacy(jdk, directory), server, "com.example.legacy.Routes");
    assertThat(output.out())
        .as("%s", output)
        .contains("XA in two phases: guarded", "MBeans: 1")
        .allMatch(line -> line.matches(".*: (guarded|true)|MBeans: 1"));
    assertThat(output.noise()).isEmpty();
    assertThat(output.errors()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void everyPoolIsGuardedFromBelow(Server server) throws Exception {
    Launch launch =
        Launch.legacy(Jdk.CURRENT, directory)
            .options("-Dp6spy.config.appender=com.p6spy.engine.spy.appender.Slf4JLogger")
            .classPath(List.of(Jars.TEST_CLASSES))
            .classPath(
                Jars.of(
                    "HikariCP",
                    "slf4j-api",
                    "commons-dbcp2",
                    "commons-pool2",
                    "spring-jcl",
                    "c3p0",
                    "mchange-commons-java",
                    "tomcat-jdbc",
                    "tomcat-juli",
                    "spring-jdbc",
                    "spring-core",
                    "p6spy"));
    Output output = run(launch, server, "com.example.modern.Pools");
    assertThat(output.out())
        .as("%s", output)
        .contains("HikariCP: guarded", "p6spy URL: guarded", "MBeans: 1")
        .allMatch(line -> line.matches(".*: guarded|MBeans: 1|ConnectionBuilder: none.*"));
  }

  @ParameterizedTest
  @CsvSource({
    "H2, JdbcConnection, com.example.legacy.SideDoors opened a org.h2.jdbc.JdbcConnection",
    "H2, listener, opened a org.h2.jdbc.JdbcConnection",
    "H2, unsupported driver, is not a supported driver",
    "H2, failing hook, could not be wrapped",
    "POSTGRESQL, PgConnection, opened a org.postgresql.jdbc.PgConnection",
    "MARIADB, static connect, opened a org.mariadb.jdbc.Connection",
    "MARIADB, MariaDbPoolDataSource, HikariCP",
    "MARIADB, pool=true, HikariCP"
  })
  void aRouteThatCannotBeWatchedStopsTheAnswers(Server server, String door, String reason)
      throws Exception {
    Output output =
        run(Launch.legacy(Jdk.CURRENT, directory), server, "com.example.legacy.SideDoors", door);
    assertThat(output.out())
        .as("%s", output)
        .startsWith("before: filter", "found: true", "after: database");
    assertThat(output.out().get(3)).contains(reason);
  }

  @Test
  void aWriteFromInsideH2ReachesTheFilter() throws Exception {
    Output output =
        Launch.legacy(Jdk.CURRENT, directory)
            .agent()
            .database("jdbc:h2:mem:app;DEFAULT_CONNECTION=TRUE", "sa", "")
            .run("-Ddb.setup=" + Launch.USERS, "com.example.legacy.SideDoors", "function");
    assertThat(output.out()).startsWith("before: filter", "found: true", "after: filter");
  }

  private static Output run(Launch launch, Server server, String... main) throws Exception {
    if (server == Server.H2) {
      return launch.agent().embeddedH2().run(main);
    }
    try (TestDatabase database = server.create()) {
      return launch.agent().database(database).run(main);
    }
  }
}
