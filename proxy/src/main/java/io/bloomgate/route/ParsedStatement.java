package io.bloomgate.route;

import io.bloomgate.dialect.Trait;
import io.bloomgate.sql.Syntax;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement's text and its cached {@link Route}, which all texts of one shape share. */
public final class ParsedStatement extends SqlText {
  /** A shape, and its route under the schema that was last asked for. */
  static final class RoutedShape {
    final Shape shape;
    volatile @Nullable Route route;

    RoutedShape(Shape shape) {
      this.shape = shape;
    }
  }

  private final RoutedShape routed;

  ParsedStatement(
      String text,
      Syntax syntax,
      Set<Trait> traits,
      RoutedShape routed,
      @Nullable Object[] literals) {
    super(text, syntax, traits, routed.shape, literals);
    this.routed = routed;
  }

  public Route routeIn(GuardedSchema schema) {
    Route known = routed.route;
    if (known == null || known.schema != schema) {
      known = new Route(shape, schema, null, known);
      routed.route = known;
    }
    return known;
  }
}
