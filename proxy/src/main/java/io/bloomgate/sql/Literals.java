package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;
import org.jspecify.annotations.Nullable;

/** The values of literal tokens. Whatever a server might read otherwise is left unread. */
final class Literals {
  private static final String[] TIMES = {"now", "today", "tomorrow", "yesterday"};

  private Literals() {}

  /** Whether PostgreSQL may read the literal as a moving time, as it does 'now' and 'today'. */
  static boolean mayNameATime(@Nullable Object literal, Family family) {
    if (family != Family.POSTGRESQL || !(literal instanceof String)) {
      return family == Family.POSTGRESQL && literal instanceof Lexed.Unread;
    }
    String text = (String) literal;
    int start = 0;
    while (start < text.length() && !Chars.isWordStart(text.charAt(start))) {
      start++;
    }
    for (String time : TIMES) {
      if (text.regionMatches(true, start, time, 0, time.length())) {
        return true;
      }
    }
    return false;
  }

  static Object number(String text, int start, int end) {
    int first = text.charAt(start) == '-' ? start + 1 : start;
    // Leave 007 and -0 unread: a column label would show them differently from 7 and 0.
    boolean plain = end - first <= 19 && (text.charAt(first) != '0' || end - start == 1);
    long value = 0;
    for (int i = first; plain && i < end; i++) {
      value = value * 10 + (text.charAt(i) - '0');
      plain = Chars.isDigit(text.charAt(i)) && value >= 0;
    }
    if (!plain) {
      return unread(text, start, end);
    }
    return first == start ? value : -value;
  }

  static Object string(String text, int start, int end, Syntax syntax) {
    char first = Chars.upper(text.charAt(start));
    if (first == '$') {
      int tag = text.indexOf('$', start + 1) + 1 - start;
      return text.substring(start + tag, end - tag);
    }
    if (first == 'X' || first == 'B') {
      return unread(text, start, end);
    }
    int open = start;
    while (text.charAt(open) != '\'' && text.charAt(open) != '"') {
      open++;
    }
    char quote = text.charAt(open);
    int special = open + 1;
    while (text.charAt(special) != quote && text.charAt(special) != '\\') {
      special++;
    }
    if (special == end - 1 && open == start) {
      return text.substring(open + 1, special);
    }
    boolean escapes = first == 'E' || syntax.backslashEscapes;
    StringBuilder value = new StringBuilder(end - open);
    for (int i = open + 1; i < end - 1; i++) {
      char c = text.charAt(i);
      if (c == quote) {
        if (text.charAt(++i) == quote) {
          value.append(quote);
        } else {
          i = text.indexOf(quote, i); // The next of several adjacent pieces.
        }
      } else if (c == '\\' && (escapes || first == 'U')) {
        if (first == 'U' || !unescape(text.charAt(++i), syntax.family, value)) {
          return unread(text, start, end);
        }
      } else if (c >= 0x80 && first == 'N' && syntax.family == Family.MYSQL) {
        return unread(text, start, end); // Converted to another character set.
      } else {
        value.append(c);
      }
    }
    return value.toString();
  }

  private static boolean unescape(char c, Family family, StringBuilder value) {
    int known = "\\'\"nrtb".indexOf(c);
    if (known >= 0) {
      value.append("\\'\"\n\r\t\b".charAt(known));
      return true;
    }
    if (family == Family.MYSQL && (c == '%' || c == '_')) {
      value.append('\\').append(c);
      return true;
    }
    return false;
  }

  private static Lexed.Unread unread(String text, int start, int end) {
    return new Lexed.Unread(text.substring(start, end));
  }
}
