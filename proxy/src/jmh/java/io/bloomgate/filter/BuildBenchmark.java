package io.bloomgate.filter;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What a build adds to each of ten million scanned rows: hashing a String, and storing the key. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(BuildBenchmark.ROWS)
@Warmup(iterations = 1)
@Measurement(iterations = 4)
@Fork(1)
public class BuildBenchmark {
  static final int ROWS = 10_000_000;
  private static final int BATCH = 1000;

  @Param({"false", "true"})
  public boolean counting;

  private String[] fetched;

  @Setup
  public void fetch() {
    fetched = Emails.range(ROWS, BATCH);
  }

  @Benchmark
  public KeyFilter hashAndAdd() {
    KeyFilter filter = KeyFilter.create(ROWS, 0.01, counting, new MemoryBudget(Long.MAX_VALUE));
    long[] batch = new long[BATCH];
    for (int row = 0; row < ROWS; row += BATCH) {
      for (int i = 0; i < BATCH; i++) {
        // A driver's Strings are fresh in the cache, as these are. The row makes each key distinct.
        batch[i] = KeyHash.caselessIfPlain(fetched[i]) + row;
      }
      filter.addAll(batch, BATCH);
    }
    return filter;
  }
}
