package io.bloomgate.sql;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A parameter or lifted literal, with the cast around it. */
public final class Value {
  /** Parameters count from 0; lifted literals follow them. */
  public final int index;

  /** Whether it stands for the elements of an array, as in {@code = ANY(?)}. */
  public final boolean isArray;

  private final @Nullable Predicate<Object> keptByCast;

  Value(int index, @Nullable Predicate<Object> keptByCast) {
    this(index, keptByCast, false);
  }

  private Value(int index, @Nullable Predicate<Object> keptByCast, boolean isArray) {
    this.isArray = isArray;
    this.index = index;
    this.keptByCast = keptByCast;
  }

  /** False when a cast around this value could change it or fail. */
  public boolean survives(@Nullable Object value) {
    return keptByCast == null || value == null || keptByCast.test(value);
  }

  /** This value under one more cast; null if it has one already. */
  @Nullable Value castTo(Predicate<Object> kept) {
    return keptByCast == null ? new Value(index, kept) : null;
  }

  Value elements() {
    return new Value(index, keptByCast, true);
  }
}
