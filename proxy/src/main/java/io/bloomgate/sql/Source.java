package io.bloomgate.sql;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** All that a write may put into one column. */
public final class Source {
  private enum Other {
    OLD_VALUE,
    PROPOSED,
    NULL,
    DEFAULT,
    COMPUTED
  }

  static final Source UNCHANGED = of(Other.OLD_VALUE);
  public static final Source PROPOSED = of(Other.PROPOSED);
  static final Source NULL = of(Other.NULL);
  public static final Source DEFAULT = of(Other.DEFAULT);
  public static final Source COMPUTED = of(Other.COMPUTED);

  public final List<Value> values;
  public final List<Formula> formulas;

  /** Whether the column may keep what it holds. */
  public final boolean keepsOld;

  /** Whether it may be what {@link Write#proposal} would have stored in this column. */
  public final boolean takesProposed;

  /** Whether it may be the keyword NULL. */
  public final boolean maybeNull;

  public final boolean usesDefault;

  /** Whether it may be something that cannot be read from the text or the parameters. */
  public final boolean computed;

  private final Set<Other> others;

  private Source(List<Value> values, List<Formula> formulas, Set<Other> others) {
    this.values = values;
    this.formulas = formulas;
    this.others = others;
    keepsOld = others.contains(Other.OLD_VALUE);
    takesProposed = others.contains(Other.PROPOSED);
    maybeNull = others.contains(Other.NULL);
    usesDefault = others.contains(Other.DEFAULT);
    computed = others.contains(Other.COMPUTED);
  }

  private static Source of(Other other) {
    return new Source(emptyList(), emptyList(), EnumSet.of(other));
  }

  static Source of(Value value) {
    return new Source(singletonList(value), emptyList(), Collections.emptySet());
  }

  static Source of(Formula formula) {
    return new Source(emptyList(), singletonList(formula), Collections.emptySet());
  }

  public static Source anyOf(List<Source> choices) {
    List<Value> values = new ArrayList<>();
    List<Formula> formulas = new ArrayList<>();
    Set<Other> others = EnumSet.noneOf(Other.class);
    for (Source choice : choices) {
      values.addAll(choice.values);
      formulas.addAll(choice.formulas);
      others.addAll(choice.others);
    }
    return new Source(values, formulas, others);
  }

  /** Whether it takes nothing from the statement's parameters and literals. */
  public boolean hasNoValues() {
    return values.isEmpty() && formulas.isEmpty();
  }

  /** Whether the column certainly keeps what it holds. */
  public boolean isUnchanged() {
    return hasNoValues() && keepsOld && others.size() == 1;
  }
}
