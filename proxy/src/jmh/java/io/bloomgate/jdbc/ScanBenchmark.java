package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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

/**
 * A whole rebuild beside the bare streaming scan, for each row, in a heap of the filter plus 64 MB.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 5)
@Fork(value = 1, jvmArgs = "-Xmx75m")
public class ScanBenchmark {
  @Param("10000000")
  public int rows;

  private Rig rig;

  @Setup
  public void create() throws SQLException {
    rig = Rig.empty(Server.POSTGRESQL);
    rig.database.execute(
        "CREATE TABLE users AS SELECT ('user' || x || '@example.com')::varchar(255) AS email"
            + " FROM generate_series(1, "
            + rows
            + ") AS x",
        "VACUUM ANALYZE users");
    Users.connect(rig, "bloomgate");
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public void scan(Turns turns, Blackhole sink) throws Exception {
    turns.take("bare scan", rows, all -> readAll(sink));
    turns.take("rebuild", rows, all -> rig.rebuild());
  }

  private void readAll(Blackhole sink) throws SQLException {
    try (Connection connection = rig.database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(4096);
      try (ResultSet result = statement.executeQuery("SELECT email FROM users")) {
        while (result.next()) {
          sink.consume(result.getString(1));
        }
      }
    }
  }
}
