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

  /** The first bracket outside quotes opens the list of columns. */
  private static final Pattern SEVERAL =
      Pattern.compile(
          "((?:[^(\"`\\[']|\"[^\"]*+\"|`[^`]*+`|\\[[^\\]]*+]|'[^']*+')++)\\((.+)\\)[\\h;]*+");

  private static final String QUOTE_IT = "Put a name that has a blank in `backticks`.";

  private SqlNames() {}

  /**
   * Returns the schema or "", the table, and the columns of [schema.]table.column or
   * [schema.]table(a, b).
   */
  static List<String> key(String text) {
    Matcher several = SEVERAL.matcher(text);
    boolean listed = several.matches();
    List<List<String>> tables = list(listed ? several.group(1) : text);
    List<List<String>> columns = listed ? list(several.group(2)) : Collections.emptyList();
    List<String> parts =
        new ArrayList<>(tables.size() == 1 ? tables.get(0) : Collections.emptyList());
    int tableParts = listed ? parts.size() : parts.size() - 1;
    if (tableParts < 1
        || tableParts > 2
        || (listed && columns.isEmpty())
        || columns.stream().anyMatch(column -> column.size() > 1)) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not one column or one key. Write table.column or table(a, b), with the schema before it if need be. "
              + QUOTE_IT);
    }
    if (columns.stream().map(column -> Spelling.lower(column.get(0))).distinct().count()
        < columns.size()) {
      throw new IllegalArgumentException(
          "'" + text + "' names a column twice. Name each column of the key once.");
    }
    columns.forEach(parts::addAll);
    if (tableParts == 1) {
      parts.add(0, "");
    }
    return parts;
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
