package io.bloomgate.key;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Text that is compared character by character: PostgreSQL, H2 and MySQL's {@code utf8mb4_bin}.
 *
 * <p>One key serves exact and case-blind lookups. Trailing spaces go, because CHAR pads with them.
 * Case is merged in ASCII, in the common Latin letters and in Cyrillic, and the few other
 * characters that some locale's case mapping takes to those become those letters. A case-blind
 * lookup is answered if each of its characters is such a letter, or is of a script without case.
 * The ranges are fixed, because every JDK must make the same keys.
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

  /** First and last characters of ranges that hold both cases of each of their letters. */
  private static final String CASED =
      "\u00C0\u017E\u01A0\u01A1\u01AF\u01B0\u0218\u021B\u0400\u045F\u0490\u0491\u1EA0\u1EF9";

  /**
   * Likewise for scripts without case: Hebrew to Myanmar, Hangul, Ethiopic, Khmer, kana and Han.
   */
  private static final String CASELESS =
      " ~\u0590\u109F\u1100\u139F\u1780\u17FF\u3000\u9FFF\uAC00\uD7A3";

  /** Lithuanian lowers the first three to several characters, and the last has no capital. */
  private static final String IRREGULAR = "\u00CC\u00CD\u0128\u0149";

  /** The Angstrom sign and old forms of Cyrillic letters, and what they become in another case. */
  private static final String VARIANTS = "\u212B\u1C80\u1C81\u1C82\u1C83\u1C84\u1C85\u1C86";

  private static final String PLAIN_FORMS = "\u00E5\u0432\u0434\u043E\u0441\u0442\u0442\u044A";

  private final Blind blind;
  private final boolean beyondAscii;

  public CaseEncoder(Blind blind, long maxCharacters, long maxBytes) {
    this(blind, maxCharacters, maxBytes, blind != Blind.UNPREDICTABLY);
  }

  private CaseEncoder(Blind blind, long maxCharacters, long maxBytes, boolean beyondAscii) {
    super(maxCharacters, maxBytes);
    this.blind = blind;
    this.beyondAscii = beyondAscii;
  }

  @Override
  public @Nullable TextEncoder narrower() {
    return beyondAscii ? new CaseEncoder(blind, maxCharacters, maxBytes, false) : null;
  }

  @Override
  public boolean answersAscii(boolean caseFolded) {
    return !caseFolded || blind != Blind.UNPREDICTABLY;
  }

  @Override
  public boolean answers(String text, boolean caseFolded) {
    if (!caseFolded && blind != Blind.ALWAYS) {
      return true;
    }
    return beyondAscii
        && text.chars()
            .allMatch(c -> isIn(CASELESS, c) || (isIn(CASED, c) && IRREGULAR.indexOf(c) < 0));
  }

  private static boolean isIn(String ranges, int c) {
    for (int i = 0; i < ranges.length(); i += 2) {
      if (c >= ranges.charAt(i) && c <= ranges.charAt(i + 1)) {
        return true;
      }
    }
    return false;
  }

  /** What a character counts as, or null if as itself. */
  private @Nullable String replacement(char c) {
    String letters = asAscii(c);
    if (letters != null || !beyondAscii || c < 0xC0) {
      return letters;
    }
    int variant = VARIANTS.indexOf(c);
    char plain =
        variant >= 0 ? PLAIN_FORMS.charAt(variant) : isIn(CASED, c) ? Character.toLowerCase(c) : c;
    return plain == c ? null : String.valueOf(plain);
  }

  @Override
  public String normalise(String text) {
    String folded = text;
    for (int i = 0; i < text.length(); i++) {
      if (replacement(text.charAt(i)) != null) {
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

  private String replaceFrom(int start, String text) {
    StringBuilder folded = new StringBuilder(text.length() + 2).append(text, 0, start);
    for (int i = start; i < text.length(); i++) {
      String letters = replacement(text.charAt(i));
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
