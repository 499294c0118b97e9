package io.bloomgate.config;

import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One known key with its value as written, and where that was. */
final class Entry {
  static final String PREFIX = "bloomgate.";

  private static final String OPENING_QUOTES = "\"'\u201c\u2018\u201e";
  private static final String CLOSING_QUOTES = "\"'\u201d\u2019\u201c";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^{}]*)}");
  private static final Pattern MAY_HOLD_CREDENTIALS = Pattern.compile("(?i)://|jdbc:|@|password");

  final String origin;
  final Key key;

  /** The guard's name as written, or "" for a general key. */
  final String guard;

  private final String text;

  /** Takes a key with or without its prefix, and throws if it is unknown. */
  Entry(String origin, String writtenKey, String text) throws SettingsException {
    String name = withoutPrefix(writtenKey);
    Key found = Key.find(name);
    if (found == null) {
      throw unknown(origin, name, Key.nearest(name.replaceAll("[=:@].*", "")));
    }
    this.origin = origin;
    this.key = found;
    this.guard = Key.guardIn(name);
    this.text = unquote(Spelling.trim(text), found.form);
  }

  static SettingsException unknown(String origin, String key, String nearest) {
    // A pasted URL can end up where the key should be.
    String shown = key.matches(".*[=:@].*") ? "this" : key;
    return new SettingsException(
        origin + ": " + shown + " is not a setting. The nearest is " + nearest + ".");
  }

  static boolean hasPrefix(String key) {
    return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  static String withoutPrefix(String key) {
    String trimmed = Spelling.trim(key);
    return hasPrefix(trimmed) ? trimmed.substring(PREFIX.length()) : trimmed;
  }

  /** Returns the quote that closes a value which starts with one, and otherwise -1. */
  static int closingQuote(String value) {
    int kind = value.isEmpty() ? -1 : OPENING_QUOTES.indexOf(value.charAt(0));
    return kind < 0 ? -1 : CLOSING_QUOTES.charAt(kind);
  }

  static String unquote(String value, Key.Form form) {
    int quote = closingQuote(value);
    int last = value.length() - 1;
    if (last < 1 || value.charAt(last) != quote) {
      return value;
    }
    // The outer quotes of "Users"."Email" belong to the names.
    if (form == Key.Form.NAMES && value.indexOf(quote, 1) < last) {
      return value;
    }
    String inner = value.substring(1, last);
    return form == Key.Form.SECRET ? inner : Spelling.trim(inner);
  }

  /** Returns the value, or null when it is empty. */
  <T> @Nullable T parse(Function<String, T> parser, Function<String, @Nullable String> environment)
      throws SettingsException {
    String value = expand(environment);
    if (value.isEmpty()) {
      return null;
    }
    try {
      return parser.apply(value);
    } catch (IllegalArgumentException e) {
      // Parsers quote the value. One from the environment is shown as its variable.
      boolean secret = key.form == Key.Form.SECRET || MAY_HOLD_CREDENTIALS.matcher(text).find();
      String shown = secret ? "the value" : "'" + text + "'";
      throw error(String.valueOf(e.getMessage()).replace("'" + value + "'", shown));
    }
  }

  boolean refersTo(String variable) {
    return text.contains("${" + variable + "}") || text.contains("${" + variable + ":-");
  }

  SettingsException error(String problem) {
    return new SettingsException(origin + ": " + key.spelledFor(guard) + ": " + problem);
  }

  private String expand(Function<String, @Nullable String> environment) throws SettingsException {
    StringBuilder value = new StringBuilder();
    Matcher variable = VARIABLE.matcher(text);
    int copied = 0;
    while (variable.find()) {
      String[] parts = variable.group(1).split(":-", 2);
      String name = parts[0];
      if (!name.matches("[\\w.-]+")) {
        throw error("a variable is written as ${NAME} or ${NAME:-default}.");
      }
      String content = environment.apply(name);
      if (parts.length > 1 && (content == null || content.isEmpty())) {
        content = parts[1];
      }
      if (content == null) {
        throw error(
            "the environment variable " + name + " is not set. Set it, or write the value here.");
      }
      value.append(text, copied, variable.start());
      value.append(key.form == Key.Form.SECRET ? content : Spelling.trim(content));
      copied = variable.end();
    }
    return value.append(text, copied, text.length()).toString();
  }
}
