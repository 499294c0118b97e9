package io.bloomgate.catalog;

import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Syntax;
import io.bloomgate.sql.TriggerBody;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A trigger, and the columns of the new row that it is known to assign. */
public final class Trigger {
  public final Effect effect;
  public final Set<Identifier> assigned = new HashSet<>();
  private final boolean vouched;

  Trigger(Effect effect, boolean vouched) {
    this.effect = effect;
    this.vouched = vouched;
  }

  /** Reads its source. A body that does more than assign to the new row is a hazard. */
  public void runs(String source, @Nullable Syntax syntax) {
    TriggerBody body = source.isEmpty() || syntax == null ? null : TriggerBody.read(source, syntax);
    if (body == null) {
      effect.mayWrite("");
    } else {
      assigned.addAll(body.assigned);
      effect.reads.addAll(body.reads);
      effect.calls.addAll(body.calls);
    }
  }

  boolean assigns(String column, Casing casing) {
    return !vouched && assigned.stream().anyMatch(target -> casing.same(target, column));
  }

  /** A trigger that rewrites the column stores a key other than the one we saw bound. */
  void checkLeavesAlone(String column, Casing casing) throws Refusal {
    if (assigns(column, casing)) {
      throw new Refusal(
          effect.label
              + " assigns "
              + column
              + ", so the stored key is not the one in the statement; compute the value in the"
              + " application and drop that assignment");
    }
    Hazard hazard = effect.hazard();
    if (hazard != null) {
      throw Refusal.unlessHarmless(hazard.reason + " may change " + column, effect.vouch);
    }
  }
}
