package io.bloomgate.sql;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A condition that only rows whose column equals one of the keys can meet. */
public final class Match {
  public final Name table;
  public final Identifier column;
  public final Comparison comparison;
  public final List<Value> keys;

  /** One table and no other condition: an empty result proves that the keys are absent. */
  public final boolean sole;

  /** If the query has one table and no condition but such equalities: how many. Otherwise 0. */
  public final int equalities;

  private final Object entry;
  private final @Nullable Term pairing;

  /**
   * @param entry stands for the table's place in FROM
   */
  Match(Name table, Object entry, Equality equality, boolean alone) {
    this.table = table;
    this.entry = entry;
    column = equality.column.columnName();
    comparison = equality.comparison;
    keys = Collections.unmodifiableList(equality.keys);
    pairing = equality.pairing;
    equalities = alone ? equality.among : 0;
    sole = equalities == 1;
  }

  private Match(Match other) {
    table = other.table;
    entry = other.entry;
    column = other.column;
    comparison = other.comparison;
    keys = other.keys;
    pairing = other.pairing;
    equalities = 0;
    sole = false;
  }

  Match amongOthers() {
    return equalities == 0 ? this : new Match(this);
  }

  /**
   * Whether one and the same row must meet both, which is not so for the two sides of a self-join.
   */
  public boolean isOfSameRow(Match other) {
    return entry.equals(other.entry);
  }

  /**
   * Whether the n-th key of each goes only with the n-th of the other, as in a list of row values.
   */
  public boolean isPairedWith(Match other) {
    return pairing != null && pairing.equals(other.pairing);
  }
}
