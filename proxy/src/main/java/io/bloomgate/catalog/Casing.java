package io.bloomgate.catalog;

import io.bloomgate.sql.Identifier;
import java.util.Locale;

/** How a server matches a name in SQL with a stored one. */
public enum Casing {
  EXACT,
  ANY_CASE,
  UNQUOTED_TO_UPPER,
  UNQUOTED_TO_LOWER,
  /** Lowers only the ASCII letters of an unquoted name, and cuts every name at 63 bytes. */
  ASCII_TO_LOWER_AND_CUT;

  private static final int LONGEST_NAME_BYTES = 63;

  public boolean same(Identifier written, String stored) {
    return key(written).equals(key(stored));
  }

  public String key(String stored) {
    return this == ANY_CASE ? stored.toUpperCase(Locale.ROOT) : stored;
  }

  public String key(Identifier written) {
    switch (this) {
      case UNQUOTED_TO_UPPER:
        return written.quoted ? written.text : written.text.toUpperCase(Locale.ROOT);
      case UNQUOTED_TO_LOWER:
        return written.quoted ? written.text : written.text.toLowerCase(Locale.ROOT);
      case ASCII_TO_LOWER_AND_CUT:
        return lowerAndCut(written);
      default:
        return key(written.text);
    }
  }

  private static String lowerAndCut(Identifier written) {
    StringBuilder name = new StringBuilder();
    int bytes = 0;
    for (int i = 0; i < written.text.length(); ) {
      int c = written.text.codePointAt(i);
      i += Character.charCount(c);
      bytes += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
      if (bytes > LONGEST_NAME_BYTES) {
        break;
      }
      name.appendCodePoint(!written.quoted && c < 0x80 ? Character.toLowerCase(c) : c);
    }
    return name.toString();
  }
}
