package io.bloomgate.catalog;

import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.RoutineBody;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A trigger, and the columns of the new row that it is known to assign. */
public final class Trigger {
  public final Effect effect;
  public final Set<Identifier> assigned = new HashSet<>();
  private final boolean vouched;
  private final List<Effect> firesOn;
  private boolean assignsAny;

  Trigger(Effect effect, boolean vouched, List<Effect> firesOn) {
    this.effect = effect;
    this.vouched = vouched;
    this.firesOn = firesOn;
  }

  /** See {@link Effect#runs(RoutineBody, String)}. */
  public void runs(@Nullable RoutineBody body, @Nullable String schema) {
    effect.runs(body, schema);
    if (body != null && body.assigned != null) {
      assigned.addAll(body.assigned);
    } else {
      assignsAny = true;
    }
  }

  /**
   * Whether this use of its table may store another value in the column than the statement gives.
   */
  boolean assigns(Effect use, String column, Casing casing) {
    return !vouched
        && firesOn.contains(use)
        && (assignsAny || assigned.stream().anyMatch(target -> casing.same(target, column)));
  }
}
