package io.bloomgate.metrics;

import com.codahale.metrics.Reservoir;
import com.codahale.metrics.Snapshot;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.PackedHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Every latency of one timer, kept for two readers: the recording takes them by interval, and a
 * Dropwizard reporter sees the last minute or two that had any. Dropwizard's own reservoir samples
 * and decays, so its percentiles go stale or fall to zero.
 */
final class Latencies implements Reservoir {
  private static final long LONGEST = TimeUnit.HOURS.toNanos(1);
  private static final long WINDOW = TimeUnit.MINUTES.toNanos(1);

  /** Two digits make buckets under 0.8% wide, so a bucket's middle is within 0.4% of its values. */
  private static final int DIGITS = 2;

  /*
   * A wait-free recorder takes 70 KB, too much for each of a thousand statements. Only answered
   * lookups come fast enough to need it. The rest have just waited for the database, so they can
   * afford a brief lock around a packed histogram of a few KB.
   */
  private final org.HdrHistogram.@Nullable Recorder waitFree;
  private final Object arrivals = new Object();
  private Histogram arriving = packed();

  // Guarded by this.
  private @Nullable Histogram spare;
  private final Histogram uncopied = packed();
  private final Histogram interval = packed();
  private Histogram thisWindow = packed();
  private Histogram lastWindow = packed();
  private long windowStart = System.nanoTime();

  Latencies(boolean busy) {
    waitFree = busy ? new org.HdrHistogram.Recorder(LONGEST, DIGITS) : null;
  }

  static Histogram newHistogram() {
    return new Histogram(LONGEST, DIGITS);
  }

  private static Histogram packed() {
    return new PackedHistogram(LONGEST, DIGITS);
  }

  @Override
  public void update(long nanos) {
    long value = Math.min(nanos, LONGEST);
    if (waitFree != null) {
      waitFree.recordValue(value);
    } else {
      synchronized (arrivals) {
        arriving.recordValue(value);
      }
    }
  }

  /** Replaces the contents of {@code target} with the current interval; false if that is empty. */
  synchronized boolean copyIntervalTo(Histogram target) {
    takeArrivals();
    if (uncopied.getTotalCount() > 0) {
      interval.add(uncopied);
      uncopied.reset();
    }
    if (interval.getTotalCount() == 0) {
      return false;
    }
    interval.copyInto(target);
    return true;
  }

  /** Forgets what {@link #copyIntervalTo} last showed, and nothing that arrived since. */
  synchronized void startInterval() {
    interval.reset();
  }

  @Override
  public int size() {
    return getSnapshot().size();
  }

  @Override
  public synchronized Snapshot getSnapshot() {
    takeArrivals();
    Histogram recent = newHistogram();
    recent.add(lastWindow);
    recent.add(thisWindow);
    return new LatencySnapshot(recent);
  }

  private void takeArrivals() {
    Histogram arrived = swap();
    spare = arrived;
    if (arrived.getTotalCount() == 0) {
      return;
    }
    long now = System.nanoTime();
    if (now - windowStart >= WINDOW) {
      Histogram oldest = lastWindow;
      oldest.reset();
      lastWindow = thisWindow;
      thisWindow = oldest;
      windowStart = now;
    }
    thisWindow.add(arrived);
    uncopied.add(arrived);
  }

  private Histogram swap() {
    if (waitFree != null) {
      return waitFree.getIntervalHistogram(spare);
    }
    Histogram empty = spare == null ? packed() : spare;
    empty.reset();
    synchronized (arrivals) {
      Histogram arrived = arriving;
      arriving = empty;
      return arrived;
    }
  }
}
