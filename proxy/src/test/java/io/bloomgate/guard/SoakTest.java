package io.bloomgate.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

/**
 * Mixed load on PostgreSQL with rebuilds and connection churn. Each worker owns its keys, so it
 * knows the right answer. It lasts {@code -Dsoak.seconds}; the default only shows that the soak
 * works.
 */
class SoakTest {
  private static final int WORKERS = 4;
  private static final int KEYS_EACH = 2_000;

  private record Sample(long heapBytes, int threads, int connections) {}

  private final LongAdder operations = new LongAdder();
  private volatile boolean running = true;

  @Test
  void noAnswerIsWrongAndNothingGrows() throws Exception {
    int seconds = Integer.getInteger("soak.seconds", 6);
    ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
    try (Rig rig = Rig.on(Server.POSTGRESQL).set("audit-rate", null)) {
      rig.armed();
      List<Future<?>> workers = new ArrayList<>();
      for (int i = 0; i < WORKERS; i++) {
        int seed = i;
        workers.add(pool.submit(() -> work(rig, seed)));
      }
      List<Sample> samples = new ArrayList<>();
      for (int second = 1;
          second <= seconds && workers.stream().noneMatch(Future::isDone);
          second++) {
        Thread.sleep(1000);
        if (second % 5 == 0) {
          rig.orderRebuild();
        }
        if (second % Math.max(1, seconds / 6) == 0) {
          samples.add(sample(rig));
        }
      }
      running = false;
      for (Future<?> worker : workers) {
        worker.get();
      }
      System.out.printf(
          "%d s: %d operations, %d answered, %d passed, %d audits, %d rebuilds; %s%n",
          seconds,
          operations.sum(),
          rig.count("Answered"),
          rig.count("Passed"),
          rig.count("Audits"),
          rig.count("Rebuilds"),
          samples);

      Sample first = samples.get(0);
      Sample last = samples.get(samples.size() - 1);
      assertThat(rig.count("Mismatches")).isZero();
      assertThat(rig.count("Answered")).isGreaterThan(operations.sum() / 20);
      assertThat(last.heapBytes).isLessThan(first.heapBytes + (8 << 20));
      assertThat(last.threads).isLessThanOrEqualTo(first.threads + 4);
      assertThat(last.connections).isLessThanOrEqualTo(first.connections + 6);
    } finally {
      running = false;
      pool.shutdown();
    }
  }

  private Void work(Rig rig, int seed) throws Exception {
    Random random = new Random(seed);
    Deque<String> live = new ArrayDeque<>();
    String url = rig.database.url().replaceFirst("jdbc:", "jdbc:bloom:");
    long made = 0;
    while (running) {
      try (Connection reader = DriverManager.getConnection(url, rig.properties());
          Connection writer = DriverManager.getConnection(url, rig.properties())) {
        writer.setAutoCommit(false);
        for (int round = 0; round < 100 && running; round++) {
          String key = seed + "-" + made++ + "@example.com";
          boolean opaque = random.nextInt(2_000) == 0;
          Rig.update(writer, opaque ? Rig.INSERT.replace("?", "lower(?)") : Rig.INSERT, key);
          expect(reader, key, false);
          expect(writer, key, true);
          boolean commits = random.nextInt(10) > 0;
          if (commits) {
            live.add(key);
            if (live.size() > KEYS_EACH) {
              Rig.update(writer, "DELETE FROM users WHERE email = ?", live.remove());
            }
            writer.commit();
          } else {
            writer.rollback();
          }
          expect(reader, key, commits);
          expect(reader, live.isEmpty() ? key : live.peek(), !live.isEmpty());
          for (int i = 0; i < 20; i++) {
            expect(reader, "nobody" + random.nextLong(), false);
          }
          operations.add(2);
          Thread.sleep(10);
        }
      }
    }
    return null;
  }

  private void expect(Connection connection, String key, boolean present) throws SQLException {
    assertThat(Rig.finds(connection, key)).as(key).isEqualTo(present);
    operations.increment();
  }

  private static Sample sample(Rig rig) throws SQLException {
    ManagementFactory.getMemoryMXBean().gc();
    try (Statement statement = rig.oracle().createStatement();
        ResultSet count =
            statement.executeQuery(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")) {
      count.next();
      return new Sample(
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
          ManagementFactory.getThreadMXBean().getThreadCount(),
          count.getInt(1));
    }
  }
}
