package io.bloomgate.route;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.sql.Source;
import io.bloomgate.sql.Value;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Works out the keys of written rows from a statement's values. */
final class RowKeys {
  /** More combinations of a key's columns than this are read back instead. */
  private static final int MOST_COMBINATIONS = 256;

  private RowKeys() {}

  /**
   * Emits every key that the row may get, as far as they are known. Returns why they are not all,
   * or null.
   */
  static @Nullable String emit(RowKey key, RowWrite row, BoundValues bound, LongConsumer sink) {
    if (key.parts.size() == 1) {
      return candidates(key, 0, row, bound, sink);
    }
    long[] keys = {0};
    for (int part = 0; part < key.parts.size(); part++) {
      LongStream.Builder found = LongStream.builder();
      String unknown = candidates(key, part, row, bound, found);
      long[] candidates = found.build().distinct().toArray();
      long[] before = keys;
      if (unknown != null || before.length * (long) candidates.length > MOST_COMBINATIONS) {
        return unknown != null ? unknown : "its columns may be combined in too many ways";
      }
      keys = new long[before.length * candidates.length];
      for (int i = 0; i < keys.length; i++) {
        keys[i] =
            key.combine(before[i / candidates.length], part, candidates[i % candidates.length]);
      }
    }
    Arrays.stream(keys).forEach(sink);
    return null;
  }

  private static @Nullable String candidates(
      RowKey key, int part, RowWrite row, BoundValues bound, LongConsumer sink) {
    Attribute column = key.parts.get(part);
    Source source = row.sources[column.index];
    boolean several = key.parts.size() > 1;
    String unknown = null;
    if ((source == null || source.keepsOld) && (several || row.arrives)) {
      unknown = oldValues(key, part, row, bound, sink);
    }
    if (source == null) {
      return unknown;
    }
    List<@Nullable Object> values = bound.of(source);
    values.removeIf(value -> value == Parameters.ANY);
    if (source.usesDefault) {
      values.add(column.hasDefault ? Source.DEFAULT : null);
    }
    for (Object value : values) {
      if (value == Source.DEFAULT || takesDefault(column, value)) {
        unknown = "it stores the column's default";
      } else if (value == Parameters.UNKNOWN && source.computed) {
        unknown =
            row.hidesValues
                ? "the statement does not show the values that it stores"
                : "the database computes it";
      } else if (value == Parameters.UNKNOWN || !key.encoder(part).ofWrite(value, sink)) {
        unknown =
            bound.garbled
                ? "the connection's character set may change it; connect with utf8mb4"
                : "the database may convert the value; bind it with the column's own type";
      }
      if (value != Parameters.UNKNOWN
          && value != Source.DEFAULT
          && (several
              ? value == null || key.encoder(part).ofLookup(value, false) == 0
              : isZeroId(column, value))) {
        sink.accept(several ? RowKey.EMPTY : key.encoder(part).zeroKey());
      }
    }
    return unknown;
  }

  /**
   * Whether binding this value has the database choose one, as NULL and 0 do for an AUTO_INCREMENT
   * column.
   */
  static boolean takesDefault(Attribute column, @Nullable Object value) {
    // H2's Oracle mode takes an empty string for NULL.
    return column.defaultOnNull && (value == null || value.equals("") || isZeroId(column, value));
  }

  private static boolean isZeroId(Attribute column, @Nullable Object value) {
    return column.generator != null
        && column.defaultOnNull
        && String.valueOf(value).matches("0(\\.0*)?");
  }

  /** A column that an update leaves alone has a value that its WHERE clause may show. */
  private static @Nullable String oldValues(
      RowKey key, int part, RowWrite row, BoundValues bound, LongConsumer sink) {
    Attribute column = key.parts.get(part);
    List<Value> values = row.conditions.get(column.index);
    String unknown = "it does not show " + column.name;
    if (values == null) {
      return unknown;
    }
    for (Value value : values) {
      Object old = bound.of(value);
      long found = old == Parameters.ANY ? RowKey.EMPTY : key.ofLookup(part, old, false);
      if (found == 0) {
        return unknown;
      }
      sink.accept(found);
    }
    return null;
  }
}
