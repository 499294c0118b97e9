package io.bloomgate.sql;

import java.util.Collections;
import java.util.List;

/** A SELECT whose result is fixed when certain keys are absent. */
public final class Lookup {
  /** Any one of these decides the result if no row of its table holds any of its keys. */
  public final List<Match> matches;

  /** Whether the fixed result may be one row (aggregates, EXISTS) rather than none. */
  public final boolean oneRow;

  /** Whether an unaliased select item holds a WHERE value, which its label may then show. */
  public final boolean valuesInLabel;

  /** One for each value of the statement, by index. */
  public final List<Use> uses;

  Lookup(List<Match> matches, boolean oneRow, boolean valuesInLabel, List<Use> uses) {
    this.matches = Collections.unmodifiableList(matches);
    this.oneRow = oneRow;
    this.valuesInLabel = valuesInLabel;
    this.uses = Collections.unmodifiableList(uses);
  }
}
