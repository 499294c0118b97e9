package io.bloomgate.sql;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lexical mode in which a session reads SQL text. */
public final class Syntax {
  /** Whose grammar applies. {@code OTHER} is read only to measure, never to answer. */
  public enum Family {
    H2,
    POSTGRESQL,
    MYSQL,
    OTHER
  }

  public final Family family;

  /** Whether a backslash escapes the next character in an ordinary string. */
  public final boolean backslashEscapes;

  /** Whether double quotes enclose an identifier rather than a string. */
  public final boolean ansiQuotes;

  public Syntax(Family family, boolean backslashEscapes, boolean ansiQuotes) {
    this.family = family;
    this.backslashEscapes = backslashEscapes;
    this.ansiQuotes = ansiQuotes;
  }

  /** Whether a session of this family in another mode could read the text differently. */
  public boolean matters(String text) {
    return (family != Family.H2 && text.indexOf('\\') >= 0)
        || (family == Family.MYSQL && text.indexOf('"') >= 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Syntax)) {
      return false;
    }
    Syntax that = (Syntax) other;
    return family == that.family
        && backslashEscapes == that.backslashEscapes
        && ansiQuotes == that.ansiQuotes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(family, backslashEscapes, ansiQuotes);
  }
}
