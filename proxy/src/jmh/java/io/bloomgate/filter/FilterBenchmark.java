package io.bloomgate.filter;

import java.lang.management.ManagementFactory;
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
import org.openjdk.jmh.infra.ThreadParams;

/**
 * The time to look up an absent String, beside other libraries. Each fork also prints the heap that
 * its set takes and its measured rate. {@code -t 2} shares the set between two threads, and {@code
 * -p set=HASH_SET} needs about 110 bytes of heap a key.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgs = {"-Xms3g", "-Xmx3g", "-XX:+UseG1GC"})
public class FilterBenchmark {
  /** So many that the lines they touch do not stay in any cache. */
  private static final int PROBES = 1 << 22;

  @Param({"10M", "100M"})
  public String keys;

  @Param({"BLOOMGATE", "GUARD", "FAST_FILTER", "GUAVA", "COMMONS", "DATASKETCHES"})
  public Contender set;

  private Predicate<String> filled;
  private String[] absent;

  /** Where one thread is among the absent keys. */
  @State(Scope.Thread)
  public static class Cursor {
    int next;

    @Setup
    public void spreadOut(ThreadParams thread) {
      next = PROBES / thread.getThreadCount() * thread.getThreadIndex();
    }
  }

  @Setup
  public void fill() {
    int count = Emails.count(keys);
    set.fill(1000); // loads the classes, which would otherwise count as the set's memory
    long before = liveHeap();
    filled = set.fill(count);
    Emails.report(filled, count, liveHeap() - before, 1_000_000);
    absent = Emails.range(count, PROBES);
  }

  @Benchmark
  public boolean absent(Cursor cursor) {
    return filled.test(absent[cursor.next++ & (PROBES - 1)]);
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
