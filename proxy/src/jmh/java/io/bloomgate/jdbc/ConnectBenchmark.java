package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.DriverManager;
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

/**
 * Opening and closing a connection through each driver, beside one round trip, in {@link Turns}.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(1)
public class ConnectBenchmark {
  @Param({"POSTGRESQL", "MARIADB", "MYSQL"})
  public Server server;

  private Rig rig;
  private Connection open;

  @Setup
  public void create() throws SQLException {
    rig = Rig.on(server);
    open = rig.armed();
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public void connect(Turns turns) throws Exception {
    String url = rig.database.url().replace("jdbc:", "jdbc:bloom:");
    turns.take("plain", 1, once -> rig.database.connect().close());
    turns.take("bloomgate", 1, once -> DriverManager.getConnection(url, rig.properties()).close());
    turns.take("SELECT 1", 1, once -> Rig.ask(open, "SELECT 1"));
  }
}
