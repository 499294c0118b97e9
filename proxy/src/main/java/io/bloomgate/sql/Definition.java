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
    /** Takes locks, but changes no row, column or trigger. */
    MAINTAIN
  }

  public final Kind kind;

  /** Null when maintenance names no table, and so may lock any. */
  public final @Nullable Name table;

  Definition(Kind kind, @Nullable Name table) {
    this.kind = kind;
    this.table = table;
  }
}
