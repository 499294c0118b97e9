package io.bloomgate.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackgroundTest {
  private final AtomicInteger failuresLeft = new AtomicInteger();
  private final Background background =
      new Background(
          "test",
          task ->
              new Thread(task) {
                @Override
                public synchronized void start() {
                  if (failuresLeft.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                    throw new OutOfMemoryError("unable to create native thread");
                  }
                  super.start();
                }
              });

  @AfterEach
  void close() {
    background.close(5_000, true);
  }

  /** The first failure is a worker's, and the second that of the timer which would retry it. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aTaskOutlivesThreadsThatFailToStart(int failures) {
    failuresLeft.set(failures);
    AtomicInteger runs = new AtomicInteger();
    background.start(runs::incrementAndGet);
    Eventually.until(
        "the task has run",
        () -> {
          Background.restartTimers();
          return runs.get() == 1;
        });
    assertThat(failuresLeft).hasValue(0);
  }

  @Test
  void aCallerThatCannotWaitRunsTheTaskItself() {
    failuresLeft.set(1);
    List<Thread> ranOn = new ArrayList<>();
    background.now(() -> ranOn.add(Thread.currentThread()));
    assertThat(ranOn).containsExactly(Thread.currentThread());
  }
}
