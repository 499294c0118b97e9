package io.bloomgate.sql;

import java.util.Collections;
import java.util.List;

/** A condition that only rows whose column equals one of the keys can meet. */
public final class Match {
  public final Name table;
  public final Identifier column;

  /** Whether either side is under {@code lower} or {@code upper}. */
  public final boolean caseFolded;

  public final List<Value> keys;

  /** One table and no other condition: an empty result proves that the keys are absent. */
  public final boolean sole;

  Match(Name table, Identifier column, boolean caseFolded, List<Value> keys, boolean sole) {
    this.table = table;
    this.column = column;
    this.caseFolded = caseFolded;
    this.keys = Collections.unmodifiableList(keys);
    this.sole = sole;
  }

  Match amongOthers() {
    return sole ? new Match(table, column, caseFolded, keys, false) : this;
  }
}
