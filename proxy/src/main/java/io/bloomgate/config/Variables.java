package io.bloomgate.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings among the environment's variables, such as {@code BLOOMGATE_MAX_LAG}. */
final class Variables {
  private static final String PREFIX = "BLOOMGATE_";
  private static final String GUARD = PREFIX + "GUARD_";

  /** The file, the password of the commands, and the places where programs are installed. */
  private static final String NO_SETTING = "BLOOMGATE_(CONFIG|PASSWORD|(.*_)?HOME)";

  final List<Entry> entries = new ArrayList<>();

  /** Each name that is no setting, with the nearest that is. Their values may be secret. */
  final List<String> unknown = new ArrayList<>();

  /**
   * @param others the entries of the other sources, which spell the guards' names
   */
  Variables(Map<String, String> environment, Collection<Entry> others) throws SettingsException {
    for (Map.Entry<String, String> variable : new TreeMap<>(environment).entrySet()) {
      String name = variable.getKey();
      if (!name.startsWith(PREFIX) || name.matches(NO_SETTING)) {
        continue;
      }
      Key key = keyOf(name);
      if (key != null) {
        add(name, variable.getValue(), key, others);
      } else if (others.stream().noneMatch(entry -> entry.refersTo(name))) {
        unknown.add(name + suggestionFor(name));
      }
    }
  }

  private void add(String name, String value, Key key, Collection<Entry> others)
      throws SettingsException {
    // Compose and Helm pass an empty variable for one that the operator has not set.
    if (key.fallback != null && Spelling.trim(value).isEmpty()) {
      return;
    }
    String guard = key.isOfGuard() ? spelledAsIn(others, guardIn(name, key)) : "";
    // As a reference, a password keeps its quotes, blanks and dollar signs.
    String text = key.form == Key.Form.SECRET && !value.contains("${") ? "${" + name + "}" : value;
    entries.add(new Entry("environment variable " + name, key.spelledFor(guard), text));
  }

  private static @Nullable Key keyOf(String name) {
    for (Key key : Key.values()) {
      String guard = guardIn(name, key);
      if (key.isOfGuard() != guard.isEmpty() && name.equals(nameOf(key.spelledFor(guard)))) {
        return key;
      }
    }
    return null;
  }

  /** The part of the name that would be the guard's, or "". */
  private static String guardIn(String name, Key key) {
    int length = name.length() - nameOf(key.spelledFor("")).length();
    return key.isOfGuard() && length > 0
        ? name.substring(GUARD.length(), GUARD.length() + length)
        : "";
  }

  /** {@code USER_EMAILS} means the file's guard {@code user-emails}, if it has one. */
  private static String spelledAsIn(Collection<Entry> others, String guard) {
    return others.stream()
        .map(entry -> entry.guard)
        .filter(known -> nameOf(known).equals(PREFIX + guard))
        .findFirst()
        .orElse(Spelling.lower(guard));
  }

  private static String suggestionFor(String name) {
    String typed = name.substring(PREFIX.length());
    String nearest = nameOf(Key.nearest(Spelling.lower(typed).replace('_', '.')));
    return Spelling.isNear(typed, nearest.substring(PREFIX.length()))
        ? " (the nearest is " + nearest + ")"
        : "";
  }

  private static String nameOf(String key) {
    return PREFIX + key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
  }
}
