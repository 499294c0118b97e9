package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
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

/** A row inserted into PostgreSQL, alone or in a batch, through each driver in {@link Turns}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 15, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(1)
public class InsertBenchmark {
  @Param({"1", "100"})
  public int batch;

  private Rig rig;
  private Connection plain;
  private Connection guarded;
  private int next = 1_000_000;

  @Setup
  public void create() throws SQLException {
    rig =
        Users.createWithAllIndexes(Server.POSTGRESQL, 200_000)
            .set("guard.emails.expected-keys", "5M");
    plain = Users.connect(rig, "plain");
    guarded = Users.connect(rig, "bloomgate");
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public void insert(Turns turns) throws Exception {
    turns.take("plain", batch, rows -> insert(plain));
    turns.take("bloomgate", batch, rows -> insert(guarded));
  }

  private void insert(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(Rig.INSERT)) {
      for (int i = 0; i < batch; i++) {
        statement.setString(1, Users.email(next++));
        if (batch > 1) {
          statement.addBatch();
        }
      }
      if (batch > 1) {
        statement.executeBatch();
      } else {
        statement.executeUpdate();
      }
    }
  }
}
