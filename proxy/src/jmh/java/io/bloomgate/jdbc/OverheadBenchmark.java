package io.bloomgate.jdbc;

import io.bloomgate.Turns;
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
import org.openjdk.jmh.infra.Blackhole;

/** What a wrapper adds to queries that it cannot spare, on in-memory H2 where that shows most. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 9, time = 1)
@Fork(1)
public class OverheadBenchmark {
  private static final int ROWS = 20_000;

  @Param({"bloomgate", "p6spy", "datasource-proxy"})
  public String driver;

  private final String[] keys = new String[1 << 12];
  private Rig rig;
  private Connection plain;
  private Connection wrapped;
  private int next;

  @Setup
  public void create() throws SQLException {
    rig = Users.createWithAllIndexes(Server.H2, ROWS);
    plain = Users.connect(rig, "plain");
    wrapped = Users.connect(rig, driver);
    for (int i = 0; i < keys.length; i++) {
      keys[i] = Users.email(1 + i * 7919 % ROWS);
    }
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public void twentyRows(Turns turns, Blackhole sink) throws Exception {
    turns.take("plain", 100, count -> readTenants(plain, count, sink));
    turns.take(driver, 100, count -> readTenants(wrapped, count, sink));
  }

  @Benchmark
  public void presentKey(Turns turns, Blackhole sink) throws Exception {
    turns.take("plain", 200, count -> findUsers(plain, count, sink));
    turns.take(driver, 200, count -> findUsers(wrapped, count, sink));
  }

  private void readTenants(Connection connection, int count, Blackhole sink) throws SQLException {
    for (int i = 0; i < count; i++) {
      try (PreparedStatement statement =
          connection.prepareStatement("SELECT id, email, name FROM users WHERE tenant_id = ?")) {
        statement.setLong(1, 1 + (next++ & 511));
        try (ResultSet result = statement.executeQuery()) {
          while (result.next()) {
            sink.consume(result.getLong(1));
            sink.consume(result.getString(2));
            sink.consume(result.getString(3));
          }
        }
      }
    }
  }

  private void findUsers(Connection connection, int count, Blackhole sink) throws SQLException {
    for (int i = 0; i < count; i++) {
      sink.consume(Users.finds(connection, keys[next++ & (keys.length - 1)]));
    }
  }
}
