package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.filter.KeyFilter;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Source;
import io.bloomgate.sql.Value;
import io.bloomgate.sql.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values that a statement shape may store in one guarded column. */
public final class KeyWrite {
  public final Guard guard;
  public final Column column;

  /** Why the keys cannot be read from the statement, or null if they can. */
  public @Nullable String opaque;

  private final List<Value> values = new ArrayList<>();

  /** A counting filter needs a count for each row, since a delete may skip some of a key's rows. */
  private boolean rowsUncounted;

  private KeyWrite(Guard guard, Column column) {
    this.guard = guard;
    this.column = column;
  }

  /**
   * Returns null if the writes give the column no key. A bare table name counts in any schema: a
   * key too many costs one query, and a key too few is a wrong answer.
   */
  static @Nullable KeyWrite of(
      List<Write> writes, Guard guard, Column column, GuardedSchema schema) {
    KeyWrite result = new KeyWrite(guard, column);
    for (Write write : writes) {
      if (write.kind != Write.Kind.DELETE && schema.catalog.mayName(write.table, column)) {
        result.include(write, schema);
      }
      for (String table : column.unreadableWrites) {
        if (schema.catalog.names().sameTable(write.table.simple, table)) {
          result.opaque =
              result.because("a trigger, a foreign key or the table gives it its value");
        }
      }
    }
    return result.opaque == null && result.values.isEmpty() ? null : result;
  }

  private void include(Write write, GuardedSchema schema) {
    List<Identifier> named = write.columns;
    if (write.unreadable || (named == null && column.position < 0)) {
      opaque = because("its columns are not named; list them");
      return;
    }
    boolean assigned = false;
    for (int i = 0; i < write.sources.size(); i++) {
      if (named == null
          ? i == column.position
          : schema.catalog.names().sameColumn(named.get(i), column.name)) {
        assigned = true;
        rowsUncounted |= write.repeats && guard.settings.counting();
        include(write.sources.get(i));
      }
    }
    if (!assigned && write.kind == Write.Kind.INSERT && column.hasDefault) {
      opaque = because("it stores the column's default; bind the key");
    }
  }

  private void include(Source source) {
    if (source.computed) {
      opaque = because("the database computes it; bind the key itself");
    } else if ((source.usesDefault && column.hasDefault)
        || (source.maybeNull && column.defaultOnNull)) {
      opaque = because("it stores the column's default; bind the key");
    }
    values.addAll(source.values);
  }

  /** Emits the keys of one execution. Returns why that was not possible, or null. */
  public @Nullable String emit(SqlText sql, Parameters parameters, LongConsumer keys) {
    if (opaque != null) {
      return opaque;
    }
    LongConsumer sink = rowsUncounted ? key -> emitForGood(key, keys) : keys;
    for (Value source : values) {
      Object value = sql.value(source.index, parameters);
      // H2's Oracle mode takes an empty string for NULL.
      value = column.defaultOnNull && "".equals(value) ? null : value;
      boolean known =
          value == null
              ? !column.defaultOnNull
              : value != Parameters.UNKNOWN
                  && source.survives(value)
                  && column.keys.ofWrite(value, sink);
      if (!known) {
        return because("the database may convert the value; bind it with the column's own type");
      }
    }
    return null;
  }

  private static void emitForGood(long key, LongConsumer keys) {
    for (int i = 0; i < KeyFilter.ADDS_TO_KEEP; i++) {
      keys.accept(key);
    }
  }

  public boolean isAscii(SqlText sql, Parameters parameters) {
    for (Value source : values) {
      Object value = sql.value(source.index, parameters);
      if (value instanceof String && !SqlText.isAscii((String) value)) {
        return false;
      }
    }
    return true;
  }

  /** Why the session may not send these keys as they were bound, or null. */
  public @Nullable String garbledBy(
      Predicate<@Nullable Object> arrivesIntact, SqlText sql, Parameters parameters) {
    for (Value source : values) {
      if (!arrivesIntact.test(sql.value(source.index, parameters))) {
        return because("the connection's character set may change it; connect with utf8mb4");
      }
    }
    return null;
  }

  private String because(String cause) {
    return "a write to " + guard.target + " has a key that cannot be read: " + cause;
  }
}
