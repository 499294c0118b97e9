package io.bloomgate.writers.feed;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * From the return of another process's commit until a lookup finds its last key. The time includes
 * that lookup's trip to the database.
 */
@State(Scope.Benchmark)
@Warmup(iterations = 1, time = 2)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx1g")
public class FeedBenchmark {
  private static final int BULK = 10_000;

  @Param({"POSTGRESQL", "MARIADB", "MYSQL"})
  public Server server;

  private Followed followed;
  private Connection application;
  private Connection writer;
  private int commits;

  /** Commits one row before each measurement. */
  @State(Scope.Benchmark)
  public static class OneRow {
    @Setup(Level.Invocation)
    public void write(FeedBenchmark feed) throws SQLException {
      feed.commit();
    }
  }

  /** Commits many rows before each measurement. */
  @State(Scope.Benchmark)
  public static class ManyRows {
    @Setup(Level.Invocation)
    public void write(FeedBenchmark feed) throws SQLException {
      Rig.execute(
          feed.writer,
          "INSERT INTO users (email, tenant_id) SELECT concat('bulk"
              + feed.commits
              + "-', a.d, b.d, c.d, e.d, '@example.com'), 1"
              + " FROM digits a, digits b, digits c, digits e");
      feed.commit();
    }
  }

  @Setup
  public void start() throws SQLException {
    followed = Followed.on(server);
    followed.outside(
        "CREATE TABLE digits (d INT)",
        "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
    // Neither a lapsed proof nor a false positive may let the database find the key early.
    Rig rig = followed.rig.set("max-lag", "1m").set("guard.emails.expected-keys", "10M");
    application = rig.armed();
    followed.rig.awaitAnswers(application);
    writer = rig.oracle();
    writer.setAutoCommit(false);
  }

  @TearDown
  public void stop() throws SQLException {
    followed.close();
  }

  private void commit() throws SQLException {
    Rig.update(writer, Rig.INSERT, "last" + ++commits);
    writer.commit();
  }

  private void awaitLastKey() throws SQLException {
    while (!Rig.finds(application, "last" + commits)) {
      LockSupport.parkNanos(10_000);
    }
  }

  @Benchmark
  @BenchmarkMode(Mode.SampleTime)
  @OutputTimeUnit(TimeUnit.MILLISECONDS)
  public void lag(OneRow written) throws SQLException {
    awaitLastKey();
  }

  /** How fast the server and the feed together work off a backlog. */
  @Benchmark
  @OperationsPerInvocation(BULK)
  public void rows(ManyRows written) throws SQLException {
    awaitLastKey();
  }
}
