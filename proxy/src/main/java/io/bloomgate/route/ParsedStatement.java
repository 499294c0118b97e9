package io.bloomgate.route;

import io.bloomgate.dialect.Trait;
import io.bloomgate.sql.Syntax;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement's text and its cached {@link Route}, which all texts of one shape share. */
public final class ParsedStatement extends SqlText {
  /** A shape, and its route under the schema that was last asked for. */
  public static final class RoutedShape {
    public final Shape shape;
    public volatile @Nullable Route route;

    public RoutedShape(Shape shape) {
      this.shape = shape;
    }
  }

  private final RoutedShape routed;

  public ParsedStatement(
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
