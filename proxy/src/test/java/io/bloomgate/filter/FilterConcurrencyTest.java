package io.bloomgate.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterConcurrencyTest {
  private static final int THREADS = 4;

  /** The filters are tiny, so that writers meet in the same words. */
  @Test
  void racingAddsLoseNoBit() throws Exception {
    Sizing sizing = Sizing.of(32, 0.01);
    var filters = IntStream.range(0, 20_000).mapToObj(i -> new BloomFilter(sizing, i)).toList();
    String[] keys = IntStream.range(0, 32).mapToObj(KeyFamily.DIGITS::key).toArray(String[]::new);

    race(
        thread -> {
          for (BloomFilter filter : filters) {
            for (int i = thread; i < keys.length; i += THREADS) {
              filter.add(keys[i]);
            }
          }
        });

    for (String key : keys) {
      assertThat(filters.stream().filter(filter -> !filter.mightContain(key)).count()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keysStayVisibleWhileOthersScanGrowAndRemove(boolean counting) throws Exception {
    var filter = KeyFilter.create(1, 0.01, counting, new MemoryBudget(Long.MAX_VALUE));
    int each = 60_000;
    int batch = 300;

    race(
        thread -> {
          for (long from = (long) thread * each; from < (thread + 1L) * each; from += batch) {
            long[] keys = LongStream.range(from, from + batch).map(KeyHash::of).toArray();
            if (thread == 0) {
              filter.addAll(keys, batch);
            } else {
              for (long key : keys) {
                filter.add(key);
                filter.add(~key);
                filter.remove(~key);
              }
            }
            assertThat(LongStream.of(keys).allMatch(filter::mightContain)).isTrue();
          }
        });

    assertThat(filter.layers()).isGreaterThan(5);
    var all = LongStream.range(0, (long) THREADS * each).map(KeyHash::of);
    assertThat(all.filter(key -> !filter.mightContain(key)).count()).isZero();
  }

  private static void race(IntConsumer work) throws Exception {
    var pool = Executors.newFixedThreadPool(THREADS);
    var start = new CyclicBarrier(THREADS);
    try {
      var racers =
          IntStream.range(0, THREADS)
              .<Callable<Void>>mapToObj(
                  thread ->
                      () -> {
                        start.await();
                        work.accept(thread);
                        return null;
                      });
      for (Future<Void> racer : pool.invokeAll(racers.toList())) {
        racer.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
