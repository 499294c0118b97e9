package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that brings its own Bloomgate, and runs under the agent as well. */
class TogetherIT {
  @TempDir Path directory;

  @Test
  void theTwoCopiesActAsOne() throws Exception {
    try (TestDatabase database = Server.POSTGRESQL.create()) {
      Output output =
          Launch.legacy(Jdk.CURRENT, directory)
              .classPath(List.of(Jars.TEST_CLASSES))
              .classPath(Jars.of("bloomgate-proxy", "byte-buddy", "metrics-core"))
              .classPath(Jars.other("slf4j-api", "slf4j-simple"))
              .agent("writers = this-jvm\naudit-rate = 0")
              .database(database)
              .run("com.example.modern.Together");
      assertThat(output.out())
          .as("%s", output)
          .containsExactly(
              "prefix: guarded",
              "wrap: guarded",
              "plain write found: true",
              "MBeans: 1",
              "metrics agree: true",
              "bad setting thrown: true",
              "after shutdown: [][][]",
              "old connection's write found: true",
              "afresh: guarded");
      assertThat(output.noise()).isEmpty();
    }
  }

  /** The application counts on the agent for its other connections. */
  @Test
  void theDriverDoesNotAnswerWhenTheAgentCouldNotStart() throws Exception {
    Output output =
        Launch.legacy(Jdk.CURRENT, directory)
            .classPath(List.of(Jars.DRIVER))
            .settingsInWorkingDirectory()
            .agent("no-such-setting = 1")
            .embeddedH2()
            .urlPrefix()
            .run("-Dexpected=SUSPENDED", "com.example.legacy.Simple");
    assertThat(output.out()).containsExactly("found: true", "answered by: database");
    assertThat(output.err()).anyMatch(line -> line.contains("agent could not start"));
  }
}
