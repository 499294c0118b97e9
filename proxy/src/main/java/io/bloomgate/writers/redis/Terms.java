package io.bloomgate.writers.redis;

import io.bloomgate.build.OwnWrites;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.RowKey;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Digests of what this process's guards of one column must agree on with the other writers. */
final class Terms {
  private final List<OwnWrites> guards;
  private final Map<Column, Long> firstKeys = new ConcurrentHashMap<>();
  private final Map<Column, Long> allKeys = new ConcurrentHashMap<>();

  Terms(List<OwnWrites> guards) {
    this.guards = guards;
  }

  /** Guards of one column share its filter, at the strictest of their rates. */
  double rate() {
    return guards.stream()
        .mapToDouble(guard -> guard.settings().falsePositiveRate())
        .min()
        .orElse(1);
  }

  /** The {@link Listing#terms} of a filter for this column. */
  long of(Column column, boolean extended) {
    return digest(column, extended) ^ Double.doubleToLongBits(rate());
  }

  boolean agreeWith(Listing listing) {
    for (OwnWrites guard : guards) {
      Column column = guard.column();
      if (column != null && of(column, listing.isExtended()) != listing.terms) {
        return false;
      }
    }
    return true;
  }

  /** A digest for each set of keys that a guard is known to make of a row. */
  long[] keySets() {
    return guards.stream()
        .map(OwnWrites::column)
        .filter(Objects::nonNull)
        .mapToLong(column -> digest(column, true))
        .distinct()
        .toArray();
  }

  private long digest(Column column, boolean extended) {
    Map<Column, Long> known = extended ? allKeys : firstKeys;
    if (known.size() > guards.size()) {
      known.clear();
    }
    return known.computeIfAbsent(column, extended ? Terms::ofAllKeys : Terms::ofFirstKey);
  }

  private static long ofFirstKey(Column column) {
    return ofKey(column.toString(), column.keys.get(0));
  }

  private static long ofAllKeys(Column column) {
    long digest = ofFirstKey(column);
    for (RowKey key : column.keys) {
      StringBuilder names = new StringBuilder();
      key.parts.forEach(part -> names.append(part.name).append(','));
      digest = Store.mix(digest) ^ ofKey(names.toString(), key);
    }
    return digest;
  }

  private static long ofKey(String name, RowKey key) {
    long digest = Listing.termsOf(name, key.encoder(0));
    for (int part = 1; part < key.parts.size(); part++) {
      digest = 31 * digest + Listing.termsOf("", key.encoder(part));
    }
    return digest;
  }
}
