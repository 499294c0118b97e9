package io.bloomgate.catalog;

import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What happens when one object is used in one way: a table is read, a trigger fires, a function is
 * called. Effects form a graph, and a hazard anywhere in it taints all that leads there.
 */
public final class Effect {
  /** The object in the user's terms, such as "view active_users". */
  final String label;

  /** The name by which the {@code harmless} setting can list it. */
  final String vouch;

  public final Set<Name> reads = new HashSet<>();
  public final Set<Name> calls = new HashSet<>();

  private final boolean vouched;
  private final List<Effect> causes = new ArrayList<>(0);
  private @Nullable Hazard hazard;

  Effect(String label, String vouch, boolean vouched) {
    this.label = label;
    this.vouch = vouch;
    this.vouched = vouched;
  }

  @Nullable Hazard hazard() {
    return hazard;
  }

  /** Marks the object itself as one that may write anything; {@code why} follows its label. */
  public void mayWrite(String why) {
    taint(new Hazard(label + why, vouch, false));
  }

  public void leadsTo(Effect next) {
    next.causes.add(this);
  }

  /** Notes what a query reads and calls. Text that is anything but a plain read is a hazard. */
  public void runs(String query, Syntax syntax) {
    Plan plan = Recogniser.plan(Lexer.read(query, syntax));
    if (query.isEmpty()
        || plan.unknown != null
        || !plan.writes.isEmpty()
        || !plan.definitions.isEmpty()
        || !plan.controls.isEmpty()) {
      mayWrite(", whose definition Bloomgate cannot read");
    }
    reads.addAll(plan.reads);
    calls.addAll(plan.calls);
  }

  /** Takes on a hazard, unless it has one already or the {@code harmless} setting lists it. */
  boolean taint(Hazard found) {
    if (vouched || hazard != null) {
      return false;
    }
    hazard = found;
    return true;
  }

  /** Spreads each hazard to all that leads to it. Cycles and long chains are fine. */
  static void spread(List<Effect> effects) {
    for (Effect origin : effects.stream().filter(e -> e.hazard != null).toArray(Effect[]::new)) {
      Hazard root = Objects.requireNonNull(origin.hazard);
      Deque<Effect> reached = new ArrayDeque<>(origin.causes);
      while (!reached.isEmpty()) {
        Effect cause = reached.remove();
        String through = root.reason.endsWith(" " + cause.vouch) ? "" : ", through " + cause.label;
        if (cause.taint(new Hazard(root.reason + through, root.vouch, false))) {
          reached.addAll(cause.causes);
        }
      }
    }
  }
}
