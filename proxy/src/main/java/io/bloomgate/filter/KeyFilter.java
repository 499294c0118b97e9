package io.bloomgate.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The filter that a guard holds: it takes keys from {@link KeyHash}, grows within a {@link
 * MemoryBudget}, and can forget keys if it is counting. It is thread-safe. Writers take turns;
 * lookups take no lock and allocate nothing.
 *
 * <p>New keys go to the newest layer. When that is full, one twice as large follows. The first
 * layer has the configured rate p and the later ones 0.2p, 0.15p, 0.11p and so on, which keeps the
 * sum under 1.8p however many there are.
 */
public final class KeyFilter {
  /** A key that is added this often saturates its counters, and is never forgotten. */
  public static final int ADDS_TO_KEEP = 8;

  private static final double SECOND_LAYER_SHARE = 0.2;
  private static final double TIGHTENING = 0.75;
  private static final long SMALLEST_LATER_LAYER = 1024;
  private static final double WORST_USEFUL_RATE = 0.25;

  /**
   * Keys whose cache lines are fetched together: few enough for the L1 cache, and for a short lock.
   */
  private static final int BATCH = 128;

  private final long seed;
  private final boolean counting;
  private final Ledger ledger;

  /** What lookups read. Nothing else in this object changes, so writers do not evict its line. */
  private volatile Blocks[] published;

  private KeyFilter(Layer first, boolean counting, Ledger ledger, long seed) {
    this.seed = seed;
    this.counting = counting;
    this.ledger = ledger;
    this.published = new Blocks[] {first.blocks};
  }

  /**
   * Returns an empty filter. If memory is short it has a worse rate and {@link #isStarved}; if even
   * a rate of a quarter does not fit, the result is null.
   */
  public static @Nullable KeyFilter create(
      long expectedKeys, double rate, boolean counting, MemoryBudget budget) {
    return create(expectedKeys, rate, counting, budget, ThreadLocalRandom.current().nextLong());
  }

  static @Nullable KeyFilter create(
      long expectedKeys, double rate, boolean counting, MemoryBudget budget, long seed) {
    double tried = rate;
    do {
      Layer first = Layer.allocate(Sizing.of(expectedKeys, tried), counting, budget);
      if (first != null) {
        return new KeyFilter(first, counting, new Ledger(first, budget, tried, tried > rate), seed);
      }
      tried = worse(tried);
    } while (tried <= WORST_USEFUL_RATE);
    return null;
  }

  /** Returns the memory that a new filter takes when the budget allows it. */
  public static long bytesFor(long keys, double rate, boolean counting) {
    return Layer.bytes(Sizing.of(keys, rate), counting);
  }

  /** Returns the memory below which {@link #create} gives up. */
  public static long leastBytesFor(long keys, double rate, boolean counting) {
    double worst = rate;
    while (worse(worst) <= WORST_USEFUL_RATE) {
      worst = worse(worst);
    }
    return bytesFor(keys, worst, counting);
  }

  /** Each step saves about a tenth of the memory. */
  private static double worse(double rate) {
    return Math.pow(rate, 0.9);
  }

  /** Returns false if the key is certainly absent. Sees every add that happened before. */
  public boolean mightContain(long key) {
    long hash = hash(key);
    for (Blocks blocks : published) {
      if (blocks.contains(hash)) {
        return true;
      }
    }
    return false;
  }

  /** As {@link #mightContain} for each key, but their cache misses overlap. */
  public boolean mightContainAny(long[] keys) {
    for (Blocks blocks : published) {
      // This loop has no branch to mispredict, so the processor fetches many lines at once.
      long firstBits = 0;
      for (long key : keys) {
        firstBits |= blocks.firstBit(hash(key));
      }
      for (int i = 0; firstBits != 0 && i < keys.length; i++) {
        if (blocks.contains(hash(keys[i]))) {
          return true;
        }
      }
    }
    return false;
  }

  /** Adds a key. A counting filter counts every call, a plain one ignores a key that it claims. */
  public void add(long key) {
    long hash = hash(key);
    synchronized (ledger) {
      if (insert(hash)) {
        ledger.keys++;
      }
    }
  }

  /** Adds the first {@code count} keys, several times faster than one by one. */
  public void addAll(long[] keys, int count) {
    long[] hashes = new long[Math.min(count, BATCH)];
    for (int from = 0; from < count; from += BATCH) {
      int size = Math.min(BATCH, count - from);
      for (int i = 0; i < size; i++) {
        hashes[i] = hash(keys[from + i]);
      }
      synchronized (ledger) {
        for (Layer layer : ledger.layers) {
          layer.prefetch(hashes, size);
        }
        for (int i = 0; i < size; i++) {
          insert(hashes[i]);
        }
        ledger.keys += size;
      }
    }
  }

  /**
   * Undoes one add of a counting filter, and returns whether it did. The caller must know that this
   * very filter was given the key: removing a false positive would make other keys read as absent.
   * For the same reason a key stays when two layers claim it, since one of them may be mistaken.
   */
  public boolean remove(long key) {
    if (!counting) {
      return false;
    }
    long hash = hash(key);
    synchronized (ledger) {
      Layer holder = null;
      for (Layer layer : ledger.layers) {
        if (layer.blocks.contains(hash)) {
          if (holder != null) {
            return false;
          }
          holder = layer;
        }
      }
      if (holder == null) {
        return false;
      }
      holder.remove(hash);
      ledger.keys--;
      return true;
    }
  }

  /**
   * Returns the keys given to {@link #addAll}, plus those that {@link #add} took, less removals.
   */
  public long keys() {
    synchronized (ledger) {
      return ledger.keys;
    }
  }

  /** Returns the memory of all layers. */
  public long sizeInBytes() {
    synchronized (ledger) {
      return ledger.layers.stream().mapToLong(Layer::bytes).sum();
    }
  }

  /** Returns how many layers there are. A lookup of an absent key reads a line of each. */
  public int layers() {
    return published.length;
  }

  /** Returns the rate that follows from the bits now set. It takes some tens of microseconds. */
  public double estimatedFalsePositiveRate() {
    double rate = 0;
    synchronized (ledger) {
      for (Layer layer : ledger.layers) {
        rate += (1 - rate) * layer.falsePositiveRate();
      }
    }
    return rate;
  }

  /** Returns whether the filter was ever refused memory, so that it may miss its rate. */
  public boolean isStarved() {
    return ledger.starved;
  }

  /** Returns the filter's bytes to the budget, once. It goes on working but no longer grows. */
  public void release() {
    synchronized (ledger) {
      if (!ledger.released) {
        ledger.released = true;
        ledger.budget.release(sizeInBytes());
      }
    }
  }

  private long hash(long key) {
    return Blocks.hash(key, seed);
  }

  private boolean insert(long hash) {
    List<Layer> layers = ledger.layers;
    int last = layers.size() - 1;
    for (int i = 0; i < last; i++) {
      // This sets no bit, and keeps a repeated key in one layer, from which it can be removed.
      if (layers.get(i).blocks.contains(hash)) {
        return layers.get(i).add(hash);
      }
    }
    Layer newest = layers.get(last);
    boolean changed = newest.add(hash);
    if (newest.isFull()) {
      grow(newest);
    }
    return changed;
  }

  private void grow(Layer full) {
    long keys = Math.max(2 * full.sizing.keys(), SMALLEST_LATER_LAYER);
    double share = SECOND_LAYER_SHARE * Math.pow(TIGHTENING, ledger.layers.size() - 1);
    Sizing sizing = Sizing.of(keys, Math.max(ledger.rate * share, Double.MIN_VALUE));
    Layer next = ledger.released ? null : Layer.allocate(sizing, counting, ledger.budget);
    if (next == null) {
      ledger.starved = true;
      full.overfill();
    } else {
      ledger.layers.add(next);
      published = ledger.layers.stream().map(layer -> layer.blocks).toArray(Blocks[]::new);
    }
  }

  /** What only writers need, and their lock. */
  private static final class Ledger {
    final List<Layer> layers = new ArrayList<>();
    final MemoryBudget budget;
    final double rate;
    volatile boolean starved;
    boolean released;
    long keys;

    Ledger(Layer first, MemoryBudget budget, double rate, boolean starved) {
      this.layers.add(first);
      this.budget = budget;
      this.rate = rate;
      this.starved = starved;
    }
  }
}
