package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under the agent too, the application gets every connection that its account may have. */
class ConnectionLimitIT {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, CONNECTION LIMIT 3", "MARIADB, WITH MAX_USER_CONNECTIONS 3"})
  void bloomgateGivesUpItsOwn(Server server, String limit) throws Exception {
    try (TestDatabase database = server.create();
        Connection admin = database.connectAsAdmin()) {
      Launch launch = Launch.legacy(Jdk.JDK8, directory).database(database).agent();
      Rig.execute(admin, "ALTER USER " + database.user() + " " + limit);
      Output output = launch.run("com.example.legacy.FullPool");
      assertThat(output.out())
          .as("%s", output)
          .containsExactly("found: true", "answered by: database");
    }
  }
}
