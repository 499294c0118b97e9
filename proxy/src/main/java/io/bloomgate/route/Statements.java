package io.bloomgate.route;

import io.bloomgate.dialect.Trait;
import io.bloomgate.runtime.RecentlyUsed;
import io.bloomgate.sql.Lexed;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Syntax;
import java.util.Set;

/** Reads statement texts in one lexical mode, each shape once. */
public final class Statements {
  private static final int CACHED_CHARS = 1 << 19;

  public final Syntax syntax;
  private final Set<Trait> traits;
  private final RecentlyUsed<ParsedStatement> prepared = new RecentlyUsed<>(CACHED_CHARS);
  private final RecentlyUsed<ParsedStatement.RoutedShape> shapes = new RecentlyUsed<>(CACHED_CHARS);

  public Statements(Syntax syntax, Set<Trait> traits) {
    this.traits = traits;
    this.syntax = syntax;
  }

  /** Reads a text that will probably be seen again. */
  public ParsedStatement prepare(String text) {
    ParsedStatement sql = prepared.get(text);
    if (sql == null) {
      sql = read(text);
      prepared.put(text, sql);
    }
    return sql;
  }

  public void clear() {
    prepared.clear();
    shapes.clear();
  }

  public ParsedStatement read(String text) {
    Lexed lexed = Lexer.read(text, syntax);
    String key = lexed.shape();
    ParsedStatement.RoutedShape shape = shapes.get(key);
    if (shape == null) {
      shape = new ParsedStatement.RoutedShape(new Shape(lexed));
      shapes.put(key, shape);
    }
    return new ParsedStatement(text, syntax, traits, shape, lexed.literals());
  }
}
