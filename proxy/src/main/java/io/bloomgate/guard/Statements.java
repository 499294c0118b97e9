package io.bloomgate.guard;

import io.bloomgate.sql.Lexed;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Syntax;

/** Reads statement texts in one lexical mode, each shape once. */
final class Statements {
  private static final int CACHED_CHARS = 1 << 19;

  final Syntax syntax;
  private final RecentlyUsed<Sql> prepared = new RecentlyUsed<>(CACHED_CHARS);
  private final RecentlyUsed<Shape> shapes = new RecentlyUsed<>(CACHED_CHARS);

  Statements(Syntax syntax) {
    this.syntax = syntax;
  }

  /** Reads a text that will probably be seen again. */
  Sql prepare(String text) {
    Sql sql = prepared.get(text);
    if (sql == null) {
      sql = read(text);
      prepared.put(text, sql);
    }
    return sql;
  }

  void clear() {
    prepared.clear();
    shapes.clear();
  }

  Sql read(String text) {
    Lexed lexed = Lexer.read(text, syntax);
    String key = lexed.shape();
    Shape shape = shapes.get(key);
    if (shape == null) {
      shape = new Shape(lexed);
      shapes.put(key, shape);
    }
    return new Sql(text, syntax, shape, lexed.literals());
  }
}
