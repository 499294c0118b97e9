package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.redis.Instance.Session;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Under load, on Sentinel and on Cluster, no key is missed and the guards answer again. */
@SuppressWarnings("try") // A Load works for as long as it is open.
@Tag("slow")
class TopologyTest {
  @AfterAll
  static void stopApplications() {
    Fleet.killInstances();
  }

  /** The first process reaches the primary through a relay, the others through the sentinels. */
  @Test
  void threeProcessesThroughAPauseACutLinkAFailoverAndAKill() throws Exception {
    RedisServer primary = RedisServer.redis("--repl-diskless-sync-delay", "0");
    try (RedisServer replica = RedisServer.replicaOf(primary);
        RedisServer sentinel = RedisServer.sentinel("main", primary);
        Fleet fleet =
            new Fleet(
                Server.POSTGRESQL,
                primary,
                "redis-sentinel://127.0.0.1:%d,127.0.0.1:%d/main"
                    .formatted(RedisServer.freePort(), sentinel.port()),
                "500ms");
        Load first = fleet.load(0);
        Load second = fleet.load(1);
        Load third = fleet.load(2)) {
      Session c = fleet.connect(2);
      fleet.assertAnswering(fleet.a, fleet.b, c);

      Fleet.instance(2).signal("STOP");
      try {
        fleet.relay.refuse();
        fleet.relay.cut();
        fleet.write(fleet.a, fleet.b);
        fleet.relay.accept();
      } finally {
        Fleet.instance(2).signal("CONT");
      }
      fleet.assertAnswering(c, fleet.a, fleet.b);

      primary.kill();
      fleet.relay.leadTo(replica.port());
      fleet.assertAnswering(fleet.b, c, fleet.a);
      assertThat(replica.call("INFO commandstats")).contains("cmdstat_bitfield_ro");

      Fleet.instance(1).kill();
      sentinel.kill();
      fleet.write(c, fleet.a);
      fleet.assertAnswering(fleet.a, c);
    }
  }

  @Test
  void aSlotMigrationAndAFailoverInACluster() throws Exception {
    try (Cluster cluster = new Cluster();
        Fleet fleet = new Fleet(Server.MARIADB, RedisServer.redis(), cluster.url(), "500ms");
        Load first = fleet.load(0);
        Load second = fleet.load(1)) {
      String directory = "bloomgate:1:{" + fleet.database.name() + ".users.email}";
      int slot = Integer.parseInt(cluster.low.call("CLUSTER KEYSLOT " + directory));
      RedisServer from = slot < 8192 ? cluster.low : cluster.high;
      RedisServer to = slot < 8192 ? cluster.high : cluster.low;
      assertThat(from.call("HVALS " + directory)).startsWith("bitmap");
      assertThat(to.call("DBSIZE")).isEqualTo("0");

      cluster.migrate(slot, from, to, () -> fleet.write(fleet.a, fleet.b));
      fleet.assertAnswering(fleet.a, fleet.b);
      if (to != cluster.low) {
        cluster.migrate(slot, to, from, () -> {});
        fleet.assertAnswering(fleet.a, fleet.b);
      }

      cluster.low.kill();
      fleet.write(fleet.b, fleet.a);
      assertThat(cluster.replica.call("CLUSTER FAILOVER TAKEOVER")).isEqualTo("OK");
      fleet.assertAnswering(fleet.a, fleet.b);
      assertThat(cluster.replica.call("INFO commandstats")).contains("cmdstat_bitfield_ro");

      Primaries primaries = new Primaries(cluster.high.url().replace(":/", "-cluster:/"));
      Eventually.passes(
          () -> {
            primaries.mend();
            assertThat(IntStream.range(0, 20).mapToObj(n -> new Link(primaries, "t.c}" + n)))
                .allMatch(TopologyTest::servesItsKeys)
                .map(Link::toString)
                .containsOnly(
                    "127.0.0.1:" + cluster.high.port(), "127.0.0.1:" + cluster.replica.port());
          });
      primaries.close();
    }
  }

  private static boolean servesItsKeys(Link link) {
    Command both = new Command("EXISTS", link.prefix, link.prefix + ":other");
    return link.outage() == null && !link.send(both).isEmpty() && !both.failed();
  }

  @Test
  void aSilentSentinelIsPassedOverAndThePasswordIsThePrimarys() throws Exception {
    try (RedisServer primary = RedisServer.redis("--requirepass", "secret");
        RedisServer sentinel = RedisServer.sentinel("main", primary);
        ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String url =
          "redis-sentinel://:secret@127.0.0.1:%d,127.0.0.1:%d/main/2"
              .formatted(silent.getLocalPort(), sentinel.port());
      assertReaches(url);
      assertThat(sentinel.call("ACL SETUSER default >secret")).isEqualTo("OK");
      assertReaches(url);
    }
  }

  private static void assertReaches(String url) {
    Primaries primaries = new Primaries(url);
    Link link = new Link(primaries, "column");
    Eventually.until(
        "the primary is found",
        () -> {
          primaries.mend();
          return servesItsKeys(link);
        });
    primaries.close();
  }
}
