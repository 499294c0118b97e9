package io.bloomgate.filter;

import io.bloomgate.Turns;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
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
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The time to look up an absent String, beside other libraries. It also prints the heap that each
 * set takes and its measured rate. {@code HASH_SET} needs about 110 bytes of heap a key.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 9, time = 2)
@Fork(
    value = 1,
    jvmArgs = {"-Xms3g", "-Xmx3g", "-XX:+UseG1GC"})
public class FilterBenchmark {
  /** So many that the lines they touch do not stay in any cache. */
  private static final int PROBES = 1 << 21;

  @Param({"10M", "100M"})
  public String keys;

  @Param("BLOOMGATE+GUARD+FAST_FILTER+GUAVA+COMMONS+DATASKETCHES+ONE_MISS")
  public String sets;

  private final Map<String, Predicate<String>> filled = new LinkedHashMap<>();
  private String[] absent;

  @Setup
  public void fill() {
    int count = Emails.count(keys);
    for (String name : sets.split("\\+", -1)) {
      Contender set = Contender.valueOf(name);
      set.fill(1000); // loads the classes, which would otherwise count as the set's memory
      long before = liveHeap();
      filled.put(name, set.fill(count));
      Emails.report(name, filled.get(name), count, liveHeap() - before, 1_000_000);
    }
    absent = Emails.range(count, PROBES);
  }

  @Benchmark
  public void absent(Turns turns, Blackhole sink) throws Exception {
    for (Map.Entry<String, Predicate<String>> set : filled.entrySet()) {
      turns.take(set.getKey(), PROBES, all -> look(set.getValue(), sink));
    }
  }

  private void look(Predicate<String> set, Blackhole sink) {
    for (String key : absent) {
      sink.consume(set.test(key));
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
