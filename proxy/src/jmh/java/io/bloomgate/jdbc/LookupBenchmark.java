package io.bloomgate.jdbc;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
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

/** A lookup of an absent key, from {@code prepareStatement} to {@code close}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class LookupBenchmark {
  private static final int ROWS = 200_000;
  private static final int KEYS = 1 << 16;

  @Param({"POSTGRESQL", "H2"})
  public Server server;

  /**
   * {@code answered} leaves out the keys that the filter claims, which {@code mixed} sends to the
   * database as an application would. Both have the default audits.
   */
  @Param({"plain", "answered", "mixed"})
  public String way;

  /**
   * Sizes the filter as for this many keys, so that a lookup misses the caches as it then would.
   */
  @Param("250K")
  public String filterKeys;

  private Rig rig;

  /** One thread's connection and keys. */
  @State(Scope.Thread)
  public static class Client {
    private Connection connection;
    private String[] keys;
    private int next;

    @Setup
    public void connect(LookupBenchmark shared) throws SQLException {
      synchronized (shared) {
        Rig rig = shared.rig;
        connection = Users.connect(rig, shared.way.equals("plain") ? "plain" : "bloomgate");
        keys = new String[shared.filterKeys.equals("250K") ? KEYS : 32 * KEYS];
        for (int i = 0, number = ROWS + 1; i < keys.length; number++) {
          keys[i] = Users.email(number);
          if (!shared.way.equals("answered") || keys.length > KEYS || !isClaimed(rig, keys[i])) {
            i++;
          }
        }
      }
    }

    private boolean isClaimed(Rig rig, String key) throws SQLException {
      long before = rig.count("FalsePositives");
      Rig.finds(connection, key);
      return rig.count("FalsePositives") > before;
    }
  }

  @Setup
  public void create() throws SQLException {
    rig = Users.create(server, ROWS).set("guard.emails.expected-keys", filterKeys);
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public boolean absent(Client client) throws SQLException {
    try (PreparedStatement statement = client.connection.prepareStatement(Rig.LOOKUP)) {
      statement.setString(1, client.keys[client.next++ & (client.keys.length - 1)]);
      try (ResultSet result = statement.executeQuery()) {
        return result.next();
      }
    }
  }
}
