package io.bloomgate.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dotted names of database objects, whose parts may be quoted as in any dialect. */
final class SqlNames {
  private static final Pattern PART =
      Pattern.compile(
          "[\\h\\v]*+(?:\"((?:[^\"]++|\"\")++)\"|`((?:[^`]++|``)++)`|\\[([^\\]]++)]|'([^']++)'"
              + "|([^\\h\\v.,;=()\"'`\\[\\]\u2018-\u201e]++))(?:\\(\\))?[\\h\\v]*+");

  private static final String QUOTE_IT = "Put a name that has a blank in `backticks`.";

  private SqlNames() {}

  /** Returns the two or three parts of [schema.]table.column. */
  static List<String> column(String text) {
    List<List<String>> names = list(text);
    if (names.size() != 1 || names.get(0).size() < 2 || names.get(0).size() > 3) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not one column. Write table.column or schema.table.column. "
              + QUOTE_IT);
    }
    return names.get(0);
  }

  /** Returns each name of a list as name or schema.name, in lower case. */
  static Set<String> objects(String text) {
    Set<String> objects = new LinkedHashSet<>();
    for (List<String> parts : list(text)) {
      if (parts.size() > 2) {
        throw notAList(text);
      }
      objects.add(Spelling.lower(String.join(".", parts)));
    }
    if (objects.isEmpty()) {
      throw notAList(text);
    }
    return Collections.unmodifiableSet(objects);
  }

  /** Returns the names between commas or semicolons, and none if the text is malformed. */
  private static List<List<String>> list(String text) {
    List<List<String>> names = new ArrayList<>();
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(text);
    int at = 0;
    while (at < text.length()) {
      if (!part.region(at, text.length()).lookingAt()) {
        return Collections.emptyList();
      }
      parts.add(unquoted(part));
      at = part.end();
      char next = at < text.length() ? text.charAt(at) : ',';
      if (next == ',' || next == ';') {
        names.add(parts);
        parts = new ArrayList<>();
      } else if (next != '.') {
        // Reading Order Items as two names would vouch for objects that the user never meant.
        return Collections.emptyList();
      }
      at++;
    }
    return parts.isEmpty() ? names : Collections.emptyList();
  }

  private static String unquoted(Matcher part) {
    if (part.group(1) != null) {
      return part.group(1).replace("\"\"", "\"");
    }
    if (part.group(2) != null) {
      return part.group(2).replace("``", "`");
    }
    int group = 3;
    while (part.group(group) == null) {
      group++;
    }
    return part.group(group);
  }

  private static IllegalArgumentException notAList(String text) {
    return new IllegalArgumentException(
        "'"
            + text
            + "' is not a list of names. Write name or schema.name, with commas between. "
            + QUOTE_IT);
  }
}
