package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each self-contained jar follows a change log on Java 8, and prints nothing of its libraries. */
class ChangeLogIT {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, true", "MARIADB, true", "MARIADB, false", "MYSQL, false"})
  void anyWriter(Server server, boolean agent) throws Exception {
    try (TestDatabase database = server.create();
        Connection admin = database.connectAsAdmin();
        Statement statement = admin.createStatement()) {
      Launch launch = Launch.legacy(Jdk.JDK8, directory).database(database);
      if (server == Server.POSTGRESQL) {
        statement.execute("ALTER ROLE " + database.user() + " REPLICATION");
        statement.execute("CREATE PUBLICATION bloomgate FOR TABLE users");
      } else {
        statement.execute(
            "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + database.user());
      }
      if (agent) {
        launch.agent();
      } else {
        launch.classPath(List.of(Jars.DRIVER)).settingsInWorkingDirectory().urlPrefix();
      }
      Output output =
          launch
              .options("-Dbloomgate.writers=any", "-Dbloomgate.max-lag=1m")
              .run("com.example.legacy.Simple");
      assertThat(output.out())
          .as("%s", output)
          .containsExactly("found: true", "answered by: filter");
      assertThat(output.noise()).isEmpty();
      assertThat(output.err()).noneMatch(line -> line.contains("SUSPENDED"));
    }
  }
}
