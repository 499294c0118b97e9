package io.bloomgate.route;

import io.bloomgate.sql.Formula;
import io.bloomgate.sql.Source;
import io.bloomgate.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values of one execution of a write, as the database will get them. */
public final class BoundValues {
  private final SqlText sql;
  private final Parameters parameters;
  private final Predicate<@Nullable Object> arrivesIntact;
  private final boolean plainFunctions;

  /** Whether some value is unknown only because of the connection's character set. */
  boolean garbled;

  /**
   * @param plainFunctions whether LOWER, UPPER, TRIM and CONCAT do in this session what they do
   *     everywhere
   */
  public BoundValues(
      SqlText sql,
      Parameters parameters,
      Predicate<@Nullable Object> arrivesIntact,
      boolean plainFunctions) {
    this.sql = sql;
    this.parameters = parameters;
    this.arrivesIntact = arrivesIntact;
    this.plainFunctions = plainFunctions;
  }

  /** {@link Parameters#UNKNOWN} if a setter, a cast or the connection may change it. */
  @Nullable Object of(Value source) {
    Object value = sql.value(source.index, parameters);
    if (value == Parameters.ANY) {
      return value;
    }
    if (!arrivesIntact.test(value)) {
      garbled = true;
      return Parameters.UNKNOWN;
    }
    return source.isArray || !source.survives(value) ? Parameters.UNKNOWN : value;
  }

  /** All that the source may store, but for the column's default and its old value. */
  List<@Nullable Object> of(Source source) {
    List<@Nullable Object> all = new ArrayList<>(2);
    source.values.forEach(value -> all.add(of(value)));
    for (Formula formula : source.formulas) {
      Object result = plainFunctions ? formula.evaluate(this::textOf) : Formula.UNCERTAIN;
      all.add(result == Formula.UNCERTAIN ? Parameters.UNKNOWN : result);
    }
    if (source.maybeNull) {
      all.add(null);
    }
    if (source.computed) {
      all.add(Parameters.UNKNOWN);
    }
    return all;
  }

  private @Nullable Object textOf(Value source) {
    Object value = of(source);
    return value == Parameters.ANY ? "1" : value;
  }
}
