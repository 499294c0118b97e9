package io.bloomgate.writers.redis;

import io.bloomgate.writers.redis.Instance.Session;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** One application writes keys, and looks up everyone's as soon as their commits have returned. */
final class Load implements AutoCloseable {
  private final List<CompletableFuture<Void>> loops = new ArrayList<>();
  private final Instance instance;
  private volatile boolean stopped;
  private int seen;

  Load(Fleet fleet, Instance instance, Session writer, Session reader) {
    this.instance = instance;
    // Ever slower, since the tests look up every key again and again.
    repeat(() -> 10 + fleet.keys().size() / 2, () -> fleet.write(writer));
    repeat(
        () -> 2,
        () -> {
          List<String> all = fleet.keys();
          if (all.size() > seen) {
            reader.assertFinds(all.subList(seen, all.size()));
            seen = all.size();
          }
        });
  }

  private void repeat(IntSupplier pauseMillis, Runnable step) {
    Runnable loop =
        () -> {
          try {
            while (!stopped) {
              step.run();
              LockSupport.parkNanos(pauseMillis.getAsInt() * 1_000_000L);
            }
          } catch (UncheckedIOException e) {
            if (!instance.wasKilled()) {
              throw e;
            }
          }
        };
    loops.add(CompletableFuture.runAsync(loop, task -> new Thread(task).start()));
  }

  /** Throws if a committed key was missed, or a statement failed. */
  @Override
  public void close() {
    stopped = true;
    loops.forEach(CompletableFuture::join);
  }
}
