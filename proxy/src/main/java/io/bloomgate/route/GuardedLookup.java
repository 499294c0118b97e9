package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Match;
import org.jspecify.annotations.Nullable;

/** The key condition of a lookup, with the answers that were learned for it. */
public final class GuardedLookup extends KeyCondition {
  public final Answers answers;

  GuardedLookup(
      Guard guard,
      @Nullable Column column,
      Match match,
      GuardedSchema schema,
      GuardedLookup[] earlier) {
    super(guard, column, match, schema);
    answers = answersAmong(earlier);
  }

  /** Keeps the learned answers across an inspection that found no change in the catalog. */
  private Answers answersAmong(GuardedLookup[] earlier) {
    for (GuardedLookup old : earlier) {
      if (old.guard == guard && old.match == match) {
        return old.answers;
      }
    }
    return new Answers();
  }
}
