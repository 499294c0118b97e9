package io.bloomgate.sql;

import org.jspecify.annotations.Nullable;

/** A piece of DDL that is understood. All other DDL makes its plan unknown. */
public final class Definition {
  /** What it does. */
  public enum Kind {
    /** An ordinary table that shares its rows with no other. */
    CREATE_TABLE,
    CREATE_TEMPORARY_TABLE,
    DROP_TABLE,
    /** May change the table's rows and columns in any way. Without a table: changes no rows. */
    ALTER,
    /**
     * Changes what reading, writing or calling the named object leads to, as a new trigger does.
     */
    REWIRE,
    /** Takes locks, but changes no row, column or trigger. */
    MAINTAIN
  }

  public final Kind kind;

  /**
   * Null when the statement names no table, and so may lock any. For REWIRE it may name a routine.
   */
  public final @Nullable Name table;

  Definition(Kind kind, @Nullable Name table) {
    this.kind = kind;
    this.table = table;
  }
}
