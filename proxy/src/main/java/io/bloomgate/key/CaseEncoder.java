package io.bloomgate.key;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Text that is compared character by character: PostgreSQL, H2 and MySQL's {@code utf8mb4_bin}.
 *
 * <p>One key serves exact and case-blind lookups. Trailing spaces go, because CHAR pads with them.
 * ASCII case is merged, and the few other characters that some locale's case mapping takes to ASCII
 * become those letters. All else stays, so keys in other scripts do not collide; the price is that
 * a case-blind lookup is answered only for ASCII.
 */
public final class CaseEncoder extends TextEncoder {
  /** Which comparisons of a column ignore case. */
  public enum Blind {
    /** Those with {@code lower} or {@code upper}. */
    UNDER_FUNCTIONS,
    /** Any may: citext, VARCHAR_IGNORECASE. */
    ALWAYS,
    /** Those with a function, by case mappings that this encoder does not know. */
    UNPREDICTABLY
  }

  private final Blind blind;

  public CaseEncoder(Blind blind, long maxCharacters, long maxBytes) {
    super(maxCharacters, maxBytes);
    this.blind = blind;
  }

  @Override
  public boolean answersAscii(boolean caseFolded) {
    return !caseFolded || blind != Blind.UNPREDICTABLY;
  }

  @Override
  public boolean answersAnyText(boolean caseFolded) {
    return !caseFolded && blind != Blind.ALWAYS;
  }

  @Override
  public String normalise(String text) {
    String folded = text;
    for (int i = 0; i < text.length(); i++) {
      if (asAscii(text.charAt(i)) != null) {
        folded = replaceFrom(i, text);
        break;
      }
    }
    int end = folded.length();
    while (end > 0 && folded.charAt(end - 1) == ' ') {
      end--;
    }
    return folded.substring(0, end);
  }

  private static String replaceFrom(int start, String text) {
    StringBuilder folded = new StringBuilder(text.length() + 2).append(text, 0, start);
    for (int i = start; i < text.length(); i++) {
      String letters = asAscii(text.charAt(i));
      if (letters == null) {
        folded.append(text.charAt(i));
      } else {
        folded.append(letters);
      }
    }
    return folded.toString();
  }

  private static @Nullable String asAscii(char c) {
    switch (c) {
      case 0x0130: // İ
      case 0x0131: // ı
        return "i";
      case 0x0307: // The combining dot, which Turkish and Lithuanian add to or take from an i.
        return "";
      case 0x017F: // ſ
        return "s";
      case 0x212A: // The Kelvin sign.
        return "k";
      case 0x00DF: // ß
      case 0x1E9E: // ẞ
        return "ss";
      default: // The ligatures ﬀ to ﬆ.
        return c >= 0xFB00 && c <= 0xFB06 ? String.valueOf(c).toUpperCase(Locale.ROOT) : null;
    }
  }
}
