package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each self-contained jar brings all of Jedis that it needs, and that runs on Java 8. */
class RedisIT {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void answersFromRedis(boolean agent, @TempDir Path directory) throws Exception {
    try (RedisServer redis = RedisServer.redis();
        TestDatabase database = Server.POSTGRESQL.create()) {
      Launch launch =
          Launch.legacy(Jdk.JDK8, directory)
              .database(database)
              .options("-Dbloomgate.writers=redis", "-Dbloomgate.redis.url=" + redis.url());
      if (agent) {
        launch.agent();
      } else {
        launch.classPath(List.of(Jars.DRIVER)).settingsInWorkingDirectory().urlPrefix();
      }
      Output output = launch.run("com.example.legacy.Simple");

      assertThat(output.out())
          .as("%s", output)
          .containsExactly("found: true", "answered by: filter");
      assertThat(output.noise()).isEmpty();
      assertThat(redis.call("INFO commandstats")).contains("cmdstat_bitfield_ro");
    }
  }
}
