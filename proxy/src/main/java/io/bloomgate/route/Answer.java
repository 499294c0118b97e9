package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.Generation;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Lexed;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Use;
import io.bloomgate.sql.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A learned reply and the executions that it is true for: those that bind the same types, and the
 * same values wherever another value could change the reply or turn it into an error.
 */
public final class Answer {
  private enum Freedom {
    /** A key; the column's encoder decides which values can be answered. */
    KEY,
    POSITIVE,
    /** Only compared with a column, so another value can neither add a row nor cause an error. */
    COMPARED,
    FIXED
  }

  private final Scope scope;
  private final long build;
  private final int resultType;
  private final Value[] sources;
  private final int[] types;
  private final Freedom[] freedoms;
  private final @Nullable Object[] values;

  /** The first key of the execution that it is learned from. */
  public final long key;

  /** Null until the database has replied. */
  public volatile @Nullable Reply reply;

  public Answer(
      KeyCondition guarded,
      Lookup lookup,
      Generation filter,
      Scope scope,
      int resultType,
      SqlText sql,
      Parameters bound,
      long key) {
    int count = lookup.uses.size();
    this.scope = scope;
    this.build = filter.id;
    this.resultType = resultType;
    this.key = key;
    sources = new Value[count];
    types = new int[count];
    freedoms = new Freedom[count];
    values = new Object[count];
    for (Value source : guarded.keys) {
      freedoms[source.index] = Freedom.KEY;
    }
    boolean labelled = showsValues(lookup, sql);
    for (int i = 0; i < count; i++) {
      Use use = lookup.uses.get(i);
      Object value = sql.value(i, bound);
      sources[i] = use.value;
      types[i] = sql.type(i, bound);
      if (freedoms[i] == null) {
        freedoms[i] = labelled ? Freedom.FIXED : freedom(use, value, guarded, sql);
        values[i] = freedoms[i] == Freedom.FIXED ? value : null;
      }
    }
  }

  /** Whether the database may print this execution's values in a column label. */
  public static boolean showsValues(Lookup lookup, SqlText sql) {
    return lookup.valuesInLabel
        && (sql.traits.contains(Trait.LABELS_SHOW_PARAMETERS)
            || (sql.traits.contains(Trait.LABELS_SHOW_LITERALS)
                && lookup.uses.size() > sql.shape.plan.parameters));
  }

  private static Freedom freedom(
      Use use, @Nullable Object value, KeyCondition guarded, SqlText sql) {
    if (use.role == Use.Role.LIMIT && isPositive(value)) {
      return Freedom.POSITIVE;
    }
    if (use.role != Use.Role.COMPARED || !isInert(value)) {
      return Freedom.FIXED;
    }
    // Comparing text with a number or a date fails for some texts, so the value is fixed. MySQL
    // fails only for dates, and a column that accepted a word is not a date.
    return !(value instanceof String)
            || (sql.traits.contains(Trait.COMPARES_NUMBERS_WITH_WORDS)
                && ((String) value).matches("(?s)\\p{L}.*"))
            || isText(use, guarded)
        ? Freedom.COMPARED
        : Freedom.FIXED;
  }

  private static boolean isText(Use use, KeyCondition guarded) {
    Column column = guarded.column;
    Identifier name = use.column;
    return column != null
        && name != null
        && (use.table == null || use.table.equals(guarded.match.table))
        && column.textColumns.stream()
            .anyMatch(c -> guarded.schema.catalog.names().sameColumn(name, c));
  }

  /** An answer ends with its filter: the cause of a rebuild may also have changed the columns. */
  public boolean isFor(Generation filter, Scope wanted, int wantedType) {
    return scope == wanted && build == filter.id && resultType == wantedType;
  }

  public boolean fits(SqlText sql, Parameters bound) {
    for (int i = 0; i < types.length; i++) {
      if (types[i] != sql.type(i, bound)
          || (freedoms[i] != Freedom.KEY && !allows(i, sql.value(i, bound), sql))) {
        return false;
      }
    }
    return true;
  }

  private boolean allows(int index, @Nullable Object value, SqlText sql) {
    if (value == Parameters.UNKNOWN) {
      return false;
    }
    if (freedoms[index] == Freedom.FIXED) {
      return Objects.deepEquals(values[index], value);
    }
    if (!sources[index].survives(value)) {
      return false;
    }
    if (freedoms[index] == Freedom.POSITIVE) {
      return isPositive(value);
    }
    return value instanceof String ? isSafeText((String) value, sql) : isInert(value);
  }

  private static boolean isPositive(@Nullable Object value) {
    return (value instanceof Integer || value instanceof Long)
        && ((Number) value).longValue() > 0
        && ((Number) value).longValue() <= Integer.MAX_VALUE;
  }

  private static boolean isInert(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      return Double.isFinite(((Number) value).doubleValue());
    }
    return !(value instanceof Lexed.Unread);
  }

  /** PostgreSQL rejects NUL, and MySQL whatever the column's character set lacks. */
  private static boolean isSafeText(String text, SqlText sql) {
    int last =
        sql.traits.contains(Trait.COLUMNS_HAVE_CHARACTER_SETS) ? 0x7F : Character.MIN_SURROGATE - 1;
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == 0 || text.charAt(i) > last) {
        return false;
      }
    }
    return true;
  }
}
