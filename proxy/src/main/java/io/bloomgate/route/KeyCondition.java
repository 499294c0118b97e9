package io.bloomgate.route;

import static java.util.Objects.requireNonNull;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.sql.Comparison;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conditions {@code column = value} by which one statement shape fixes one key of a guard. */
public class KeyCondition {
  /** A lookup with more combinations of its columns' values than this goes to the database. */
  private static final int MOST_COMBINATIONS = 1 << 12;

  public final Guard guard;

  /** Null, as is the key, while the guard's column is missing or refused. */
  public final @Nullable Column column;

  public final @Nullable RowKey key;

  /** One for each of the key's columns. */
  public final List<Match> matches;

  public final Match match;

  /** The values of them all. */
  public final Value[] keys;

  public final GuardedSchema schema;

  /** Whether an empty result proves that the keys are absent. */
  public final boolean sole;

  /** Whether a {@code lower} or {@code upper} is applied to a value. */
  public final boolean changesCaseOfKey;

  /** Whether it is one value for one column, and nothing around either. */
  private final boolean simple;

  private final boolean paired;

  /** Which of the matches is on the table's generated id, or -1. */
  private final int idPart;

  private volatile @Nullable Scope resolved;

  KeyCondition(
      Guard guard,
      @Nullable Column column,
      @Nullable RowKey key,
      List<Match> matches,
      GuardedSchema schema) {
    this.guard = guard;
    this.column = column;
    this.key = key;
    this.matches = matches;
    this.schema = schema;
    match = matches.get(0);
    keys = matches.stream().flatMap(each -> each.keys.stream()).toArray(Value[]::new);
    sole = match.equalities == matches.size();
    changesCaseOfKey = matches.stream().anyMatch(each -> each.comparison == Comparison.KEY_CASE);
    simple =
        matches.stream()
            .allMatch(
                each ->
                    each.keys.size() == 1
                        && !each.keys.get(0).isArray
                        && each.comparison == Comparison.PLAIN);
    paired =
        matches.stream().allMatch(match::isPairedWith)
            && Arrays.stream(keys).noneMatch(value -> value.isArray);
    int part = key == null || column == null ? -1 : key.parts.indexOf(column.definition.generated);
    idPart = part;
  }

  /** The ways in which a lookup fixes the key: one for each place of the table in the query. */
  static List<List<Match>> fixing(RowKey key, List<Match> ofTable, Catalog names) {
    List<List<Match>> found = new ArrayList<>();
    for (Match first : ofTable) {
      List<Match> parts = new ArrayList<>();
      for (Attribute part : key.parts) {
        (parts.isEmpty() && part.equals(key.parts.get(0)) ? Stream.of(first) : ofTable.stream())
            .filter(match -> match.isOfSameRow(first) && names.sameColumn(match.column, part.name))
            .findFirst()
            .ifPresent(parts::add);
      }
      if (parts.size() == key.parts.size()) {
        found.add(parts);
      }
    }
    return found;
  }

  /** The key of a condition that has one plain value for each column, or 0. Allocates nothing. */
  public long onlyKey(SqlText sql, Parameters parameters) {
    if (!simple || key == null) {
      return 0;
    }
    long whole = 0;
    for (int part = 0; part < keys.length; part++) {
      Object value = sql.value(keys[part].index, parameters);
      long one =
          value == Parameters.UNKNOWN || !keys[part].survives(value)
              ? 0
              : key.ofLookup(part, value, false);
      if (one == 0) {
        return 0;
      }
      whole = key.combine(whole, part, one);
    }
    return whole;
  }

  /**
   * The keys of all the rows that the lookup could find, or null if the database's verdict cannot
   * be predicted.
   */
  public long @Nullable [] allKeys(SqlText sql, Parameters parameters) {
    long[] all = {0};
    for (int part = 0; key != null && part < matches.size(); part++) {
      List<@Nullable Object> values = valuesOf(matches.get(part), sql, parameters);
      long[] before = all;
      boolean zip = paired && part > 0;
      if (values.isEmpty()
          || (!zip && part > 0 && before.length * (long) values.size() > MOST_COMBINATIONS)) {
        return null;
      }
      all = new long[zip ? before.length : before.length * values.size()];
      for (int i = 0; i < values.size(); i++) {
        long one = ofLookup(key, part, values.get(i));
        if (one == 0) {
          return null;
        }
        for (int j = 0; j < (zip ? 1 : before.length); j++) {
          all[zip ? i : j * values.size() + i] = key.combine(before[zip ? i : j], part, one);
        }
      }
    }
    return key == null ? null : all;
  }

  private long ofLookup(RowKey fixed, int part, @Nullable Object value) {
    Comparison comparison = matches.get(part).comparison;
    boolean ascii = !(value instanceof String) || SqlText.isAscii((String) value);
    switch (comparison) {
      case PLAIN:
        return fixed.ofLookup(part, value, false);
      case BYTES:
        // The same bytes are other characters in another character set.
        return ascii ? fixed.ofLookup(part, value, false) : 0;
      case KEY_CASE:
        // The key of ASCII text does not depend on its case.
        return ascii && fixed.parts.get(part).text
            ? fixed.ofLookup(part, value, false)
            : fixed.ofLookup(part, value, true);
      case COLUMN_CASE:
        return fixed.ofLookup(part, value, true);
    }
    return 0;
  }

  /** Empty if one of them is not known. */
  private static List<@Nullable Object> valuesOf(Match match, SqlText sql, Parameters parameters) {
    List<@Nullable Object> values = new ArrayList<>(match.keys.size());
    for (Value source : match.keys) {
      Object value = sql.value(source.index, parameters);
      if (!source.survives(value)
          || source.isArray != (value instanceof List)
          || (source.isArray && match.comparison == Comparison.KEY_CASE)) {
        values.clear();
        break;
      }
      if (value instanceof List) {
        ((List<?>) value).stream().filter(Objects::nonNull).forEach(values::add);
      } else {
        values.add(value);
      }
    }
    return values;
  }

  /** The highest generated id that the lookup could find. */
  public long highestId(SqlText sql, Parameters parameters) {
    if (idPart < 0) {
      return ReadBack.NO_ID;
    }
    if (simple) {
      return asId(sql.value(keys[idPart].index, parameters));
    }
    return valuesOf(matches.get(idPart), sql, parameters).stream()
        .mapToLong(KeyCondition::asId)
        .max()
        .orElse(ReadBack.NO_ID);
  }

  private static long asId(@Nullable Object value) {
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    return value instanceof BigDecimal
            && ((BigDecimal) value).precision() - ((BigDecimal) value).scale() < 19
        ? ((BigDecimal) value).longValue()
        : ReadBack.NO_ID;
  }

  public boolean namesGuardedTableIn(Scope scope) {
    if (scope != resolved) {
      if (column == null
          || scope.state.shadowed.contains(column.table)
          || !schema.catalog.resolves(match.table, column, scope.state.path)) {
        return false;
      }
      resolved = scope;
    }
    return true;
  }

  /** Whether a label shows each column's value once, and as it is bound. */
  public boolean canBeShown() {
    return keys.length == matches.size()
        && matches.stream()
            .allMatch(
                each ->
                    !each.keys.get(0).isArray
                        && each.comparison.compareTo(Comparison.KEY_CASE) < 0);
  }

  /** False if a {@code lower} or {@code upper} keeps even ASCII keys from being answered. */
  public boolean predictsCase() {
    RowKey fixed = requireNonNull(key);
    return IntStream.range(0, matches.size())
        .allMatch(
            part ->
                matches.get(part).comparison.compareTo(Comparison.KEY_CASE) < 0
                    || ofLookup(fixed, part, "a") != 0);
  }
}
