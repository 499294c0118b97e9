package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Value;
import org.jspecify.annotations.Nullable;

/** A condition {@code column = key} of one statement shape, and the answers learned for it. */
public final class GuardedLookup {
  public final Guard guard;
  public final @Nullable Column column;
  public final Match match;
  public final Value[] keys;
  public final GuardedSchema schema;
  public final Answers answers;

  private volatile @Nullable Scope resolved;

  public GuardedLookup(
      Guard guard,
      @Nullable Column column,
      Match match,
      GuardedSchema schema,
      GuardedLookup... earlier) {
    this.guard = guard;
    this.column = column;
    this.match = match;
    this.keys = match.keys.toArray(new Value[0]);
    this.schema = schema;
    this.answers = answersAmong(earlier);
  }

  /** Returns zero if the database's verdict on this value cannot be predicted. */
  public long key(Value source, ParsedStatement sql, Parameters parameters) {
    Object value = sql.value(source.index, parameters);
    if (column == null || value == null || value == Parameters.UNKNOWN || !source.survives(value)) {
      return 0;
    }
    return column.keys.ofLookup(value, match.caseFolded);
  }

  public boolean namesGuardedTableIn(Scope scope) {
    if (scope != resolved) {
      if (column == null || !schema.resolves(match.table, column, scope)) {
        return false;
      }
      resolved = scope;
    }
    return true;
  }

  /** An inspection that changed no definition leaves what was learned, or is being learned. */
  private Answers answersAmong(GuardedLookup[] earlier) {
    for (GuardedLookup old : earlier) {
      if (old.guard == guard && old.match == match) {
        return old.answers;
      }
    }
    return new Answers();
  }
}
