package io.bloomgate.sql;

import org.jspecify.annotations.Nullable;

/** One name as the statement spells it. Only a catalog knows which object that is. */
public final class Identifier {
  /** The name without its quotes, in the letter case it was written in. */
  public final String text;

  public final boolean quoted;

  public Identifier(String text, boolean quoted) {
    this.text = text;
    this.quoted = quoted;
  }

  /** Whether some server, under some setting, may take the two for one name. */
  boolean resembles(Identifier other) {
    return text.equalsIgnoreCase(other.text)
        || (!Chars.isAscii(text) && !Chars.isAscii(other.text));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Identifier
        && text.equals(((Identifier) other).text)
        && quoted == ((Identifier) other).quoted;
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** A name or a string as SQL, between these marks. */
  public static String quote(String name, char quote) {
    String mark = String.valueOf(quote);
    return mark + name.replace(mark, mark + mark) + mark;
  }
}
