package io.bloomgate.runtime;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A cache by text, bounded by the length of its keys. When the young generation is full it replaces
 * the old one, so whatever was not used for a whole generation goes. A hit is one hash lookup and
 * writes nothing. (Caffeine's last line for Java 8 makes JDK 24 and later print a warning.)
 */
public final class RecentlyUsed<V> {
  private static final int ENTRY_WEIGHT = 64;

  private final long limit;
  private final AtomicLong weight = new AtomicLong();
  private volatile ConcurrentHashMap<String, V> young = new ConcurrentHashMap<>();
  private volatile ConcurrentHashMap<String, V> old = new ConcurrentHashMap<>();

  public RecentlyUsed(long charsPerGeneration) {
    this.limit = charsPerGeneration;
  }

  public @Nullable V get(String key) {
    V value = young.get(key);
    if (value == null && (value = old.get(key)) != null) {
      put(key, value);
    }
    return value;
  }

  public void clear() {
    young.clear();
    old.clear();
  }

  public void put(String key, V value) {
    if (key.length() > limit / 4) {
      return;
    }
    young.put(key, value);
    long total = weight.addAndGet(key.length() + ENTRY_WEIGHT);
    if (total > limit && weight.compareAndSet(total, 0)) {
      old = young;
      young = new ConcurrentHashMap<>();
    }
  }
}
