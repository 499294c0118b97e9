package io.bloomgate.filter;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;

/** The memory that all filters of a JVM may take together. Thread-safe. */
public final class MemoryBudget {
  private static final long TOO_SMALL_TO_MATTER = 256 * 1024;

  private final long limit;
  private long used;

  /** Creates a budget of this many bytes. */
  public MemoryBudget(long bytes) {
    this.limit = bytes;
  }

  /** Returns the bytes that filters may take. */
  public long limit() {
    return limit;
  }

  /** Returns the bytes that filters hold now. */
  public synchronized long used() {
    return used;
  }

  synchronized boolean reserve(long bytes) {
    if (bytes > limit - used || (bytes > TOO_SMALL_TO_MATTER && !heapCanSpare(bytes))) {
      return false;
    }
    used += bytes;
    return true;
  }

  synchronized void release(long bytes) {
    used -= bytes;
  }

  /**
   * Catching OutOfMemoryError is not enough: under -XX:+ExitOnOutOfMemoryError the attempt ends the
   * process, and a filter that just fits makes the application's next allocation fail instead.
   */
  private static boolean heapCanSpare(long bytes) {
    long heap = Runtime.getRuntime().maxMemory();
    long free = heap;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      // Only the pool of long-lived objects has a threshold. The others hold mostly garbage.
      if (pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()) {
        MemoryUsage usage = pool.getUsage();
        free = Math.min(free, (usage.getMax() < 0 ? heap : usage.getMax()) - usage.getUsed());
      }
    }
    return free - bytes >= heap / 10;
  }
}
