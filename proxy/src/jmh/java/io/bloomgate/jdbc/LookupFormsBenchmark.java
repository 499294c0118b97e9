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
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Other forms of an answered lookup on PostgreSQL, beside the usual one. Audits are on. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 9, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class LookupFormsBenchmark {
  private static final int ROWS = 200_000;
  private static final String PAIR = "SELECT id FROM members WHERE email = ? AND tenant_id = ?";

  private final String[] keys = new String[1 << 16];
  private Rig rig;
  private Connection guarded;
  private PreparedStatement reused;
  private PreparedStatement plainReused;

  @Setup
  public void create() throws SQLException {
    rig =
        Users.create(Server.POSTGRESQL, ROWS).set("guard.pair.column", "members(tenant_id, email)");
    rig.database.execute(
        "CREATE TABLE members AS SELECT * FROM users",
        "CREATE INDEX ON members (email, tenant_id)",
        "ANALYZE");
    guarded = Users.connect(rig, "bloomgate");
    reused = guarded.prepareStatement(Rig.LOOKUP);
    plainReused = rig.oracle().prepareStatement(Rig.LOOKUP);
    for (int i = 0, number = ROWS + 1; i < keys.length; number++) {
      keys[i] = Users.email(number);
      reused.setString(1, keys[i]);
      try (PreparedStatement pair = guarded.prepareStatement(PAIR)) {
        pair.setString(1, keys[i]);
        pair.setLong(2, 7);
        i +=
            reused.executeQuery() instanceof ReplayedResult
                    && pair.executeQuery() instanceof ReplayedResult
                ? 1
                : 0;
      }
    }
  }

  @TearDown
  public void close() throws SQLException {
    rig.close();
  }

  @Benchmark
  public void inTurns(Turns turns, Blackhole sink) throws Exception {
    turns.take(
        "one column",
        keys.length,
        count -> {
          for (String key : keys) {
            sink.consume(Users.finds(guarded, key));
          }
        });
    turns.take(
        "two columns",
        keys.length,
        count -> {
          for (String key : keys) {
            try (PreparedStatement pair = guarded.prepareStatement(PAIR)) {
              pair.setString(1, key);
              pair.setLong(2, 7);
              try (ResultSet result = pair.executeQuery()) {
                sink.consume(result.next());
              }
            }
          }
        });
    turns.take("reused", keys.length, count -> again(reused, count, sink));
    turns.take("plain, reused", 1_000, count -> again(plainReused, count, sink));
  }

  private void again(PreparedStatement statement, int count, Blackhole sink) throws SQLException {
    for (int i = 0; i < count; i++) {
      statement.setString(1, keys[i]);
      try (ResultSet result = statement.executeQuery()) {
        sink.consume(result.next());
      }
    }
  }
}
