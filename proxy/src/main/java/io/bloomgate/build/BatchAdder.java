package io.bloomgate.build;

import io.bloomgate.guard.KeySink;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/**
 * Adds one batch of a scan's keys to a filter while the next is read. A driver fetches only when
 * asked, so the server would otherwise stand idle through every cache miss.
 */
public final class BatchAdder implements AutoCloseable {
  private final KeySink filter;
  private final Executor worker;
  private CompletableFuture<?> adding = CompletableFuture.completedFuture(null);

  public BatchAdder(KeySink filter, Executor worker) {
    this.filter = filter;
    this.worker = worker;
  }

  public void add(long[] keys, int count) {
    long[] batch = Arrays.copyOf(keys, count);
    awaitBatch();
    adding = CompletableFuture.runAsync(() -> filter.addAll(batch, count), worker);
  }

  /** Returns only if every key is in the filter, which must not be published before. */
  @Override
  public void close() {
    awaitBatch();
  }

  private void awaitBatch() {
    try {
      adding.join();
    } catch (CompletionException e) {
      // Forget a failed batch: if close() threw its exception again, try-with-resources would add
      // the exception to itself.
      adding = CompletableFuture.completedFuture(null);
      if (e.getCause() instanceof Error) {
        throw (Error) e.getCause();
      }
      throw e.getCause() instanceof RuntimeException ? (RuntimeException) e.getCause() : e;
    }
  }
}
