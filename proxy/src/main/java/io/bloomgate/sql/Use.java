package io.bloomgate.sql;

import org.jspecify.annotations.Nullable;

/**
 * The part that one value plays in a lookup, which decides whether a learned reply holds for other
 * values.
 */
public final class Use {
  /** How the value bears on the result. */
  public enum Role {
    /** Compared with a plain column in WHERE or ON, at most under a cast, lower or upper. */
    COMPARED,
    /** A row limit: all positive values give the same fixed result. */
    LIMIT,
    /** Anything else: an answer holds only for the very value that it was learned with. */
    FIXED
  }

  public final Role role;
  public final Value value;

  /** The column that a {@code COMPARED} value is compared with. */
  public final @Nullable Identifier column;

  /** That column's table, or null when the text does not tell. */
  public final @Nullable Name table;

  Use(Role role, Value value, @Nullable Identifier column, @Nullable Name table) {
    this.role = role;
    this.value = value;
    this.column = column;
    this.table = table;
  }
}
