package io.bloomgate.sql;

import static io.bloomgate.sql.Chars.isBlank;
import static io.bloomgate.sql.Chars.isDigit;
import static io.bloomgate.sql.Chars.isWordPart;
import static io.bloomgate.sql.Chars.isWordStart;

import io.bloomgate.sql.Lexed.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.regex.Pattern;

/**
 * Cuts SQL text into tokens as its server would.
 *
 * <p>Every text has two other readers: the driver, which looks for {@code ?} and {@code ;}, and the
 * server. Where they could disagree with us or with each other, a key could be taken from the wrong
 * parameter or a write could hide in a comment. Such a text is marked as doubtful, and its plan is
 * unknown.
 */
public final class Lexer {
  private static final Pattern AFTER_STRING =
      Pattern.compile("(?i)(and|as|else|end|from|group|limit|or|order|then|when|where)\\b");

  static final int MAX_LENGTH = 16 << 20;

  private static final String[] SYMBOLS = {
    "<=>", "->>", "<=", ">=", "<>", "!=", "||", "&&", "<<", ">>", "::", ":=", "->", "=>"
  };
  private static final String[] BEFORE_SIGN = {
    "=", ",", "(", "<", ">", "<=", ">=", "<>", "!=", "THEN", "ELSE", "SELECT"
  };
  private static final String UNSURE_ESCAPE = "a backslash that may or may not escape";
  private static final int LONGEST_OPERATOR = 16;

  private final String text;
  private final Syntax syntax;
  private final Family family;
  private final TokenBuffer tokens;
  private final Comments comments;
  private int at;

  private Lexer(String text, Syntax syntax) {
    this.text = text;
    this.syntax = syntax;
    this.family = syntax.family;
    this.tokens = new TokenBuffer(text, syntax);
    this.comments = new Comments(text, family, tokens);
  }

  /** Never throws: text that cannot be read gets a shape whose plan is unknown. */
  public static Lexed read(String text, Syntax syntax) {
    if (text.length() > MAX_LENGTH) {
      return TokenBuffer.unreadable(syntax, "more than 16 MiB of text");
    }
    if (text.indexOf(TokenBuffer.MARKER) >= 0) {
      return TokenBuffer.unreadable(syntax, "text with a NUL character");
    }
    try {
      return new Lexer(text, syntax).readAll();
    } catch (NotUnderstood e) {
      return TokenBuffer.unreadable(syntax, e.what);
    }
  }

  private Lexed readAll() {
    while (at < text.length()) {
      char c = text.charAt(at);
      if (isBlank(c)) {
        at++;
      } else if (isWordStart(c)) {
        word();
      } else {
        int afterComment = comments.skip(at);
        if (afterComment > at) {
          at = afterComment;
        } else {
          token(c);
        }
      }
    }
    comments.expectClosed();
    return tokens.finish();
  }

  private void token(char c) {
    char next = peek(at + 1);
    if (c == '\'' || (c == '"' && family == Family.MYSQL && !syntax.ansiQuotes)) {
      string(at, syntax.backslashEscapes);
    } else if (c == '"' || (c == '`' && family != Family.POSTGRESQL)) {
      add(Kind.QUOTED_NAME, quotedName(at, c));
    } else if (c == '[' && family == Family.OTHER) {
      add(Kind.QUOTED_NAME, quotedName(at, ']'));
    } else if (isDigit(c) || (c == '.' && isDigit(next) && !isWordPart(peek(at - 1)))) {
      number(at);
    } else if (c == '-' && isDigit(next) && signMayFollow()) {
      number(at + 1);
    } else if (c == '?' && !(next == '?' && family == Family.POSTGRESQL)) {
      tokens.doubtIf(isDigit(next), "a numbered parameter");
      add(Kind.PARAMETER, at + 1);
    } else if (c == '$') {
      dollar();
    } else if (c == '@' && family != Family.POSTGRESQL) {
      variable();
    } else {
      add(Kind.SYMBOL, symbolEnd(c));
    }
  }

  private void word() {
    int end = Chars.wordEnd(text, at);
    char next = peek(end);
    if (next == '\'' && isStringPrefix(end)) {
      string(end, syntax.backslashEscapes || spells(end, "E"));
    } else if (next == '&' && family != Family.MYSQL && spells(end, "U") && peek(end + 1) == '\'') {
      string(end + 1, false);
    } else {
      tokens.doubtIf(
          next == '&' && spells(end, "U") && peek(end + 1) == '"', "a name in Unicode escapes");
      tokens.doubtIf(next == '\'' && (spells(end, "Q") || spells(end, "NQ")), "a q-quoted string");
      add(Kind.WORD, end);
    }
  }

  private boolean isStringPrefix(int end) {
    return spells(end, "N")
        || spells(end, "X")
        || spells(end, "B")
        || (family == Family.POSTGRESQL && spells(end, "E"))
        || (family == Family.MYSQL && spells(end, "_UTF8MB4"));
  }

  /** Pieces with only blanks between them are one literal; PostgreSQL wants a line break there. */
  private void string(int open, boolean escapes) {
    char quote = text.charAt(open);
    int end = closing(open, quote, escapes);
    boolean continued = tokens.lastIsString();
    while (true) {
      int next = end;
      boolean joins = family == Family.MYSQL || family == Family.H2;
      for (; isBlank(peek(next)); next++) {
        joins |= peek(next) == '\n' || peek(next) == '\r';
      }
      if (!joins || peek(next) != quote) {
        break;
      }
      end = closing(next, quote, escapes);
      continued = true;
    }
    // PostgreSQL carries E's escapes into the next piece, and its driver does not.
    char prefix = Chars.upper(text.charAt(at));
    boolean odd = (continued && family == Family.POSTGRESQL) || prefix == 'X' || prefix == 'B';
    tokens.doubtIf(odd && Chars.holdAny(text, open, end, "\\"), UNSURE_ESCAPE);
    tokens.doubtIf(family == Family.OTHER && peek(end - 2) == '\\', UNSURE_ESCAPE);
    // As in 'Pat O'Malley (sales) D'Arcy', whose middle would be logged as a routine's name.
    tokens.doubtIf(
        Character.isLetter(peek(end))
            && !AFTER_STRING.matcher(text).region(end, text.length()).lookingAt(),
        "a string that runs into a word");
    add(Kind.STRING, end);
  }

  private int quotedName(int open, char quote) {
    int end = closing(open, quote, false);
    tokens.doubtParametersIf(family == Family.MYSQL && Chars.holdAny(text, open, end, "\\"));
    return end;
  }

  private int closing(int open, char quote, boolean escapes) {
    for (int i = open + 1; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == quote && peek(i + 1) != quote) {
        return i + 1;
      }
      if (c == quote || (c == '\\' && escapes)) {
        i++;
      }
    }
    throw new NotUnderstood("an unclosed quote");
  }

  private void dollar() {
    int tagEnd = at + 1;
    while (family == Family.POSTGRESQL && peek(tagEnd) != '$' && isWordPart(peek(tagEnd))) {
      tagEnd++;
    }
    if (family == Family.MYSQL || peek(tagEnd) != '$' || isDigit(peek(at + 1))) {
      tokens.doubtIf(true, "a numbered parameter or a name that starts with $");
      add(Kind.SYMBOL, tagEnd);
      return;
    }
    int length = tagEnd + 1 - at;
    int close = text.indexOf('$', tagEnd + 1);
    while (close >= 0 && !text.regionMatches(close, text, at, length)) {
      close = text.indexOf('$', close + 1);
    }
    if (close < 0) {
      throw new NotUnderstood("an unclosed quote");
    }
    add(Kind.STRING, close + length);
  }

  private void number(int first) {
    int whole = Chars.digitsEnd(text, first);
    int end = peek(whole) == '.' ? Chars.digitsEnd(text, whole + 1) : whole;
    int exponent = peek(end + 1) == '+' || peek(end + 1) == '-' ? end + 2 : end + 1;
    if (Chars.upper(peek(end)) == 'E' && isDigit(peek(exponent))) {
      end = Chars.digitsEnd(text, exponent);
    }
    int wordEnd = Chars.wordEnd(text, end);
    if (wordEnd == end || (end == first + 1 && isHexadecimal(first, wordEnd))) {
      add(Kind.NUMBER, wordEnd);
    } else if (family == Family.MYSQL && end == whole && first == at && peek(at) != '0') {
      add(Kind.WORD, wordEnd); // Such as 2fa_secret.
    } else {
      tokens.doubtIf(true, "a number that runs into a word");
      add(Kind.NUMBER, wordEnd);
    }
  }

  private boolean isHexadecimal(int start, int end) {
    int i = start + 2;
    while (i < end && "0123456789abcdefABCDEF".indexOf(text.charAt(i)) >= 0) {
      i++;
    }
    return text.startsWith("0x", start) && i == end && end > start + 2;
  }

  private boolean signMayFollow() {
    for (String before : BEFORE_SIGN) {
      if (tokens.was(1, before)) {
        return !tokens.was(2, "."); // In t.else -1 the word is a column.
      }
    }
    return false;
  }

  private void variable() {
    int end = peek(at + 1) == '@' ? at + 2 : at + 1;
    while (isWordPart(peek(end)) || peek(end) == '.') {
      end++;
    }
    add(Kind.VARIABLE, end);
  }

  private int symbolEnd(char c) {
    if (c == '(' || c == ')' || c == ',' || c == '.' || c == ';') {
      return at + 1;
    }
    if (family == Family.POSTGRESQL && c != ':' && operatorEnd() > at) {
      return operatorEnd();
    }
    tokens.doubtIf(
        "+-*/<>=~!%^&|:[]{}".indexOf(c) < 0, "a character that servers read differently");
    if (c == '[' && family == Family.H2 && !tokens.was(1, "ARRAY")) {
      tokens.doubtIf(peek(Chars.wordEnd(text, at + 1)) != ']', "brackets that may quote a name");
    }
    // The MySQL drivers take these for the start of a comment.
    tokens.doubtParametersIf((c == '-' || c == '/') && peek(at + 1) == c);
    if ("<>=|&:-".indexOf(peek(at + 1)) >= 0) {
      for (String symbol : SYMBOLS) {
        if (text.startsWith(symbol, at)) {
          return at + symbol.length();
        }
      }
    }
    return at + 1;
  }

  /** PostgreSQL reads any run of operator characters as one; the driver turns ?? into ?. */
  private int operatorEnd() {
    int end = at;
    boolean mayEndInSign = false;
    while (end - at <= LONGEST_OPERATOR
        && !text.startsWith("--", end)
        && !text.startsWith("/*", end)) {
      char c = peek(end);
      if ("~!@#%^&|".indexOf(c) >= 0 || text.startsWith("??", end)) {
        mayEndInSign = true;
      } else if ("+-*/<>=".indexOf(c) < 0) {
        break;
      }
      end += c == '?' ? 2 : 1;
    }
    tokens.doubtIf(end - at > LONGEST_OPERATOR, "an overlong operator");
    while (!mayEndInSign && end > at + 1 && (peek(end - 1) == '+' || peek(end - 1) == '-')) {
      end--;
    }
    return end;
  }

  private void add(Kind kind, int end) {
    tokens.add(kind, at, end);
    at = end;
  }

  private char peek(int index) {
    return Chars.at(text, index);
  }

  private boolean spells(int end, String word) {
    return Chars.spell(text, at, end, word);
  }
}
