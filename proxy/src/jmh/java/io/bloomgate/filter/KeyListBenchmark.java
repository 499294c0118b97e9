package io.bloomgate.filter;

import io.bloomgate.Turns;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The filter's part of an IN list of 100 absent keys, for each key, in a filter of 100 million. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 7, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx2g")
public class KeyListBenchmark {
  private static final int KEYS = 100_000_000;

  private final long[][] lists = new long[20_000][];
  private final long[] memory = new long[15 << 20];
  private KeyFilter filter;

  @Setup
  public void fill() {
    Arrays.fill(memory, 1);
    filter = KeyFilter.create(KEYS, 0.01, false, new MemoryBudget(1L << 30));
    long[] batch = new long[10_000];
    for (long from = 0; from < KEYS; from += batch.length) {
      long first = from;
      Arrays.setAll(batch, i -> KeyHash.of(first + i));
      filter.addAll(batch, batch.length);
    }
    Arrays.setAll(
        lists,
        i ->
            LongStream.iterate(KEYS + 200L * i, n -> n + 1)
                .map(KeyHash::of)
                .filter(key -> !filter.mightContain(key))
                .limit(100)
                .toArray());
  }

  @Benchmark
  public void absent(Turns turns, Blackhole sink) throws Exception {
    turns.take(
        "one miss",
        100 * lists.length,
        count -> {
          // Each read waits for the one before it.
          long found = 0;
          for (long[] list : lists) {
            for (long key : list) {
              found = memory[(int) (((key + found) >>> 1) % memory.length)];
            }
          }
          sink.consume(found);
        });
    turns.take(
        "one by one",
        100 * lists.length,
        count -> {
          for (long[] list : lists) {
            for (long key : list) {
              sink.consume(filter.mightContain(key));
            }
          }
        });
    turns.take(
        "as a list",
        100 * lists.length,
        count -> {
          for (long[] list : lists) {
            sink.consume(filter.mightContainAny(list));
          }
        });
  }
}
