package io.bloomgate.coherence.feed;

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

/** An answered lookup on PostgreSQL, with no audits, under each kind of trust in the filter. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
public class AnsweredBenchmark {
  @Param({"this-jvm", "any"})
  public String writers;

  private final String[] keys = new String[1 << 12];
  private Followed followed;
  private Connection connection;
  private int next;

  @Setup
  public void start() throws SQLException {
    followed = Followed.on(Server.POSTGRESQL);
    Rig rig = followed.rig.set("writers", writers).set("max-lag", null);
    connection = rig.set("guard.emails.expected-keys", "250K").armed();
    followed.awaitAnswers(connection);
    for (int i = 0; i < keys.length; i++) {
      keys[i] = rig.freshKey();
    }
  }

  @TearDown
  public void stop() throws SQLException {
    followed.close();
  }

  @Benchmark
  public boolean absent() throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(Rig.LOOKUP)) {
      statement.setString(1, keys[next++ & (keys.length - 1)]);
      try (ResultSet result = statement.executeQuery()) {
        return result.next();
      }
    }
  }
}
