package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A driver sees on the application's connection exactly the calls that the application made. */
class StrictDriverIT {
  private static final String MAIN = "com.example.legacy.StrictDriver";

  @TempDir Path directory;

  private Launch application() throws Exception {
    return Launch.legacy(Jdk.CURRENT, directory)
        .classPath(Jars.of("hsqldb"))
        .options("-Ddb.setup=" + Launch.USERS, "-Dbloomgate.writers=this-jvm");
  }

  @Test
  void underTheAgent() throws Exception {
    String url = "jdbc:strict:hsqldb:mem:app";
    List<String> plain = application().database(url, "sa", "").run(MAIN).out();
    assertThat(plain).contains("= 1", "= true", "commit");
    assertThat(application().database(url, "sa", "").agent("").run(MAIN, "REFUSED").out())
        .isEqualTo(plain);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2_TCP", "POSTGRESQL"})
  void underAnArmedGuard(Server server) throws Exception {
    try (TestDatabase database = server.create()) {
      String url = database.url().replace("jdbc:", "jdbc:strict:");
      List<String> plain =
          application().database(url, database.user(), database.password()).run(MAIN).out();
      List<String> guarded =
          application()
              .classPath(List.of(Jars.DRIVER))
              .database(url, database.user(), database.password())
              .urlPrefix()
              .run(MAIN, "ARMED")
              .out();
      assertThat(plain).contains("= 1", "= true", "commit");
      // Drivers answer these three from memory; they tell how the transaction stands.
      assertThat(
              guarded.stream().filter(call -> !call.matches("getAutoCommit|isWrapperFor|unwrap")))
          .containsExactlyElementsOf(plain);
    }
  }
}
