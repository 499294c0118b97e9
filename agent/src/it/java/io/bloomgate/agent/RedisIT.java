package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each self-contained jar brings all of Jedis that it needs, and that runs on Java 8. */
class RedisIT {
  @ParameterizedTest
  @CsvSource({"true, sentinel", "true, cluster", "false, single", "false, cluster"})
  void answersFromRedis(boolean agent, String kind, @TempDir Path directory) throws Exception {
    try (RedisServer redis = kind.equals("cluster") ? wholeCluster() : RedisServer.redis();
        RedisServer sentinel =
            kind.equals("sentinel") ? RedisServer.sentinel("main", redis) : null;
        TestDatabase database = Server.POSTGRESQL.create()) {
      String url =
          switch (kind) {
            case "sentinel" -> "redis-sentinel://127.0.0.1:" + sentinel.port() + "/main";
            case "cluster" -> "redis-cluster://127.0.0.1:" + redis.port();
            default -> redis.url();
          };
      Launch launch =
          Launch.legacy(Jdk.JDK8, directory)
              .database(database)
              .options("-Dbloomgate.writers=redis", "-Dbloomgate.redis.url=" + url);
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

  private static RedisServer wholeCluster() throws Exception {
    RedisServer node = RedisServer.clusterNode();
    node.call("CLUSTER ADDSLOTSRANGE 0 16383");
    Eventually.until("it is up", () -> node.call("CLUSTER INFO").contains("cluster_state:ok"));
    return node;
  }
}
