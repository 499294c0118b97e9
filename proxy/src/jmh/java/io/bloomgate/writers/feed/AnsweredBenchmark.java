package io.bloomgate.writers.feed;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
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
import org.openjdk.jmh.infra.Blackhole;

/** An answered lookup on PostgreSQL, with no audits, under each kind of trust in the filter. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
public class AnsweredBenchmark {
  private final String[] keys = new String[1 << 12];
  private Followed followed;
  private Rig alone;
  private Connection any;
  private Connection thisJvm;

  @Setup
  public void start() throws SQLException {
    followed = Followed.on(Server.POSTGRESQL);
    any = followed.rig.set("max-lag", null).set("guard.emails.expected-keys", "250K").armed();
    followed.rig.awaitAnswers(any);
    alone = Rig.on(Server.POSTGRESQL).set("guard.emails.column", null);
    thisJvm =
        alone
            .set("guard.alone.column", "users.email")
            .set("guard.alone.expected-keys", "250K")
            .connect();
    Arrays.setAll(keys, i -> alone.freshKey());
  }

  @TearDown
  public void stop() throws SQLException {
    try {
      alone.close();
    } finally {
      followed.close();
    }
  }

  @Benchmark
  public void absent(Turns turns, Blackhole sink) throws Exception {
    turns.take("this-jvm", keys.length, all -> look(thisJvm, sink));
    turns.take("any", keys.length, all -> look(any, sink));
  }

  private void look(Connection connection, Blackhole sink) throws SQLException {
    for (String key : keys) {
      sink.consume(Rig.finds(connection, key));
    }
  }
}
