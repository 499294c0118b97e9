package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Value;
import org.jspecify.annotations.Nullable;

/** A condition {@code column = key} of one statement shape, on a guarded column. */
public class KeyCondition {
  public final Guard guard;
  public final @Nullable Column column;
  public final Match match;
  public final Value[] keys;
  final GuardedSchema schema;
  private volatile @Nullable Scope resolved;

  KeyCondition(Guard guard, @Nullable Column column, Match match, GuardedSchema schema) {
    this.guard = guard;
    this.column = column;
    this.match = match;
    this.keys = match.keys.toArray(new Value[0]);
    this.schema = schema;
  }

  /** Returns zero if the database's verdict on this value cannot be predicted. */
  public long key(Value source, SqlText sql, Parameters parameters) {
    Object value = sql.value(source.index, parameters);
    if (column == null || value == null || value == Parameters.UNKNOWN || !source.survives(value)) {
      return 0;
    }
    return column.keys.ofLookup(value, match.caseFolded);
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
}
