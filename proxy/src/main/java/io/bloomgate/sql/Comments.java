package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;

/** Finds where comments end, which every server decides in its own way. */
final class Comments {
  private final String text;
  private final Family family;
  private final TokenBuffer tokens;

  /** Where the executable comment that is being read as code closes, or -1. */
  private int executableEnd = -1;

  Comments(String text, Family family, TokenBuffer tokens) {
    this.text = text;
    this.family = family;
    this.tokens = tokens;
  }

  /** The position after the comment, or the bracket of an executable one, that starts here. */
  int skip(int at) {
    char c = text.charAt(at);
    char next = peek(at + 1);
    if (at == executableEnd) {
      executableEnd = -1;
      return at + 2;
    }
    if (c == '/' && next == '*') {
      return block(at);
    }
    // For MySQL, 1--1 is 2.
    boolean line =
        (c == '-' && next == '-' && (family != Family.MYSQL || peek(at + 2) <= ' '))
            || (c == '/' && next == '/' && family == Family.H2)
            || (c == '#' && family == Family.MYSQL);
    return line ? line(at) : at;
  }

  void expectClosed() {
    if (executableEnd >= 0) {
      throw new NotUnderstood("an executable comment that ends inside a token");
    }
  }

  private int line(int at) {
    boolean mysql = family == Family.MYSQL;
    tokens.doubtParametersIf(
        mysql && peek(at) == '-' && peek(at + 2) != 0 && !Chars.isBlank(peek(at + 2)));
    int end = at;
    for (; end < text.length() && text.charAt(end) != '\n'; end++) {
      if (text.charAt(end) == '\r' && peek(end + 1) != '\n') {
        if (!mysql) {
          break;
        }
        tokens.doubtParametersIf(true); // Connector/J ends the comment here; the server does not.
      }
    }
    return end;
  }

  private int block(int at) {
    if (executableEnd >= 0) {
      throw new NotUnderstood("a comment in an executable comment");
    }
    boolean nests = family == Family.POSTGRESQL || family == Family.H2;
    int end = at;
    int depth = 0;
    do {
      if (end >= text.length()) {
        throw new NotUnderstood("an unclosed comment");
      } else if (text.startsWith("*/", end)) {
        depth--;
        end++;
      } else if (text.startsWith("/*", end) && (nests || depth == 0)) {
        tokens.doubtIf(peek(end + 2) == '/', "a comment that drivers end early");
        tokens.doubtIf(
            depth > 0 && family == Family.H2, "a nested comment, which H2 1.4 ends early");
        depth++;
        end++;
      }
      end++;
    } while (depth > 0);
    if (family != Family.MYSQL) {
      return end;
    }
    // MariaDB's driver takes the closing slash for the start of another comment.
    tokens.doubtParametersIf(peek(end) == '*' || peek(end) == '/');
    // MySQL reads quotes in a hint, which may then end later than it does for us.
    tokens.doubtIf(peek(at + 2) == '+' && hasOpenQuote(at, end), "an unclosed quote in a hint");
    return peek(at + 2) == '!' || text.startsWith("M!", at + 2) ? executable(at, end) : end;
  }

  private boolean hasOpenQuote(int start, int end) {
    char open = 0;
    for (int i = start; i < end; i++) {
      char c = text.charAt(i);
      if (open == 0 ? c == '\'' || c == '"' || c == '`' : c == open) {
        open = open == 0 ? c : 0;
      }
    }
    return open != 0;
  }

  /** Reads on inside a comment that every MySQL and MariaDB since 5.5 runs. */
  private int executable(int at, int end) {
    int code = Chars.digitsEnd(text, at + 3);
    boolean always =
        peek(at + 2) == '!'
            && (code == at + 3
                || (code == at + 8 && text.substring(at + 3, code).compareTo("50500") <= 0));
    if (!always || Chars.holdAny(text, at, end, "?;#") || text.substring(at, end).contains("--")) {
      tokens.doubtIf(true, "a comment that the server may run");
      return end;
    }
    tokens.cover(at, end);
    executableEnd = end - 2;
    return code;
  }

  private char peek(int index) {
    return Chars.at(text, index);
  }
}
