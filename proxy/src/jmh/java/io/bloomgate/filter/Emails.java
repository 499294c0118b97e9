package io.bloomgate.filter;

import io.bloomgate.config.Quantities;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The benchmarks' keys: numbered addresses of 24 chars or so. A set of n holds 0 to n - 1. */
final class Emails {
  private Emails() {}

  static String of(long number) {
    return "user" + number + "@example.com";
  }

  static String[] range(long first, int count) {
    return IntStream.range(0, count).mapToObj(i -> of(first + i)).toArray(String[]::new);
  }

  /** Reads a benchmark's parameter, such as 100M. */
  static int count(String keys) {
    return Math.toIntExact(Quantities.count(keys));
  }

  /** Checks that a sample of the keys is in the set, and prints its size and measured rate. */
  static void report(String name, Predicate<String> set, long keys, long bytes, int samples) {
    int claimed = 0;
    for (int i = 0; i < samples; i++) {
      if (i % 10 == 0 && !set.test(of(i * keys / samples))) {
        throw new IllegalStateException("A key was lost: " + of(i * keys / samples));
      }
      claimed += set.test(of(keys + i)) ? 1 : 0;
    }
    System.out.printf(
        Locale.ROOT,
        "%n%s: %,d keys in %,.1f MiB, %.3f%% false positives in %,d lookups%n",
        name,
        keys,
        bytes / (1024.0 * 1024),
        100.0 * claimed / samples,
        samples);
  }
}
