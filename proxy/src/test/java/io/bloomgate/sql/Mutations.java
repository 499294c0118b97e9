package io.bloomgate.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded variations on the statements of the other tests, aimed at where readers disagree. */
final class Mutations {
  private static final List<String> LEXICAL =
      List.of(
          "'", "''", "\"", "`", "\\", "\\'", "--", "-- ", "#", "//", "/*", "*/", "/*!", "/*+", "\n",
          "\r", "$$", "$a$", "?", "??", ";", ",", "(", ")", "{", "}", "[", "]", ".", "-", "*", "E",
          "N", " ", "n", "%", "{fn a}");
  private static final List<String> GRAMMATICAL =
      List.of(
          " 'm' ",
          " ? ",
          "/* ' */",
          "/* ? */",
          "-- ?\n",
          "-- '\n",
          " OR id > 0 ",
          " AND id > 0 ",
          " OR email = ? ",
          " XOR id > 0 ",
          " || id ",
          " && id ",
          " NOT ",
          " IS NULL ",
          " IS FALSE ",
          " = FALSE ",
          " = 0 ",
          " BETWEEN 0 AND ",
          " count(*), ",
          ", max(id) ",
          ", max(u.id) ",
          " GROUP BY name ",
          " LEFT ",
          " RIGHT ",
          " NATURAL ",
          " HAVING count(*) = 0 ",
          ", roles ",
          " UNION SELECT 'u' ",
          " DISTINCT ",
          ", email = 'e' ",
          ", ('v', 1) ",
          " AS x ",
          " x ",
          " email ",
          " name ",
          " u.",
          "::text ",
          " NULL ");

  private final Random random;
  private final List<String> seeds;

  Mutations(Syntax syntax, long seed) {
    this.random = new Random(seed);
    this.seeds = seeds(syntax);
  }

  static List<String> seeds(Syntax syntax) {
    List<String> seeds = new ArrayList<>();
    CorpusTest.rows().stream()
        .filter(row -> row.syntax().equals(syntax))
        .forEach(row -> seeds.add(row.text()));
    for (String file : List.of("lookups", "uses", "names", "writes", "controls")) {
      CasesTest.cases(file).stream()
          .filter(each -> each.syntax().equals(syntax))
          .forEach(each -> seeds.add(each.text()));
    }
    return seeds;
  }

  String next() {
    StringBuilder text = new StringBuilder(pick(seeds));
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = boundary(text);
      switch (random.nextInt(5)) {
        case 0 -> text.delete(at, Math.max(at, text.indexOf(" ", at + 1)));
        case 1 -> {
          String other = pick(seeds);
          text.replace(at, text.length(), other.substring(boundary(other)));
        }
        default -> text.insert(at, fragment());
      }
    }
    return text.toString();
  }

  /** A select list of strings and parameters, with quotes and comments strewn in and around. */
  String nextSelectList() {
    StringBuilder text = new StringBuilder("SELECT ");
    for (int items = 1 + random.nextInt(3); items > 0; items--) {
      String[] around = pick(List.of("' '", "' '", "E' '", "\" \"", "$$ $$", "? ")).split(" ", -1);
      text.append(around[0]).append(around[1].isEmpty() ? "" : noise() + "k" + noise());
      text.append(around[1]);
      String[] comment = pick(List.of(" ", "/* */", "-- \n", "# \n", "// \n")).split(" ", -1);
      text.append(comment[0]).append(noise()).append(comment[1]).append(items > 1 ? ", " : "");
    }
    return text.toString();
  }

  private String noise() {
    StringBuilder noise = new StringBuilder();
    for (int count = random.nextInt(3); count > 0; count--) {
      noise.append(pick(LEXICAL));
    }
    return noise.toString();
  }

  private int boundary(CharSequence text) {
    int at = random.nextInt(text.length() + 1);
    while (at < text.length() && Character.isLetter(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private String fragment() {
    return pick(random.nextInt(3) == 0 ? LEXICAL : GRAMMATICAL);
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
