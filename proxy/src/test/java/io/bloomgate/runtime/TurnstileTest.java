package io.bloomgate.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class TurnstileTest {
  @Test
  void stuckTasksDelayTheNextForASecondUnlessItIsAwaited() {
    Background threads = new Background("test");
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    Map<Integer, Long> startedAfter = new ConcurrentHashMap<>();
    long start = System.nanoTime();
    try {
      Runnable startLast = () -> {};
      for (int i = 0; i <= 1000; i++) {
        int task = i;
        startLast =
            threads.inTurn(
                () -> {
                  startedAfter.put(task, System.nanoTime() - start);
                  stuck.join();
                });
      }
      startLast.run();
      Eventually.until("the last has started", () -> startedAfter.containsKey(1000));
      Eventually.until("a place was freed", () -> startedAfter.containsKey(Turnstile.PLACES));
      assertThat(startedAfter.get(Turnstile.PLACES)).isGreaterThanOrEqualTo(SECONDS.toNanos(1));
      assertThat(startedAfter).doesNotContainKey(999);
    } finally {
      stuck.complete(null);
      threads.close(5_000, false);
    }
  }
}
