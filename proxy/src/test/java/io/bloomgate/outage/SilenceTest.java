package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.writers.feed.Followed.insert;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.testing.Threads;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * A link goes silent for good, with no reset. Each case waits out real timeouts, so all run at
 * once, each with a database and a guard of its own.
 */
class SilenceTest {
  private static final Duration A_MINUTE = Duration.ofMinutes(1);
  private static final Deque<AutoCloseable> OPENED = new ConcurrentLinkedDeque<>();

  private interface Case {
    void run(Followed followed, Relay relay) throws Exception;
  }

  @TestFactory
  List<DynamicTest> theGuardAnswersAgainWithinAMinute() {
    List<DynamicTest> tests = new ArrayList<>();
    for (Server server : List.of(Server.POSTGRESQL, Server.MARIADB, Server.MYSQL)) {
      tests.add(start(server, "identification", "this-jvm", SilenceTest::identification));
      tests.add(start(server, "firstOwnConnection", "this-jvm", SilenceTest::firstOwnConnection));
      tests.add(
          start(
              server,
              "catalog",
              "this-jvm",
              (followed, relay) -> rebuild(followed.rig, relay, "(?i)pg_trigger|\\.triggers")));
      tests.add(
          start(
              server,
              "scan",
              "this-jvm",
              (followed, relay) -> rebuild(followed.rig, relay, "SELECT .email. FROM")));
      tests.add(start(server, "roster", "this-jvm", SilenceTest::everyLink));
      tests.add(start(server, "feed", "any", SilenceTest::everyLink));
    }
    tests.add(start(Server.POSTGRESQL, "rosterBesideRedis", "redis", SilenceTest::everyLink));
    tests.add(start(Server.POSTGRESQL, "redis", "redis", SilenceTest::redis));
    return tests;
  }

  private static DynamicTest start(Server server, String name, String writers, Case test) {
    Future<?> outcome =
        Threads.elsewhere(
            () -> {
              Followed followed = opened(Followed.on(database(server, name)));
              Rig rig =
                  followed
                      .rig
                      .nameGuard(name + server)
                      .set("writers", writers)
                      .set("max-lag", null);
              if (writers.equals("redis")) {
                rig.set("redis.url", opened(RedisServer.redis()).url());
              }
              test.run(followed, opened(Relay.to(rig.database)));
              return null;
            });
    return DynamicTest.dynamicTest(
        server + " " + name,
        () -> {
          try {
            outcome.get(3, MINUTES);
          } catch (ExecutionException e) {
            throw e.getCause();
          }
        });
  }

  /** All databases of a MySQL server share one roster or feed, so those cases need their own. */
  private static TestDatabase database(Server server, String name) {
    if (server == Server.POSTGRESQL || !List.of("roster", "feed").contains(name)) {
      return server.create();
    }
    return name.equals("roster") ? server.createOnSecond() : server.createOnNewServer();
  }

  private static <T extends AutoCloseable> T opened(T resource) {
    // Relays close first, so that nothing waits on a silent link.
    if (resource instanceof Relay) {
      OPENED.addFirst(resource);
    } else {
      OPENED.addLast(resource);
    }
    return resource;
  }

  @AfterAll
  static void close() throws Exception {
    while (!OPENED.isEmpty()) {
      OPENED.remove().close();
    }
  }

  private static void awaitAnswers(Rig rig, Connection connection, String... keys) {
    try {
      Eventually.until(
          "the guard answers",
          A_MINUTE,
          () -> {
            boolean answering = rig.answers(connection);
            for (String key : keys) {
              assertThat(Rig.finds(connection, key)).as(key).isTrue();
            }
            Thread.sleep(200); // Twenty cases poll at once.
            return answering;
          });
    } catch (AssertionError e) {
      throw new AssertionError(rig.state() + " " + rig.reason(), e);
    }
  }

  /** The application's own connection falls silent at Bloomgate's first question. */
  private static void identification(Followed followed, Relay relay) throws Exception {
    Rig rig = followed.rig;
    String url = relay.plainTextUrl(rig.database);
    relay.silenceWhoeverSends("(?i)pg_postmaster_start_time|uptime");
    Future<Connection> silent = Threads.elsewhere(() -> rig.connect(url));
    relay.awaitSilenced();
    Connection other = rig.connect(url);
    assertThat(silent.isDone()).as("the second connect did not wait for the first").isFalse();
    assertThat(silent.get().isValid(1)).isFalse();
    awaitAnswers(rig, other, "ann@example.com");
  }

  private static void firstOwnConnection(Followed followed, Relay relay) throws Exception {
    Rig rig = followed.rig;
    String url = relay.plainTextUrl(rig.database);
    relay.silenceWhoeverSends("max_connections");
    Connection first = rig.connect(url);
    relay.awaitSilenced();
    Rig.update(rig.connect(url), INSERT, "meanwhile@x");
    awaitAnswers(rig, first, "meanwhile@x");
  }

  private static void rebuild(Rig rig, Relay relay, String statement) throws Exception {
    Connection connection = rig.connect(relay.plainTextUrl(rig.database));
    awaitAnswers(rig, connection);
    relay.silenceWhoeverSends(statement);
    Rig.execute(connection, "UPDATE users SET email = REVERSE(email)");
    relay.awaitSilenced();
    Eventually.until(
        "the reason names the silence",
        A_MINUTE,
        () -> rig.reason().contains("did not reply in time") || rig.state().equals("ARMED"));
    awaitAnswers(rig, connection, "moc.elpmaxe@nna");
  }

  private static void everyLink(Followed followed, Relay relay) throws Exception {
    Rig rig = followed.rig;
    String url = relay.plainTextUrl(rig.database);
    awaitAnswers(rig, rig.connect(url));
    relay.silence();
    Connection fresh = rig.connect(url);
    Eventually.until("the silence is noticed", () -> !rig.state().equals("ARMED"));
    if ("any".equals(rig.properties().get("bloomgate.writers"))) {
      followed.outside(insert("meanwhile@x"));
    } else {
      Rig.update(fresh, INSERT, "meanwhile@x");
    }
    awaitAnswers(rig, fresh, "meanwhile@x");
  }

  private static void redis(Followed followed, Relay unused) throws Exception {
    Rig rig = followed.rig;
    Relay relay = opened(new Relay(opened(RedisServer.redis()).port()));
    Connection connection = rig.set("redis.url", "redis://127.0.0.1:" + relay.port()).connect();
    awaitAnswers(rig, connection);
    relay.silence();
    assertThat(rig.answers(connection)).isFalse();
    Rig.update(connection, INSERT, "meanwhile@x");
    awaitAnswers(rig, connection, "meanwhile@x");
  }
}
