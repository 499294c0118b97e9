package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import java.io.IOException;
import java.util.List;

/** A Redis Cluster of two primaries. The first has the lower half of the slots, and a replica. */
final class Cluster implements AutoCloseable {
  final RedisServer low = RedisServer.clusterNode();
  final RedisServer high = RedisServer.clusterNode();
  final RedisServer replica = RedisServer.clusterNode();

  Cluster() throws IOException {
    low.call("CLUSTER ADDSLOTSRANGE 0 8191");
    high.call("CLUSTER ADDSLOTSRANGE 8192 16383");
    meet(high, low);
    meet(replica, low);
    meet(replica, high);
    Eventually.until(
        "the nodes have met", () -> replica.call("CLUSTER REPLICATE " + id(low)).equals("OK"));
    replica.awaitSynchronised();
    for (RedisServer node : List.of(low, high, replica)) {
      Eventually.until(
          "the cluster is up", () -> node.call("CLUSTER INFO").contains("cluster_state:ok"));
    }
  }

  private static void meet(RedisServer node, RedisServer other) {
    String bus = other.call("CONFIG GET cluster-port").lines().toList().get(1);
    node.call("CLUSTER MEET 127.0.0.1 " + other.port() + " " + bus);
  }

  private static String id(RedisServer node) {
    return node.call("CLUSTER MYID");
  }

  /** Names only the node that the tests kill, so the others have to be learned. */
  String url() {
    return "redis-cluster://127.0.0.1:" + low.port();
  }

  /** Moves a slot as {@code redis-cli} does, and runs {@code meanwhile} after each key. */
  void migrate(int slot, RedisServer from, RedisServer to, Runnable meanwhile) {
    String set = "CLUSTER SETSLOT " + slot;
    assertThat(to.call(set + " IMPORTING " + id(from))).isEqualTo("OK");
    assertThat(from.call(set + " MIGRATING " + id(to))).isEqualTo("OK");
    String next = "CLUSTER GETKEYSINSLOT " + slot + " 1";
    for (String key = from.call(next); !key.isEmpty(); key = from.call(next)) {
      from.call("MIGRATE 127.0.0.1 " + to.port() + " " + key + " 0 5000");
      meanwhile.run();
    }
    assertThat(to.call(set + " NODE " + id(to))).isEqualTo("OK");
    assertThat(from.call(set + " NODE " + id(to))).isEqualTo("OK");
  }

  @Override
  public void close() throws IOException {
    try (low;
        high;
        replica) {
      // Closing them is all there is to do.
    }
  }
}
