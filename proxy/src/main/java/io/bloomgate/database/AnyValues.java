package io.bloomgate.database;

import io.bloomgate.route.BoundValues;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.Route;
import io.bloomgate.route.SqlText;

/** Stands in for the markers of a write that is judged without being run. */
public final class AnyValues implements Parameters {
  private AnyValues() {}

  /** What the write would leave to be done, if each marker had the column's own type. */
  public static KeyWrite.Outcome outcomeOf(KeyWrite write, SqlText sql, Route route) {
    return write.emit(
        new BoundValues(sql, new AnyValues(), value -> true, route.callsOnlyBuiltIns), key -> {});
  }

  @Override
  public Object value(int index) {
    return ANY;
  }

  @Override
  public int type(int index) {
    return 0;
  }
}
