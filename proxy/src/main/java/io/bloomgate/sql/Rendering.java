package io.bloomgate.sql;

/** Writes tokens back as text without their literals. */
public final class Rendering {
  private static final int MASKED_LENGTH = 500;

  private Rendering() {}

  /** The statement fit for a recording: short, on one line, and without any literal or comment. */
  public static String masked(Lexed sql) {
    if (sql.doubt != null) {
      // What we took for words may be the inside of a literal.
      return "(" + sql.doubt + ")";
    }
    StringBuilder out = new StringBuilder();
    int depth = 0;
    int rowsDepth = -1;
    for (int i = 0; i < sql.size && out.length() < MASKED_LENGTH; i++) {
      if (i > 0 && sql.start(i) > sql.end(i - 1)) {
        out.append(' ');
      }
      if (sql.isValue(i)) {
        out.append('?');
        if (sql.is(i - 1, "(") && sql.is(i - 2, "IN")) {
          i = lastOfList(sql, i);
        }
        continue;
      }
      out.append(sql.text, sql.start(i), Math.min(sql.end(i), sql.start(i) + MASKED_LENGTH));
      if (sql.is(i, "(")) {
        if (rowsDepth < 0 && (sql.is(i - 1, "VALUES") || sql.is(i - 1, "VALUE"))) {
          rowsDepth = depth;
        }
        depth++;
      } else if (sql.is(i, ")") && --depth == rowsDepth) {
        rowsDepth = -1;
        i = lastOfRows(sql, i);
      }
    }
    out.setLength(Math.min(out.length(), MASKED_LENGTH));
    return out.toString().replace('\n', ' ').replace('\r', ' ');
  }

  private static int lastOfList(Lexed sql, int first) {
    int last = first;
    while (sql.is(last + 1, ",") && last + 2 < sql.size && sql.isValue(last + 2)) {
      last += 2;
    }
    return last;
  }

  private static int lastOfRows(Lexed sql, int endOfFirst) {
    int last = endOfFirst;
    while (sql.is(last + 1, ",") && sql.is(last + 2, "(")) {
      last += 2;
      for (int depth = 1; depth > 0 && last + 1 < sql.size; ) {
        last++;
        depth += sql.is(last, "(") ? 1 : sql.is(last, ")") ? -1 : 0;
      }
    }
    return last;
  }

  /**
   * Equal for texts that differ only in the case of unquoted words, white space, comments, a
   * trailing semicolon, or a literal in place of a {@code ?}.
   */
  public static String canonical(Lexed sql) {
    if (sql.doubt != null) {
      return sql.shape();
    }
    int size = sql.size;
    while (sql.is(size - 1, ";")) {
      size--;
    }
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < size; i++) {
      if (i > 0) {
        out.append(' ');
      }
      if (sql.isValue(i)) {
        out.append('?');
      } else if (sql.kind(i) == Lexed.Kind.WORD) {
        out.append(Chars.upper(sql.text, sql.start(i), sql.end(i)));
      } else {
        out.append(sql.text, sql.start(i), sql.end(i));
      }
    }
    return out.toString();
  }
}
