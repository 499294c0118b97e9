package io.bloomgate.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a column label shows the key of its lookup, as MySQL's does for an expression without an
 * alias. Replaying such a label as it is would show one user's key to another. A key has one value
 * for each of its columns.
 */
final class ShownKey {
  /** Well short of where any server cuts a label, or replaces it. */
  private static final int MAX_LABEL = 200;

  /** Its n-th group is the n-th value. */
  private final Pattern places;

  private final int room;

  private ShownKey(Pattern places, int room) {
    this.places = places;
    this.room = room;
  }

  /**
   * Returns null if the labels do not show the key.
   *
   * @throws IllegalArgumentException if it is not certain where they do
   */
  static @Nullable ShownKey find(ColumnFacts[] columns, List<@Nullable Object> key) {
    if (!key.stream().allMatch(ShownKey::isPlain)
        || key.stream().map(String::valueOf).distinct().count() < key.size()) {
      throw new IllegalArgumentException("the key may be shown escaped, or one value for another");
    }
    int longest = -1;
    for (ColumnFacts column : columns) {
      for (String label : new String[] {column.label, column.name}) {
        if (label.length() >= MAX_LABEL || label.startsWith("_UNNAMED_")) {
          throw new IllegalArgumentException("the label may have been cut");
        }
        for (Object value : key) {
          longest = Math.max(longest, shows(label, value) ? label.length() : -1);
        }
      }
    }
    return longest < 0
        ? null
        : new ShownKey(
            Pattern.compile(key.stream().map(ShownKey::place).collect(joining("|"))),
            MAX_LABEL - longest + lengthOf(key));
  }

  private static String place(@Nullable Object value) {
    String text = "(" + Pattern.quote(String.valueOf(value)) + ")";
    return value instanceof Number
        ? "(?<== ?)" + text + "(?![\\w.])"
        : "(?<== ?(?:CAST\\()?')" + text + "(?=')";
  }

  private static boolean shows(String label, @Nullable Object value) {
    Matcher matcher = Pattern.compile(place(value)).matcher(label);
    boolean marker = label.indexOf('?') >= 0;
    if (matcher.find()) {
      if (matcher.find() || marker) {
        throw new IllegalArgumentException("the key is also another value of the statement");
      }
      return true;
    }
    if (!marker
        && label.indexOf('(') >= 0
        && label
            .toLowerCase(Locale.ROOT)
            .contains(String.valueOf(value).toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException("the key is shown in another form");
    }
    return false;
  }

  private static int lengthOf(List<@Nullable Object> key) {
    return key.stream().mapToInt(value -> String.valueOf(value).length()).sum();
  }

  boolean hasRoomFor(List<@Nullable Object> key) {
    return key.stream().allMatch(ShownKey::isPlain) && lengthOf(key) < room;
  }

  String replaceIn(String label, @Nullable List<@Nullable Object> key) {
    Matcher place = places.matcher(label);
    StringBuilder replaced = new StringBuilder();
    int copied = 0;
    while (key != null && place.find()) {
      int value = 0;
      while (place.group(value + 1) == null) {
        value++;
      }
      replaced.append(label, copied, place.start()).append(key.get(value));
      copied = place.end();
    }
    return replaced.append(label, copied, label.length()).toString();
  }

  private static boolean isPlain(@Nullable Object key) {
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
