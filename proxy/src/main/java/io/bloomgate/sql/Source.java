package io.bloomgate.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** All that a write may put into one column. */
public final class Source {
  static final Source UNCHANGED = new Source(Collections.emptyList(), false, false, false);
  static final Source NULL = new Source(Collections.emptyList(), true, false, false);
  static final Source DEFAULT = new Source(Collections.emptyList(), false, true, false);
  static final Source COMPUTED = new Source(Collections.emptyList(), false, false, true);

  public final List<Value> values;

  /** Whether it may be the keyword NULL. */
  public final boolean maybeNull;

  public final boolean usesDefault;

  /** Whether it may be something that cannot be read from the text or the parameters. */
  public final boolean computed;

  private Source(List<Value> values, boolean maybeNull, boolean usesDefault, boolean computed) {
    this.values = values;
    this.maybeNull = maybeNull;
    this.usesDefault = usesDefault;
    this.computed = computed;
  }

  static Source of(Value value) {
    return new Source(Collections.singletonList(value), false, false, false);
  }

  static Source anyOf(List<Source> choices) {
    List<Value> values = new ArrayList<>();
    boolean maybeNull = false;
    boolean usesDefault = false;
    boolean computed = false;
    for (Source choice : choices) {
      values.addAll(choice.values);
      maybeNull |= choice.maybeNull;
      usesDefault |= choice.usesDefault;
      computed |= choice.computed;
    }
    return new Source(Collections.unmodifiableList(values), maybeNull, usesDefault, computed);
  }
}
