package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.writers.redis.Instance.Session;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Two applications on one database and one Redis. The first reaches Redis through a relay, unless
 * it is a cluster.
 */
final class Fleet implements AutoCloseable {
  private static final Instance[] INSTANCES = new Instance[3];

  final TestDatabase database;
  final RedisServer redis;
  final Relay relay;
  final Session a;
  final Session b;

  private final Map<String, String> settings = new HashMap<>();
  private final List<String> committed = new CopyOnWriteArrayList<>(List.of("ann"));
  private final AtomicInteger keys = new AtomicInteger();
  private CompletableFuture<Void> traffic = CompletableFuture.completedFuture(null);
  private volatile boolean quiet;

  Fleet(Server server) throws IOException, SQLException {
    this(server, false, "500ms");
  }

  Fleet(Server server, boolean kvrocks, String lease) throws IOException, SQLException {
    this(
        server,
        kvrocks ? RedisServer.kvrocks() : RedisServer.redis("--repl-diskless-sync-delay", "0"),
        null,
        lease);
  }

  /**
   * @param url null for that of {@code redis}, which the fleet closes
   */
  Fleet(Server server, RedisServer redis, String url, String lease)
      throws IOException, SQLException {
    this.redis = redis;
    database = server.create();
    database.execute(
        "CREATE TABLE users (email VARCHAR(100) PRIMARY KEY)",
        "CREATE TABLE invitations (email VARCHAR(100))",
        "CREATE TABLE tickets (id SERIAL PRIMARY KEY, n INT NOT NULL)",
        "INSERT INTO tickets (n) VALUES (1)",
        "INSERT INTO users VALUES ('ann')");
    relay = new Relay(redis.port());
    settings.putAll(
        Map.of("writers", "redis", "redis.url", url != null ? url : redis.url(), "lease", lease));
    settings.putAll(Map.of("guard.emails.column", "users.email", "audit-rate", "0"));
    a = connect(0);
    b = connect(1);
    assertAnswering(a, b);
  }

  static Instance instance(int index) throws IOException {
    for (int i = 0; i < INSTANCES.length; i++) {
      if (INSTANCES[i] == null || !INSTANCES[i].isAlive()) {
        INSTANCES[i] = new Instance(System.getProperty("java.class.path"));
      }
    }
    return INSTANCES[index];
  }

  static void killInstances() {
    for (Instance instance : INSTANCES) {
      if (instance != null) {
        instance.kill();
      }
    }
  }

  /** Opens a connection in one of the three applications, with settings as keys and values. */
  Session connect(int index, String... overrides) throws IOException {
    Map<String, String> all = settings();
    if (index == 0 && !all.get("redis.url").contains("-cluster:")) {
      all.put("redis.url", "redis://127.0.0.1:" + relay.port());
    }
    for (int i = 0; i < overrides.length; i += 2) {
      all.put(overrides[i], overrides[i + 1]);
    }
    return instance(index).connect(database, all);
  }

  Map<String, String> settings() {
    return new HashMap<>(settings);
  }

  /** Every key whose commit has returned. */
  List<String> keys() {
    return List.copyOf(committed);
  }

  /** The names of the filters in Redis. */
  List<String> filters() {
    return redis
        .call("KEYS bloomgate:*")
        .lines()
        .filter(it -> it.split(":", -1).length == 4)
        .toList();
  }

  Load load(int index) throws IOException {
    return new Load(this, instance(index), connect(index), connect(index));
  }

  String freshKey() {
    return "user" + keys.incrementAndGet();
  }

  /** Notes a key that is in the table, and has the readers find it at once. */
  void committed(String key, Session... readers) {
    committed.add(key);
    for (Session reader : readers) {
      reader.assertFinds(List.of(key));
    }
  }

  String write(Session writer, Session... readers) {
    String key = freshKey();
    writer.call("insert", key);
    committed(key, readers);
    return key;
  }

  /** Each application keeps writing keys for the other to find, on connections of their own. */
  void startTraffic() throws IOException {
    Session first = connect(0);
    Session second = connect(1);
    traffic =
        CompletableFuture.allOf(keepWriting(first, connect(1)), keepWriting(second, connect(0)));
  }

  private CompletableFuture<Void> keepWriting(Session writer, Session reader) {
    Runnable writing =
        () -> {
          while (!quiet) {
            write(writer, reader);
            LockSupport.parkNanos(10_000_000);
          }
        };
    return CompletableFuture.runAsync(writing, task -> new Thread(task).start());
  }

  /** Waits until the filter answers in each of these, and has it asked for every committed key. */
  void assertAnswering(Session... sessions) {
    for (Session session : sessions) {
      Eventually.until(
          "the filter answers",
          () -> {
            Eventually.passes(() -> assertThat(session.status()).startsWith("ARMED"));
            boolean answeredBefore = session.answered(10) > 5;
            session.assertFinds(keys());
            return answeredBefore && session.answered(10) > 5;
          });
    }
  }

  /** Waits until this application gives a reason for not answering. */
  void assertPassing(Session session, String reason) {
    Eventually.passes(() -> assertThat(session.status()).contains(reason));
    assertThat(session.answered(5)).isZero();
    session.assertFinds(keys());
  }

  @Override
  public void close() throws IOException {
    try (database;
        redis;
        relay) {
      quiet = true;
      try {
        traffic.join();
      } finally {
        relay.thaw();
        for (Instance instance : INSTANCES) {
          instance.leave();
        }
      }
    }
  }
}
