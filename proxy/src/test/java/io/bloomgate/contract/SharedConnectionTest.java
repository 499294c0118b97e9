package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.otherSchema;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static io.bloomgate.testing.Threads.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Two threads use one connection at once. */
class SharedConnectionTest {
  private final AtomicInteger overlaps = new AtomicInteger();

  /** Starts both together, and counts an overlap if one begins before the other has ended. */
  private <T> List<T> race(Callable<T> first, Callable<T> second) throws Exception {
    CyclicBarrier start = new CyclicBarrier(2);
    AtomicInteger running = new AtomicInteger();
    List<Future<T>> results = new ArrayList<>();
    for (Callable<T> call : List.of(first, second)) {
      results.add(
          elsewhere(
              () -> {
                start.await();
                overlaps.addAndGet(running.getAndIncrement());
                T result = call.call();
                running.decrementAndGet();
                return result;
              }));
    }
    return List.of(results.get(0).get(), results.get(1).get());
  }

  @Test
  void threadsShareAConnectionAfterAChangeOfSchema() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      String other = otherSchema(rig);
      Connection c = armed(rig, "");
      Callable<Boolean> lookup = () -> finds(c, "bob@example.com");
      int wrong = 0;
      for (int i = 0; i < 100; i++) {
        c.setSchema("public");
        assertThat(rig.answers(c)).as("answers at home").isTrue();
        c.setSchema(other);
        wrong += Collections.frequency(race(lookup, lookup), false);
      }
      assertThat(wrong).as("false absents").isZero();
      assertThat(overlaps).as("rounds in which both were under way").hasPositiveValue();
    }
  }

  @Test
  void aLookupLeavesAnotherThreadsInsertAlone() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      for (int i = 0; i < 100; i++) {
        c.setSchema("public");
        c.commit();
        String key = "user" + i;
        Callable<Object> insert =
            () -> {
              LockSupport.parkNanos(50_000); // The lookup is to start first.
              return update(c, INSERT, key);
            };
        race(() -> finds(c, "nobody@example.com"), insert);
        c.commit();
      }
      assertThat(ask(rig.oracle(), "SELECT COUNT(*) FROM users")).isEqualTo("101");
      assertThat(overlaps).as("rounds in which both were under way").hasPositiveValue();
    }
  }
}
