package io.bloomgate.filter;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Fills a guard's filter with a billion addresses, once, and prints its size and measured rate. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class BillionKeysBenchmark {
  private static final int KEYS = 1_000_000_000;

  private KeyFilter filter;

  @Benchmark
  public void fill() {
    filter = KeyFilter.create(KEYS, 0.01, false, new MemoryBudget(Long.MAX_VALUE));
    Contender.scan(filter, KEYS);
  }

  @TearDown
  public void report() {
    Emails.report(
        "GUARD",
        key -> filter.mightContain(KeyHash.caselessIfPlain(key)),
        KEYS,
        filter.sizeInBytes(),
        10_000_000);
  }
}
