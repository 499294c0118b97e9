package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.filter.KeyHash;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** A lookup of an absent key, from {@code prepareStatement} to {@code close}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class LookupBenchmark {
  @Param({"POSTGRESQL", "H2"})
  public Server server;

  @Param("200000")
  public int rows;

  private Rig rig;

  /** Absent keys, in a cycle. */
  private static final class Keys {
    final String[] all;
    int next;

    /** A large filter needs many, or the lines that they touch would stay in the caches. */
    Keys(int rows) {
      all = new String[rows > 1_000_000 ? 1 << 21 : 1 << 16];
    }

    String next() {
      return all[next++ & (all.length - 1)];
    }
  }

  /** One thread's connections and keys. */
  @State(Scope.Thread)
  public static class Client {
    private Connection plain;
    private Connection guarded;
    private Keys any;
    private Keys unclaimed;

    @Setup
    public void connect(LookupBenchmark shared) throws SQLException, JMException {
      synchronized (shared) {
        plain = Users.connect(shared.rig, "plain");
        guarded = Users.connect(shared.rig, "bloomgate");
        any = new Keys(shared.rows);
        Arrays.setAll(any.all, i -> Users.email(shared.rows + 1 + i));
        unclaimed = new Keys(shared.rows);
        ObjectName guard = shared.rig.bean();
        for (int i = 0, number = shared.rows + 1; i < unclaimed.all.length; number++) {
          unclaimed.all[i] = Users.email(number);
          i += isClaimed(guard, unclaimed.all[i]) ? 0 : 1;
        }
      }
    }

    private boolean isClaimed(ObjectName guard, String key) throws SQLException, JMException {
      MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
      Object before = jmx.getAttribute(guard, "FalsePositives");
      Users.finds(guarded, key);
      return !jmx.getAttribute(guard, "FalsePositives").equals(before);
    }
  }

  /** A second client, on a thread of its own. */
  @State(Scope.Thread)
  public static class Partner extends Client {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();

    @TearDown
    public void stop() {
      thread.shutdown();
    }
  }

  private interface Loop {
    int run(Client client, int count) throws SQLException;
  }

  @Setup
  public void create() throws SQLException {
    rig = Users.create(server, rows);
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  /** Keys that the filter does not claim, with the default audits. For profilers. */
  @Benchmark
  public boolean answered(Client client) throws SQLException {
    return Users.finds(client.guarded, client.unclaimed.next());
  }

  /** The same beside the plain driver, and beside any absent key, false positives included. */
  @Benchmark
  public void inTurns(Client client, Turns turns, Blackhole sink) throws Exception {
    turns.take(
        "answered", 50_000, count -> sink.consume(look(client.guarded, client.unclaimed, count)));
    turns.take(
        "any absent key", 50_000, count -> sink.consume(look(client.guarded, client.any, count)));
    turns.take("plain", 1_000, count -> sink.consume(look(client.plain, client.any, count)));
  }

  @Benchmark
  public void twoThreadsAnswering(Client one, Partner two, Turns turns, Blackhole sink)
      throws Exception {
    onOneThreadAndTwo(
        one, two, turns, sink, (client, n) -> look(client.guarded, client.unclaimed, n));
  }

  /** The best that two threads can do on this machine. */
  @Benchmark
  public void twoThreadsReading(Client one, Partner two, Turns turns, Blackhole sink)
      throws Exception {
    onOneThreadAndTwo(one, two, turns, sink, (client, n) -> hash(client.unclaimed, 5 * n));
  }

  private static void onOneThreadAndTwo(
      Client one, Partner two, Turns turns, Blackhole sink, Loop loop) throws Exception {
    turns.take(
        "two threads",
        400_000,
        count -> {
          Future<Integer> half = two.thread.submit(() -> loop.run(two, count / 2));
          sink.consume(loop.run(one, count / 2) + half.get());
        });
    turns.take("one thread", 200_000, count -> sink.consume(loop.run(one, count)));
  }

  private static int look(Connection connection, Keys keys, int count) throws SQLException {
    // The position moves once, since two threads' keys may share a cache line.
    int from = keys.next;
    keys.next += count;
    int found = 0;
    for (int i = from; i != from + count; i++) {
      found += Users.finds(connection, keys.all[i & (keys.all.length - 1)]) ? 1 : 0;
    }
    return found;
  }

  private static int hash(Keys keys, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += KeyHash.of(keys.all[i & (keys.all.length - 1)]);
    }
    return (int) sum;
  }
}
