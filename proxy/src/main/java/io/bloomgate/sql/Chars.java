package io.bloomgate.sql;

/** Character classes on which all the servers agree. */
final class Chars {
  private Chars() {}

  static boolean isBlank(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isWordStart(char c) {
    return (char) ((c | 0x20) - 'a') < 26 || c == '_' || (c >= 0x80 && Character.isLetter(c));
  }

  static boolean isWordPart(char c) {
    return isWordStart(c) || isDigit(c) || c == '$' || (c >= 0x80 && isMarkOrDigit(c));
  }

  private static boolean isMarkOrDigit(char c) {
    int type = Character.getType(c);
    return type == Character.NON_SPACING_MARK
        || type == Character.COMBINING_SPACING_MARK
        || type == Character.DECIMAL_DIGIT_NUMBER;
  }

  /** The character at the index, or 0 outside the text. */
  static char at(String text, int index) {
    return index >= 0 && index < text.length() ? text.charAt(index) : 0;
  }

  static int wordEnd(String text, int start) {
    int end = start;
    while (end < text.length() && isWordPart(text.charAt(end))) {
      end++;
    }
    return end;
  }

  static int digitsEnd(String text, int start) {
    int end = start;
    while (isDigit(at(text, end))) {
      end++;
    }
    return end;
  }

  static boolean holdAny(String text, int start, int end, String wanted) {
    for (int i = start; i < end; i++) {
      if (wanted.indexOf(text.charAt(i)) >= 0) {
        return true;
      }
    }
    return false;
  }

  static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }

  /** ASCII only: by Unicode's rules a dotless i would make a keyword of a name. */
  static char upper(char c) {
    return c >= 'a' && c <= 'z' ? (char) (c - 0x20) : c;
  }

  static String upper(String text, int start, int end) {
    char[] chars = new char[end - start];
    for (int i = 0; i < chars.length; i++) {
      chars[i] = upper(text.charAt(start + i));
    }
    return new String(chars);
  }

  static String upper(String text) {
    return upper(text, 0, text.length());
  }

  static String lower(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] = chars[i] >= 'A' && chars[i] <= 'Z' ? (char) (chars[i] + 0x20) : chars[i];
    }
    return new String(chars);
  }

  /** Whether the range spells the upper-case word, in any letter case. */
  static boolean spell(String text, int start, int end, String word) {
    if (end - start != word.length()) {
      return false;
    }
    for (int i = start; i < end; i++) {
      if (upper(text.charAt(i)) != word.charAt(i - start)) {
        return false;
      }
    }
    return true;
  }
}
