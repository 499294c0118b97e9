package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.writers.feed.Followed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** With {@code commit-wait}, three processes find each other's keys as soon as a commit returns. */
@Tag("slow")
class CommitWaitFleetTest {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "writers",
          "any",
          "commit-wait",
          "true",
          "max-lag",
          "25ms",
          "audit-rate",
          "0",
          "guard.emails.column",
          "users.email");

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void throughASlowLinkACutLinkAStopAndAKill(Server server) throws Exception {
    List<Instance> instances = new ArrayList<>();
    try (Followed followed = Followed.on(server);
        Relay log = Relay.to(followed.rig.database)) {
      TestDatabase database = followed.rig.database;
      for (int i = 0; i < 3; i++) {
        instances.add(new Instance(System.getProperty("java.class.path")));
      }
      // Only the third one's own connections go through the relay, so its lookups go on.
      Map<String, String> relayed = new HashMap<>(SETTINGS);
      relayed.put("direct-url", log.url(database));
      List<Instance.Session> all =
          List.of(
              instances.get(0).connect(database, SETTINGS),
              instances.get(1).connect(database, SETTINGS),
              instances.get(2).connect(database, relayed));
      exchangeUntilAllAnswer(all);

      log.freeze();
      exchange(all);
      log.thaw();
      exchangeUntilAllAnswer(all);
      log.cut();
      exchangeUntilAllAnswer(all);

      instances.get(2).signal("STOP");
      List<String> missed = exchange(all.subList(0, 2));
      instances.get(2).signal("CONT");
      all.get(2).assertFinds(missed);
      exchangeUntilAllAnswer(all);

      instances.get(0).kill();
      exchangeUntilAllAnswer(all.subList(1, 3));
    } finally {
      threads.shutdown();
      instances.forEach(Instance::kill);
    }
  }

  private void exchangeUntilAllAnswer(List<Instance.Session> sessions) {
    Eventually.until(
        "every process answers",
        Followed.PATIENCE,
        () -> {
          exchange(sessions);
          return sessions.stream().allMatch(session -> session.answered(20) > 10);
        });
    exchange(sessions);
    for (Instance.Session session : sessions) {
      assertThat(session.count("Mismatches")).isZero();
    }
  }

  /** All write at once, and each key is looked up everywhere the moment its commit has returned. */
  private List<String> exchange(List<Instance.Session> sessions) {
    List<CompletableFuture<List<String>>> writers =
        sessions.stream()
            .map(writer -> CompletableFuture.supplyAsync(() -> write(writer, sessions), threads))
            .toList();
    return writers.stream().flatMap(writer -> writer.join().stream()).toList();
  }

  private static List<String> write(Instance.Session writer, List<Instance.Session> readers) {
    List<String> keys = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      String key = UUID.randomUUID().toString();
      writer.call("execute", Followed.insert(key));
      readers.forEach(reader -> reader.assertFinds(List.of(key)));
      keys.add(key);
    }
    return keys;
  }
}
