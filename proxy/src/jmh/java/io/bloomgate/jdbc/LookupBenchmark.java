package io.bloomgate.jdbc;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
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

  @Setup
  public void create() throws SQLException {
    rig = Users.create(server, rows);
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  /**
   * Keys that the filter does not claim, with the default audits. For {@code -t 2} and profilers.
   */
  @Benchmark
  public boolean answered(Client client) throws SQLException {
    return Users.finds(client.guarded, client.unclaimed.next());
  }

  /** The same beside the plain driver, and beside any absent key, false positives included. */
  @Benchmark
  public void inTurns(Client client, Turns turns, Blackhole sink) throws SQLException {
    turns.take("answered", 50_000, count -> look(client.guarded, client.unclaimed, count, sink));
    turns.take("any absent key", 50_000, count -> look(client.guarded, client.any, count, sink));
    turns.take("plain", 1_000, count -> look(client.plain, client.any, count, sink));
  }

  private static void look(Connection connection, Keys keys, int count, Blackhole sink)
      throws SQLException {
    for (int i = 0; i < count; i++) {
      sink.consume(Users.finds(connection, keys.next()));
    }
  }
}
