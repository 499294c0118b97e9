package io.bloomgate.route;

import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Match;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The key condition of a lookup, with the answers that were learned for it. */
public final class GuardedLookup extends KeyCondition {
  public final Answers answers;

  public GuardedLookup(
      Guard guard,
      @Nullable Column column,
      @Nullable RowKey key,
      List<Match> matches,
      GuardedSchema schema,
      GuardedLookup[] earlier) {
    super(guard, column, key, matches, schema);
    answers = answersAmong(earlier);
  }

  /** Keeps the learned answers across an inspection that found no change in the catalog. */
  private Answers answersAmong(GuardedLookup[] earlier) {
    for (GuardedLookup old : earlier) {
      if (old.guard == guard && old.matches.equals(matches)) {
        return old.answers;
      }
    }
    return new Answers();
  }
}
