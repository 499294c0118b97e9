package io.bloomgate.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.hash.Funnels;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.collections4.bloomfilter.EnhancedDoubleHasher;
import org.apache.commons.collections4.bloomfilter.Shape;
import org.apache.commons.collections4.bloomfilter.SimpleBloomFilter;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.fastfilter.bloom.BlockedBloom;

/** The sets on the heap that are compared, each filled with the same keys for a rate of 1%. */
enum Contender {
  BLOOMGATE,
  /** The path of a guard on a case-insensitive column: fold, hash and look up. */
  GUARD,
  FAST_FILTER,
  GUAVA,
  COMMONS,
  DATASKETCHES,
  HASH_SET,
  /** No set, but the time of one read from as much memory, when reads cannot overlap. */
  ONE_MISS;

  private static final double RATE = 0.01;
  private static final int BATCH = 1000;

  Predicate<String> fill(int keys) {
    return switch (this) {
      case BLOOMGATE -> bloomgate(keys);
      case GUARD -> guard(keys);
      case FAST_FILTER -> fastFilter(keys);
      case GUAVA -> guava(keys);
      case COMMONS -> commons(keys);
      case DATASKETCHES -> dataSketches(keys);
      case HASH_SET -> hashSet(keys);
      case ONE_MISS -> oneMiss(keys);
    };
  }

  private static Predicate<String> bloomgate(int keys) {
    var filter = BloomFilter.create(keys, RATE);
    IntStream.range(0, keys).parallel().forEach(i -> filter.add(Emails.of(i)));
    return filter::mightContain;
  }

  private static Predicate<String> guard(int keys) {
    var filter = KeyFilter.create(keys, RATE, false, new MemoryBudget(Long.MAX_VALUE));
    scan(filter, keys);
    return key -> filter.mightContain(KeyHash.caselessIfPlain(key));
  }

  /** Adds keys in batches, as a guard does when it reads its table. */
  static void scan(KeyFilter filter, int keys) {
    long[] batch = new long[BATCH];
    for (int from = 0; from < keys; from += BATCH) {
      int count = Math.min(BATCH, keys - from);
      for (int i = 0; i < count; i++) {
        batch[i] = KeyHash.caselessIfPlain(Emails.of(from + i));
      }
      filter.addAll(batch, count);
    }
  }

  /** It takes a whole number of bits a key, and misses 1% with ten. */
  private static Predicate<String> fastFilter(int keys) {
    Hasher64 komihash = Hashing.komihash5_0();
    long[] hashes =
        IntStream.range(0, keys)
            .parallel()
            .mapToLong(i -> komihash.hashCharsToLong(Emails.of(i)))
            .toArray();
    var filter = BlockedBloom.construct(hashes, 11);
    return key -> filter.mayContain(komihash.hashCharsToLong(key));
  }

  private static Predicate<String> guava(int keys) {
    var filter = com.google.common.hash.BloomFilter.create(Funnels.stringFunnel(UTF_8), keys, RATE);
    IntStream.range(0, keys).parallel().forEach(i -> filter.put(Emails.of(i)));
    return filter::mightContain;
  }

  private static Predicate<String> commons(int keys) {
    var filter =
        inHalves(
            keys,
            () -> new SimpleBloomFilter(Shape.fromNP(keys, RATE)),
            (half, key) -> half.merge(murmur(key)),
            SimpleBloomFilter::merge);
    return key -> filter.contains(murmur(key));
  }

  private static EnhancedDoubleHasher murmur(String key) {
    long[] hash = MurmurHash3.hash128x64(key.getBytes(UTF_8));
    return new EnhancedDoubleHasher(hash[0], hash[1]);
  }

  private static Predicate<String> dataSketches(int keys) {
    var filter =
        inHalves(
            keys,
            () -> BloomFilterBuilder.createByAccuracy(keys, RATE, 1),
            (half, key) -> half.update(key),
            (first, second) -> first.union(second));
    return filter::query;
  }

  private static Predicate<String> hashSet(int keys) {
    Set<String> set = new HashSet<>(keys / 3 * 4 + 4);
    IntStream.range(0, keys).forEach(i -> set.add(Emails.of(i)));
    // This flatters it: a reused String has its hash code cached, and one from a request has not.
    return set::contains;
  }

  private static Predicate<String> oneMiss(int keys) {
    long[] words = new long[(int) (KeyFilter.bytesFor(keys, RATE, false) / Long.BYTES)];
    long[] draw = {1};
    return key -> {
      long word = words[(int) (((draw[0] >>> 33) * words.length) >>> 31)];
      draw[0] = (draw[0] + word) * 0xD1342543DE82EF95L + 1;
      return word == 0;
    };
  }

  /** Fills a filter that is not thread-safe on two threads, which shortens the set-up. */
  private static <T> T inHalves(
      int keys, Supplier<T> empty, BiConsumer<T, String> add, BiConsumer<T, T> merge) {
    var halves = IntStream.range(0, 2).mapToObj(half -> empty.get()).toList();
    IntStream.range(0, 2)
        .parallel()
        .forEach(
            half -> {
              for (int i = half; i < keys; i += 2) {
                add.accept(halves.get(half), Emails.of(i));
              }
            });
    merge.accept(halves.get(0), halves.get(1));
    return halves.get(0);
  }
}
