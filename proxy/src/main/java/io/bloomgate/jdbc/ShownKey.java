package io.bloomgate.jdbc;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a column label shows the key of its lookup, as MySQL's does for an expression without an
 * alias. Replaying such a label as it is would show one user's key to another.
 */
final class ShownKey {
  /** Well short of where any server cuts a label, or replaces it. */
  private static final int MAX_LABEL = 200;

  private final Pattern place;
  private final int room;

  private ShownKey(Pattern place, int room) {
    this.place = place;
    this.room = room;
  }

  /**
   * Returns null if the labels do not show the key.
   *
   * @throws IllegalArgumentException if it is not certain where they do
   */
  static @Nullable ShownKey find(ColumnFacts[] columns, Object key) {
    if (!isPlain(key)) {
      throw new IllegalArgumentException("the key may be shown escaped");
    }
    String text = key.toString();
    Pattern place =
        Pattern.compile(
            key instanceof Number
                ? "(= ?)" + Pattern.quote(text) + "(?![\\w.])"
                : "(= ?(?:CAST\\()?')" + Pattern.quote(text) + "(?=')");
    int longest = -1;
    for (ColumnFacts column : columns) {
      for (String label : new String[] {column.label, column.name}) {
        if (label.length() >= MAX_LABEL || label.startsWith("_UNNAMED_")) {
          throw new IllegalArgumentException("the label may have been cut");
        }
        Matcher matcher = place.matcher(label);
        boolean marker = label.indexOf('?') >= 0;
        if (matcher.find()) {
          longest = Math.max(longest, label.length());
          if (matcher.find() || marker) {
            throw new IllegalArgumentException("the key is also another value of the statement");
          }
        } else if (!marker
            && label.indexOf('(') >= 0
            && label.toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT))) {
          throw new IllegalArgumentException("the key is shown in another form");
        }
      }
    }
    return longest < 0 ? null : new ShownKey(place, MAX_LABEL - longest + text.length());
  }

  boolean hasRoomFor(Object key) {
    return isPlain(key) && key.toString().length() < room;
  }

  String replaceIn(String label, @Nullable Object key) {
    return place.matcher(label).replaceFirst("$1" + Matcher.quoteReplacement(String.valueOf(key)));
  }

  private static boolean isPlain(Object key) {
    if (!(key instanceof String)) {
      return key instanceof UUID || key instanceof Long || key instanceof Integer;
    }
    String text = (String) key;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~' || c == '\'' || c == '"' || c == '\\' || c == '?') {
        return false;
      }
    }
    return true;
  }
}
