package io.bloomgate.key;

import io.bloomgate.filter.KeyHash;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What the text encoders share: which values are understood, and what a length limit stores. */
public abstract class TextEncoder implements KeyEncoder {
  protected final long maxCharacters;
  protected final long maxBytes;

  /** A limit of 0 is none. */
  public TextEncoder(long maxCharacters, long maxBytes) {
    this.maxCharacters = maxCharacters == 0 ? Long.MAX_VALUE : maxCharacters;
    this.maxBytes = maxBytes == 0 ? Long.MAX_VALUE : maxBytes;
  }

  /**
   * Rewrites text so that equal values differ at most in ASCII case. Plain ASCII must stay
   * unchanged.
   */
  public abstract String normalise(String text);

  /** Whether every row that a text of printable ASCII finds has that text's own key. */
  public abstract boolean answersAscii(boolean caseFolded);

  /** Whether that holds for this text, which is well-formed and not all printable ASCII. */
  public abstract boolean answers(String text, boolean caseFolded);

  /**
   * The encoder of layout version 1 in Redis, which predicts fewer texts; null if it is the same.
   */
  public abstract @Nullable TextEncoder narrower();

  @Override
  public final long ofLookup(@Nullable Object value, boolean caseFolded) {
    // A number is compared as a number: on MySQL, 0 finds 'abc'.
    if (!(value instanceof String) || !answersAscii(caseFolded)) {
      return 0;
    }
    String text = (String) value;
    long plain = KeyHash.caselessIfPlain(text);
    if (plain != 0) {
      return plain;
    }
    // PostgreSQL fails on a NUL.
    boolean predictable =
        isPrintableAscii(text)
            || (isWellFormed(text) && text.indexOf('\0') < 0 && answers(text, caseFolded));
    return predictable ? foldedKey(text) : 0;
  }

  @Override
  public final boolean ofWrite(@Nullable Object value, LongConsumer keys) {
    if (!(value instanceof String)) {
      return value == null;
    }
    String text = (String) value;
    if (!isWellFormed(text) || exceedsBytes(text)) {
      return false;
    }
    emit(text, keys);
    if (text.length() > maxCharacters && text.codePointCount(0, text.length()) > maxCharacters) {
      // The server may store just the part that fits, without an error.
      emit(text.substring(0, text.offsetByCodePoints(0, (int) maxCharacters)), keys);
    }
    return true;
  }

  @Override
  public final long ofStored(ResultSet row, int column) throws SQLException {
    String text = row.getString(column);
    return text == null ? 0 : key(text);
  }

  @Override
  public final long ofStoredBytes(ResultSet row, int column) throws SQLException {
    byte[] text = row.getBytes(column);
    long plain = text == null ? 0 : KeyHash.caselessIfPlain(text);
    return plain != 0 ? plain : ofStored(row, column);
  }

  @Override
  public final long ofLogged(Object value) {
    return key((String) value);
  }

  private void emit(String text, LongConsumer keys) {
    long key = key(text);
    if (key != 0) {
      keys.accept(key);
    }
  }

  private long key(String text) {
    long plain = KeyHash.caselessIfPlain(text);
    return plain != 0 ? plain : foldedKey(text);
  }

  /** The empty string has no key: MySQL may store it for a NULL, and Oracle mode the reverse. */
  private long foldedKey(String text) {
    String folded = normalise(text);
    return folded.isEmpty() ? 0 : KeyHash.caseless(folded);
  }

  private boolean exceedsBytes(String text) {
    return 3L * text.length() > maxBytes && text.getBytes(StandardCharsets.UTF_8).length > maxBytes;
  }

  /** Drivers send an unpaired surrogate as some other character. */
  public static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          return false;
        }
        i++;
      }
    }
    return true;
  }

  public static boolean isPrintableAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        return false;
      }
    }
    return true;
  }

  @Override
  public final boolean isZero(Object value) {
    return value.equals("");
  }
}
