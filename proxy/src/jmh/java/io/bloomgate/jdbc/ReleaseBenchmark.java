package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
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

/**
 * An answered lookup beside that of another build, named by {@code -p
 * jar=PATH/bloomgate-driver.jar}.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class ReleaseBenchmark {
  private static final int ROWS = 200_000;

  @Param({"POSTGRESQL", "H2"})
  public Server server;

  @Param("")
  public String jar;

  private Side present;
  private Side other;

  /** One build with a database of its own, since two on one database would suspend each other. */
  private final class Side {
    final Rig rig;
    final Connection connection;
    final PreparedStatement reused;
    final String[] unclaimed = new String[1 << 16];

    Side(String guard, ClassLoader loader) throws Exception {
      rig = Users.create(server, ROWS).nameGuard(guard);
      Driver driver =
          (Driver) loader.loadClass("io.bloomgate.BloomDriver").getConstructor().newInstance();
      connection =
          driver.connect(rig.database.url().replace("jdbc:", "jdbc:bloom:"), rig.properties());
      rig.awaitAnswers(connection);
      reused = connection.prepareStatement(Rig.LOOKUP);
      for (int i = 0, number = ROWS + 1; i < unclaimed.length; number++) {
        unclaimed[i] = Users.email(number);
        try (PreparedStatement lookup = connection.prepareStatement(Rig.LOOKUP)) {
          lookup.setString(1, unclaimed[i]);
          i += lookup.executeQuery().getClass().getName().contains("Replayed") ? 1 : 0;
        }
      }
    }
  }

  @Setup
  public void create() throws Exception {
    if (!Files.isRegularFile(Path.of(jar))) {
      throw new IllegalArgumentException("Name another build's driver with -p jar=PATH");
    }
    other =
        new Side(
            "other",
            new URLClassLoader(
                new URL[] {Path.of(jar).toUri().toURL()}, ClassLoader.getPlatformClassLoader()));
    present = new Side("present", getClass().getClassLoader());
  }

  @TearDown
  public void close() throws SQLException {
    present.rig.close();
    other.rig.close();
  }

  /** Each side has its own loop, so that the compiler sees one kind of connection in it. */
  @Benchmark
  public void answered(Turns turns, Blackhole sink) throws Exception {
    turns.take(
        "other build",
        other.unclaimed.length,
        count -> {
          for (String key : other.unclaimed) {
            try (PreparedStatement lookup = other.connection.prepareStatement(Rig.LOOKUP)) {
              lookup.setString(1, key);
              try (ResultSet result = lookup.executeQuery()) {
                sink.consume(result.next());
              }
            }
          }
        });
    turns.take(
        "present build",
        present.unclaimed.length,
        count -> {
          for (String key : present.unclaimed) {
            try (PreparedStatement lookup = present.connection.prepareStatement(Rig.LOOKUP)) {
              lookup.setString(1, key);
              try (ResultSet result = lookup.executeQuery()) {
                sink.consume(result.next());
              }
            }
          }
        });
  }

  @Benchmark
  public void reused(Turns turns, Blackhole sink) throws Exception {
    turns.take(
        "other build",
        other.unclaimed.length,
        count -> {
          for (String key : other.unclaimed) {
            other.reused.setString(1, key);
            try (ResultSet result = other.reused.executeQuery()) {
              sink.consume(result.next());
            }
          }
        });
    turns.take(
        "present build",
        present.unclaimed.length,
        count -> {
          for (String key : present.unclaimed) {
            present.reused.setString(1, key);
            try (ResultSet result = present.reused.executeQuery()) {
              sink.consume(result.next());
            }
          }
        });
  }
}
