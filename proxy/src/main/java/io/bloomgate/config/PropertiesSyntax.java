package io.bloomgate.config;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits a settings file into entries. {@link java.util.Properties} would lose the line numbers,
 * let a repeated key win silently, and read the Windows path {@code C:\temp\new} as a tab and a
 * line break. What it writes reads the same here.
 */
final class PropertiesSyntax {
  private static final String ESCAPED_AS_ITSELF = "\\:=#! ";
  private static final String CONTROL_LETTERS = "tnrf";
  private static final String CONTROLS = "\t\n\r\f";

  private PropertiesSyntax() {}

  static List<Entry> read(SettingsFile file) throws SettingsException {
    List<Entry> entries = new ArrayList<>();
    String[] lines = file.text.split("\r\n|\r|\n", -1);
    int next = 0;
    while (next < lines.length) {
      String line = Spelling.trim(lines[next++]);
      if (line.isEmpty() || "#!;".indexOf(line.charAt(0)) >= 0) {
        continue;
      }
      String origin = file.name + ", line " + next;
      int keyEnd = keyEnd(line);
      String name = Entry.unquote(unescape(line.substring(0, keyEnd), true), Key.Form.WORD);
      Key key = Key.find(Entry.withoutPrefix(name));
      String rest = Spelling.trim(line.substring(keyEnd));
      boolean separated = rest.startsWith("=") || rest.startsWith(":");
      if (name.isEmpty() || (!separated && (rest.isEmpty() || key == null))) {
        throw malformed(origin, Entry.withoutPrefix(name));
      }
      Key.Form form = key == null ? Key.Form.WORD : key.form;
      StringBuilder value = new StringBuilder(Spelling.trim(rest.substring(separated ? 1 : 0)));
      while (continues(value, form)) {
        value.setLength(value.length() - 1);
        value.append(next < lines.length ? Spelling.trim(lines[next++]) : "");
      }
      String text = withoutComment(value.toString(), form);
      entries.add(new Entry(origin, name, unescape(text, form != Key.Form.PATH)));
    }
    return entries;
  }

  /** A stray line may be the rest of a password, so it is quoted only if it resembles a key. */
  private static SettingsException malformed(String origin, String name) {
    String nearest = Key.nearest(name);
    return new SettingsException(
        origin
            + ": expected key = value"
            + (Spelling.isNear(name, nearest)
                ? " at " + name + ". The nearest key is " + nearest + "."
                : ". Start a comment with #, and end a line with \\ to continue its value."));
  }

  private static int keyEnd(String line) {
    int end = 0;
    while (end < line.length()) {
      char c = line.charAt(end);
      if (c == '=' || c == ':' || Spelling.isBlank(c)) {
        return end;
      }
      end += c == '\\' ? 2 : 1;
    }
    return line.length();
  }

  private static boolean continues(CharSequence value, Key.Form form) {
    int backslashes = 0;
    while (backslashes < value.length() && value.charAt(value.length() - 1 - backslashes) == '\\') {
      backslashes++;
    }
    // The last backslash of C:\logs\ must not swallow the setting on the next line.
    return backslashes % 2 == 1 && (form != Key.Form.PATH || value.length() == 1);
  }

  /** Cuts at a # that follows a blank, outside quotes. In SQL and passwords a # is text. */
  private static String withoutComment(String value, Key.Form form) {
    if (form == Key.Form.SQL || form == Key.Form.SECRET) {
      return value;
    }
    int quote = Entry.closingQuote(value);
    for (int i = 1; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == quote) {
        quote = -1;
      } else if (quote < 0 && c == '"') {
        quote = c;
      } else if (quote < 0 && c == '#' && Spelling.isBlank(value.charAt(i - 1))) {
        return value.substring(0, i);
      }
    }
    return value.startsWith("# ") ? "" : value;
  }

  /** If any backslash is not a valid escape, all of them are literal, as in a Windows path. */
  private static String unescape(String text, boolean controls) {
    StringBuilder plain = new StringBuilder();
    int i = 0;
    while (i < text.length()) {
      if (text.charAt(i) != '\\') {
        plain.append(text.charAt(i++));
        continue;
      }
      Character escaped = escapeAt(text, i + 1, controls);
      if (escaped == null) {
        return text;
      }
      plain.append(escaped.charValue());
      i += text.charAt(i + 1) == 'u' ? 6 : 2;
    }
    return plain.toString();
  }

  private static @Nullable Character escapeAt(String text, int index, boolean controls) {
    String rest = text.substring(index, Math.min(index + 5, text.length()));
    if (rest.isEmpty()) {
      return null;
    }
    if (rest.startsWith("u") && rest.matches("u\\p{XDigit}{4}")) {
      return (char) Integer.parseInt(rest.substring(1), 16);
    }
    char c = rest.charAt(0);
    if (controls && CONTROL_LETTERS.indexOf(c) >= 0) {
      return CONTROLS.charAt(CONTROL_LETTERS.indexOf(c));
    }
    return ESCAPED_AS_ITSELF.indexOf(c) >= 0 ? Character.valueOf(c) : null;
  }
}
