package io.bloomgate.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Latencies since start-up in fixed buckets, which can be added up over a fleet. */
public final class LatencyBuckets {
  private static final double[] SECONDS = {
    0.0001,
    0.00025,
    0.0005,
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    1,
    5,
    Double.POSITIVE_INFINITY
  };

  /** Reading the clock twice is the largest cost of a passed lookup, so it needs a reader. */
  private static volatile boolean wanted;

  private final LongAdder[] counts =
      Stream.generate(LongAdder::new).limit(SECONDS.length).toArray(LongAdder[]::new);
  private final LongAdder nanos = new LongAdder();

  /** The metrics of this JVM are being served. */
  public static void want() {
    wanted = true;
  }

  public static boolean areWanted() {
    return wanted;
  }

  public void record(long latencyNanos) {
    int bucket = 0;
    while (latencyNanos / 1e9 > SECONDS[bucket]) {
      bucket++;
    }
    counts[bucket].increment();
    nanos.add(latencyNanos);
  }

  /** The upper bound of each bucket, in seconds. */
  public static double[] bounds() {
    return SECONDS.clone();
  }

  public long[] counts() {
    return Arrays.stream(counts).mapToLong(LongAdder::sum).toArray();
  }

  public double totalSeconds() {
    return nanos.sum() / 1e9;
  }
}
