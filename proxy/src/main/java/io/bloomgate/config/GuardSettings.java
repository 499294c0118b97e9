package io.bloomgate.config;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings of one guard. Immutable. Exactly one of its column and its query is set. */
public final class GuardSettings {
  private final String name;
  private final List<String> column;
  private final @Nullable String query;
  private final @Nullable String database;
  private final double falsePositiveRate;
  private final long expectedKeys;
  private final boolean counting;

  GuardSettings(Entry first, Entries entries) throws SettingsException {
    name = first.guard;
    List<String> parts = entries.optional(Key.COLUMN, name, SqlNames::key);
    column = parts == null ? Collections.emptyList() : parts;
    query = entries.optional(Key.QUERY, name, Function.identity());
    database = entries.optional(Key.DATABASE, name, Function.identity());
    falsePositiveRate = entries.get(Key.FALSE_POSITIVE_RATE, name, GuardSettings::rate);
    Long keys = entries.optional(Key.EXPECTED_KEYS, name, Quantities::count);
    expectedKeys = keys == null ? 0 : keys;
    List<String> filters = Arrays.asList("bloom", "counting");
    counting =
        entries.get(Key.FILTER, name, text -> Spelling.choice(text, filters)).equals("counting");

    if (column.isEmpty() && query == null) {
      throw first.error(
          "the guard has neither a column nor a query. Add "
              + Key.COLUMN.spelledFor(name)
              + " = table.column"
              + misspeltName(entries)
              + ".");
    }
    if (!column.isEmpty() && query != null) {
      throw entries
          .find(Key.QUERY, name)
          .get(0)
          .error(Key.COLUMN.spelledFor(name) + " is set as well. Keep one of them.");
    }
  }

  private String misspeltName(Entries entries) {
    for (Entry other : entries.guards()) {
      if (!other.guard.equals(name) && Spelling.isNear(name, other.guard)) {
        return ", or write guard." + other.guard + " if you meant that guard";
      }
    }
    return "";
  }

  private static double rate(String text) {
    double rate = Quantities.share(text);
    if (rate <= 0 || rate >= 1) {
      throw new IllegalArgumentException(
          "'" + text + "' must be above 0 and below 1. Write a share such as 0.01 or 1%.");
    }
    return rate;
  }

  /** Returns the NAME in its keys, in the letter case of its first mention. */
  public String name() {
    return name;
  }

  /** Returns [schema.]table.column or [schema.]table(a, b), without quotes. */
  public @Nullable String column() {
    if (column.isEmpty()) {
      return null;
    }
    String table = column.get(0).isEmpty() ? column.get(1) : column.get(0) + "." + column.get(1);
    return column.size() == 3
        ? table + "." + column.get(2)
        : table + "(" + String.join(", ", columnNames()) + ")";
  }

  /** Returns the schema of {@link #column}, if it names one. */
  public @Nullable String schemaName() {
    return column.isEmpty() || column.get(0).isEmpty() ? null : column.get(0);
  }

  /** Returns the table of {@link #column}. */
  public @Nullable String tableName() {
    return column.isEmpty() ? null : column.get(1);
  }

  /** Returns the columns of {@link #column}; none for a guard that is given as a query. */
  public List<String> columnNames() {
    return column.isEmpty()
        ? column
        : Collections.unmodifiableList(column.subList(2, column.size()));
  }

  /** Returns the one shape of lookup that is guarded, unparsed. */
  public @Nullable String query() {
    return query;
  }

  /** Returns text that the JDBC URL must contain, or null for any database. */
  public @Nullable String database() {
    return database;
  }

  /** Returns a rate above 0 and below 1. */
  public double falsePositiveRate() {
    return falsePositiveRate;
  }

  /** Returns the filter's first size, or 0 to take it from the table. */
  public long expectedKeys() {
    return expectedKeys;
  }

  /** Returns whether the filter forgets deleted keys. */
  public boolean counting() {
    return counting;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof GuardSettings)) {
      return false;
    }
    GuardSettings that = (GuardSettings) other;
    return Spelling.lower(name).equals(Spelling.lower(that.name))
        && column.equals(that.column)
        && Objects.equals(query, that.query)
        && Objects.equals(database, that.database)
        && Double.compare(falsePositiveRate, that.falsePositiveRate) == 0
        && expectedKeys == that.expectedKeys
        && counting == that.counting;
  }

  @Override
  public int hashCode() {
    return Objects.hash(Spelling.lower(name), column, query);
  }

  @Override
  public String toString() {
    return "guard " + name;
  }
}
