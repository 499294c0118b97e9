package io.bloomgate.catalog;

import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.RoutineBody;
import io.bloomgate.sql.Syntax;
import io.bloomgate.sql.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What happens when one object is used in one way: a table is read, a trigger fires, a function is
 * called. Effects form a graph, and a hazard anywhere in it taints all that leads there.
 */
public final class Effect {
  /** The object in the user's terms, such as "view active_users". */
  public final String label;

  /** The name by which the {@code harmless} setting can list it. */
  public final String vouch;

  public final Set<Name> reads = new HashSet<>();
  public final Set<Name> calls = new HashSet<>();

  /** The writes of its body, without their values. */
  public final List<Write> writes = new ArrayList<>(0);

  /** In lower case, the names of the objects whose DDL can change it. */
  public final Set<String> names = new HashSet<>(2);

  public boolean restartsGenerators;

  private final boolean vouched;
  private final List<Effect> consequences = new ArrayList<>(0);
  private final List<Effect> causes = new ArrayList<>(0);
  private @Nullable Hazard hazard;

  public Effect(String label, String vouch, boolean vouched) {
    this.label = label;
    this.vouch = vouch;
    this.vouched = vouched;
    names.add(vouch.toLowerCase(Locale.ROOT));
  }

  public @Nullable Hazard hazard() {
    return hazard;
  }

  /** Marks the object itself as one that may write anything; {@code why} follows its label. */
  public void mayWrite(String why) {
    taint(new Hazard(label + why, vouch, false));
  }

  public void leadsTo(Effect next) {
    next.causes.add(this);
    consequences.add(next);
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
    restartsGenerators |= plan.restartsGenerators;
  }

  /**
   * Notes what a body does. One that could not be read is a hazard.
   *
   * @param schema where its bare table names are, or null if that depends on the search path
   */
  public void runs(@Nullable RoutineBody body, @Nullable String schema) {
    if (body == null) {
      mayWrite(", whose body Bloomgate cannot read");
      return;
    }
    UnaryOperator<Name> qualified =
        name ->
            name.schema != null || schema == null
                ? name
                : new Name(new Identifier(schema, true), name.simple);
    body.plan.reads.forEach(table -> reads.add(qualified.apply(table)));
    body.plan.writes.forEach(
        write -> writes.add(write.withoutValues(qualified.apply(write.table))));
    calls.addAll(body.plan.calls);
    // The only DDL that a body may hold and that matters here is TRUNCATE.
    restartsGenerators |= body.plan.restartsGenerators || !body.plan.definitions.isEmpty();
  }

  /** Adds this and all that it leads to. What the user has vouched for leads nowhere. */
  void addWithConsequences(Set<Effect> reached) {
    Deque<Effect> next = new ArrayDeque<>(Collections.singleton(this));
    while (!next.isEmpty()) {
      Effect effect = next.remove();
      if (!effect.vouched && reached.add(effect)) {
        next.addAll(effect.consequences);
      }
    }
  }

  /** Takes on a hazard, unless it has one already or the {@code harmless} setting lists it. */
  public boolean taint(Hazard found) {
    if (vouched || hazard != null) {
      return false;
    }
    hazard = found;
    return true;
  }

  /** Spreads each hazard to all that leads to it. Cycles and long chains are fine. */
  public static void spread(List<Effect> effects) {
    for (Effect origin : effects.stream().filter(e -> e.hazard != null).toArray(Effect[]::new)) {
      Hazard root = Objects.requireNonNull(origin.hazard);
      Deque<Effect> reached = new ArrayDeque<>(origin.causes);
      while (!reached.isEmpty()) {
        Effect cause = reached.remove();
        boolean named = (root.reason + ",").contains(" " + cause.vouch + ",");
        String through = named ? "" : ", through " + cause.label;
        if (cause.taint(new Hazard(root.reason + through, root.vouch, false))) {
          reached.addAll(cause.causes);
        }
      }
    }
  }
}
