package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The two ways to be exact in a fleet, beside the plain driver, on PostgreSQL and with no audits.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 9, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class FleetBenchmark {
  private static final int ROWS = 20_000;

  private RedisServer redis;
  private Rig shared;
  private Followed followed;
  private Side plain;
  private Side withRedis;
  private Side withWait;
  private int next = 10 * ROWS;

  /** A connection, and absent keys that its filter does not claim. */
  private static final class Side {
    final Connection connection;
    final String[] keys = new String[1 << 12];
    int next;

    Side(Connection connection) {
      this.connection = connection;
      Arrays.setAll(keys, i -> Users.email(ROWS + 1 + i));
    }

    Side(Rig rig) throws SQLException {
      connection = rig.set("audit-rate", "0").armed();
      for (int i = 0, number = ROWS + 1; i < keys.length; number++) {
        long before = rig.count("Answered");
        keys[i] = Users.email(number);
        Users.finds(connection, keys[i]);
        i += (int) (rig.count("Answered") - before);
      }
    }

    void look(int count) throws SQLException {
      for (int i = 0; i < count; i++) {
        if (Users.finds(connection, keys[next++ & (keys.length - 1)])) {
          throw new IllegalStateException("Found a key that nobody wrote");
        }
      }
    }
  }

  @Setup
  public void start() throws Exception {
    redis = RedisServer.redis();
    shared = Users.createWithAllIndexes(Server.POSTGRESQL, ROWS).nameGuard("shared");
    plain = new Side(shared.oracle());
    withRedis = new Side(shared.set("writers", "redis").set("redis.url", redis.url()));
    followed = new Followed(Users.createWithAllIndexes(Server.POSTGRESQL, ROWS)).allow("users");
    withWait = new Side(followed.rig.set("commit-wait", "true").set("max-lag", "25ms"));
  }

  @TearDown
  public void stop() throws Exception {
    System.out.printf(
        "%nWith commit-wait: %d answered, %d passed%n",
        followed.rig.count("Answered"), followed.rig.count("Passed"));
    followed.close();
    shared.close();
    redis.close();
  }

  @Benchmark
  public void lookupsAndInserts(Turns turns) throws Exception {
    turns.take("commit-wait", 100_000, withWait::look);
    turns.take("redis", 1_000, withRedis::look);
    turns.take("plain", 1_000, plain::look);
    turns.take("insert, wait", 1, count -> insert(withWait, count));
    turns.take("insert, redis", 50, count -> insert(withRedis, count));
    turns.take("insert, plain", 50, count -> insert(plain, count));
  }

  private void insert(Side side, int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      Rig.update(side.connection, Rig.INSERT, Users.email(next++));
    }
  }
}
