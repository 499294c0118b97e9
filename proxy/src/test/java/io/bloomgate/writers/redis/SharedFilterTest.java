package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.PgBouncer;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.redis.Instance.Session;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A key whose commit returned in one JVM is never absent in another, whatever happens. */
class SharedFilterTest {
  private static final String STRANGER = "without sharing the filter";

  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  @interface OnEachDatabase {}

  @AfterAll
  static void stopApplications() {
    Fleet.killInstances();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, false", "MARIADB, false", "POSTGRESQL, true", "MYSQL, true"})
  void flushAllAndRestart(Server server, boolean kvrocks) throws Exception {
    try (Fleet fleet = new Fleet(server, kvrocks, "500ms")) {
      assertThat(fleet.redis.call("HVALS " + directory(fleet)))
          .startsWith(kvrocks ? "bloom" : "bitmap");
      fleet.startTraffic();
      String key = fleet.write(fleet.a, fleet.b);
      assertThat(fleet.redis.call("FLUSHALL")).isEqualTo("OK");
      fleet.b.assertFinds(List.of(key));
      fleet.assertAnswering(fleet.a, fleet.b);

      fleet.redis.kill();
      fleet.write(fleet.a, fleet.b);
      fleet.assertPassing(fleet.b, "cannot be reached");
      fleet.redis.start();
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @Test
  @Tag("slow")
  void behindAPoolerInTransactionModeWithADirectUrl() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL);
        PgBouncer pooler = new PgBouncer(fleet.database, "transaction", 1);
        Connection other = pooler.connect()) {
      Fleet.instance(0).leave();
      Fleet.instance(1).leave();
      Map<String, String> settings = fleet.settings();
      settings.put("direct-url", fleet.database.url());
      Session a = Fleet.instance(0).connect(pooler.url(), fleet.database, settings);
      Session b = Fleet.instance(1).connect(pooler.url(), fleet.database, settings);
      fleet.assertAnswering(a, b);
      for (int i = 0; i < 10; i++) {
        fleet.write(a, b);
        fleet.write(b, a);
      }
      fleet.assertAnswering(a, b);
      String locks =
          "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
      assertThat(Rig.ask(other, locks)).as("locks on the pooled connection").isEqualTo("0");
    }
  }

  private static String directory(Fleet fleet) {
    String schema = fleet.database.server() == Server.POSTGRESQL ? ".public" : "";
    return "bloomgate:1:" + fleet.database.name() + schema + ".users.email";
  }

  @OnEachDatabase
  void evictionAndMaxmemory(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      fleet.startTraffic();
      fleet.redis.call("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1");
      Eventually.until("all is evicted", () -> fleet.redis.call("DBSIZE").equals("0"));
      fleet.write(fleet.a, fleet.b);
      fleet.redis.call("CONFIG SET maxmemory 0");
      fleet.assertAnswering(fleet.a, fleet.b);

      fleet.redis.call("CONFIG SET maxmemory-policy noeviction maxmemory 1");
      fleet.write(fleet.a, fleet.b);
      fleet.assertPassing(fleet.b, "raise its maxmemory");
      fleet.redis.call("CONFIG SET maxmemory 0");
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @OnEachDatabase
  void restartFromAnOldSnapshot(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      assertThat(fleet.redis.call("SAVE")).isEqualTo("OK");
      String key = fleet.write(fleet.a, fleet.b);
      fleet.redis.kill();
      fleet.redis.start();
      fleet.b.assertFinds(List.of(key));
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @OnEachDatabase
  void promotionOfAStaleReplicaWhileThePrimaryStillServes(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server);
        RedisServer replica = RedisServer.redis();
        Relay replication = new Relay(fleet.redis.port())) {
      long rebuilds = fleet.b.count("Rebuilds");
      replica.call("REPLICAOF 127.0.0.1 " + replication.port());
      // The first replica gives the primary a new replication id.
      Eventually.until("the filter is rebuilt", () -> fleet.b.count("Rebuilds") > rebuilds);
      fleet.assertAnswering(fleet.a, fleet.b);
      String listed = "HKEYS " + directory(fleet);
      Eventually.until("it is copied", () -> replica.call(listed).equals(fleet.redis.call(listed)));
      replication.freeze();
      String key = fleet.write(fleet.b, fleet.a);

      int address = fleet.redis.port();
      replica.call("REPLICAOF NO ONE");
      fleet.redis.moveTo(RedisServer.freePort());
      replica.moveTo(address);
      fleet.relay.cut();
      fleet.a.assertFinds(List.of(key));
      fleet.write(fleet.a, fleet.b);
      fleet.write(fleet.b, fleet.a);

      fleet.redis.kill();
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @OnEachDatabase
  void oneInstanceCutOffFromRedis(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      Session early = fleet.connect(0);
      Session late = fleet.connect(0);
      early.call("begin");
      early.call("insert", "before the outage");
      fleet.relay.freeze();
      fleet.write(fleet.a, fleet.b);
      fleet.write(fleet.b, fleet.a);
      late.call("begin");
      late.call("insert", "during the outage");
      fleet.assertPassing(fleet.a, "cannot be reached");
      fleet.assertPassing(fleet.b, STRANGER);

      fleet.relay.thaw();
      fleet.assertAnswering(fleet.a, fleet.b);
      early.call("commit");
      late.call("commit");
      fleet.committed("before the outage", fleet.b);
      fleet.committed("during the outage", fleet.b);
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @Test
  void aWriteThatIsHeldForOneColumnGivesUpTheOthersInTheSameWait() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL)) {
      String[] second = {"guard.invited.column", "invitations.email"};
      Session a = fleet.connect(0, second);
      Session b = fleet.connect(1, second);
      Eventually.until(
          "the second column is shared",
          () ->
              a.call("attribute", "State", "invited").equals("ARMED")
                  && b.call("attribute", "State", "invited").equals("ARMED"));
      fleet.assertAnswering(a, b);

      fleet.relay.freeze();
      a.call("execute", "INSERT INTO invitations VALUES ('invited')");
      fleet.assertPassing(b, STRANGER);
      fleet.relay.thaw();
      fleet.assertAnswering(a, b);
    }
  }

  @OnEachDatabase
  void aPausedInstanceMissesAWriterThatCameAndWent(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      Fleet.instance(0).signal("STOP");
      Fleet.instance(1).signal("STOP");
      String key = fleet.write(fleet.connect(2, "writers", "this-jvm"));
      Fleet.instance(2).leave();
      Fleet.instance(0).signal("CONT");
      fleet.a.assertFinds(List.of(key));
      fleet.write(fleet.a);
      Fleet.instance(1).signal("CONT");
      fleet.b.assertFinds(List.of(key));
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @OnEachDatabase
  void killedWhileWriting(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      var writing =
          CompletableFuture.runAsync(
              () -> Stream.generate(() -> fleet.a).forEach(writer -> fleet.write(writer)));
      Eventually.until("it is writing", () -> fleet.b.count("Keys") > 20);
      Fleet.instance(0).kill();
      assertThat(writing.handle((done, failure) -> failure).join())
          .hasCauseInstanceOf(UncheckedIOException.class);
      fleet.assertAnswering(fleet.b);
      fleet.write(fleet.b, fleet.b);
    }
  }

  @OnEachDatabase
  void anotherTakesOverFromAKilledBuilder(Server server) throws Exception {
    boolean postgres = server == Server.POSTGRESQL;
    try (Fleet fleet = new Fleet(server);
        Connection plain = fleet.database.connect()) {
      // A scan waits for prepared transactions, which keeps the build at that step.
      Rig.execute(
          plain, postgres ? "BEGIN" : "XA START 'x'", "INSERT INTO invitations VALUES ('')");
      Rig.execute(plain, postgres ? "PREPARE TRANSACTION 'x'" : "XA END 'x'");
      Rig.execute(plain, postgres ? "SELECT 1" : "XA PREPARE 'x'");
      try {
        fleet.b.call("mode", "off");
        fleet.redis.call("FLUSHALL");
        fleet.assertPassing(fleet.a, "its scan to end");
        fleet.b.call("mode", "on");
        fleet.write(fleet.a, fleet.b);
        fleet.assertPassing(fleet.b, "the process that scans");
        Fleet.instance(0).kill();
        fleet.write(fleet.b, fleet.b);
      } finally {
        Rig.execute(plain, postgres ? "ROLLBACK PREPARED 'x'" : "XA ROLLBACK 'x'");
      }
      fleet.assertAnswering(fleet.b);
    }
  }

  @OnEachDatabase
  void opaqueWrites(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      fleet.a.call("execute", "INSERT INTO users SELECT CONCAT(email, 1) FROM users");
      fleet.committed("ann1", fleet.b);
      fleet.assertAnswering(fleet.a, fleet.b);

      fleet.a.call("begin");
      fleet.a.call("execute", "INSERT INTO users VALUES (REPLACE('ann#', '#', '2'))");
      fleet.assertPassing(fleet.b, "to take part");
      fleet.a.call("commit");
      fleet.committed("ann2", fleet.b);
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @OnEachDatabase
  void anInstanceThatIsOffTakesPartAndLearnsOfAPeersTrigger(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      fleet.a.call("mode", "off");
      fleet.a.call("begin");
      fleet.a.call("insert", "across the rebuild");
      long rebuilds = fleet.b.count("Rebuilds");
      fleet.b.call("rebuild");
      Eventually.until("the filter is rebuilt", () -> fleet.b.count("Rebuilds") > rebuilds);
      fleet.a.call("commit");
      fleet.committed("across the rebuild", fleet.b);
      fleet.assertAnswering(fleet.b);

      String copy = "INSERT INTO users VALUES (NEW.email)";
      if (server == Server.POSTGRESQL) {
        fleet.b.call(
            "execute",
            "CREATE FUNCTION copy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                + copy
                + "; RETURN NEW; END $$");
        copy = "EXECUTE FUNCTION copy()";
      }
      fleet.b.call("execute", "CREATE TRIGGER t AFTER INSERT ON invitations FOR EACH ROW " + copy);
      fleet.assertAnswering(fleet.b);
      fleet.a.call("execute", "INSERT INTO invitations VALUES ('invited')");
      fleet.committed("invited", fleet.b);
      fleet.assertAnswering(fleet.b);
    }
  }

  @OnEachDatabase
  void aNewcomerThatWritesLeavesTheOthersAnswering(Server server) throws Exception {
    try (Fleet fleet = new Fleet(server, false, "2s")) {
      var joining =
          CompletableFuture.runAsync(
              () -> {
                try {
                  Session newcomer = fleet.connect(2);
                  fleet.write(newcomer, newcomer);
                  fleet.assertAnswering(newcomer);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      int asked = 0;
      int answered = 0;
      for (; !joining.isDone(); Thread.sleep(10)) {
        asked += 2;
        answered += fleet.a.answered(1) + fleet.b.answered(1);
      }
      joining.join();
      assertThat(answered).isGreaterThan(asked * 8 / 10);
      fleet.assertAnswering(fleet.a, fleet.b);
      Eventually.until("one filter is left", () -> fleet.filters().size() == 1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, writers, this-jvm",
    "MARIADB, guard.emails.false-positive-rate, 0.001",
    "POSTGRESQL, guard.emails.database, elsewhere",
    "MARIADB, redis.url, {url}/1"
  })
  void aProcessWithOtherSettingsStopsEveryone(Server server, String key, String value)
      throws Exception {
    try (Fleet fleet = new Fleet(server)) {
      fleet.write(
          fleet.connect(2, key, value.replace("{url}", fleet.redis.url())), fleet.a, fleet.b);
      fleet.assertPassing(fleet.a, STRANGER);
      Fleet.instance(2).leave();
      fleet.assertAnswering(fleet.a, fleet.b);
    }
  }

  @Test
  void aProcessWithoutJedisIsRefusedAndStopsEveryone() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL)) {
      Instance bare =
          new Instance(
              Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                  .filter(entry -> !entry.matches(".*jedis[^/]*\\.jar"))
                  .collect(Collectors.joining(File.pathSeparator)));
      try {
        Session session = bare.connect(fleet.database, fleet.settings());
        fleet.write(session, fleet.a);
        fleet.assertPassing(session, "REFUSED: writers = redis needs Jedis");
        fleet.assertPassing(fleet.a, STRANGER);
        assertThat(bare.log()).doesNotContain("ERROR");
      } finally {
        bare.kill();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, false", "MARIADB, true"})
  void aFilterThatFillsIsRebuiltLarger(Server server, boolean kvrocks) throws Exception {
    try (Fleet fleet = new Fleet(server, kvrocks, "500ms")) {
      long size = fleet.b.count("SizeInBytes");
      long rebuilds = fleet.b.count("Rebuilds");
      List<String> keys = Stream.generate(fleet::freshKey).limit(3000).toList();
      fleet.a.call("insert", keys);
      Eventually.until("the filter is rebuilt", () -> fleet.b.count("Rebuilds") > rebuilds);
      Eventually.passes(() -> assertThat(fleet.b.count("SizeInBytes")).isGreaterThan(size * 3 / 2));
      fleet.b.assertFinds(keys);
      Eventually.passes(() -> assertThat(fleet.b.answered(500)).isGreaterThan(480));
      assertThat(fleet.b.count("Keys")).isBetween(2700L, 3300L);
    }
  }

  @Test
  void aProcessThatStartsAfterTheDatabaseRestartedFindsTheOthers() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL)) {
      Server.POSTGRESQL.restart();
      Session[] all = {fleet.connect(0), fleet.connect(1), fleet.connect(2)};
      fleet.assertAnswering(all);
      fleet.write(all[2], all);
      fleet.assertAnswering(all);
    }
  }
}
