package io.bloomgate.sql;

import io.bloomgate.sql.Lexed.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of one text as the recogniser sees them: keywords in upper case, brackets paired, and
 * lifted literals out of sight.
 *
 * <p>Every look at a token is counted against a budget in proportion to the text, so that no input
 * can make the recogniser's time more than linear.
 */
final class Tokens {
  static final int MAX_NESTING = 200;

  private static final int LONGEST_NAME = 1024;
  private static final int STEPS_PER_TOKEN = 200;
  private static final int SPARE_STEPS = 100_000;
  private static final String PUNCTUATION = "([{)]},";
  private static final String[] PUNCTUATION_WORDS = PUNCTUATION.split("");
  private static final Set<String> KEYWORDS_AFTER_AS =
      Words.of("SELECT WITH VALUES TABLE NOT MATERIALIZED TRANSACTION IDENTITY");

  final Family family;

  /** The parsed queries of a lookup's WITH clause so far, by name. */
  final Map<Identifier, Object> withQueries = new LinkedHashMap<>(0);

  final Lexed sql;
  private final String[] words;
  private final int[] closers;
  private long steps;

  Tokens(Lexed sql) {
    this.sql = sql;
    this.family = sql.syntax.family;
    this.words = new String[sql.size];
    this.closers = new int[sql.size];
    int[] open = new int[MAX_NESTING];
    int depth = 0;
    for (int i = 0; i < sql.size; i++) {
      int mark = sql.kind(i) == Kind.SYMBOL ? PUNCTUATION.indexOf(firstChar(i)) : -1;
      words[i] = mark >= 0 ? PUNCTUATION_WORDS[mark] : wordAt(i);
      closers[i] = i;
      if (mark >= 0 && mark < 3) {
        if (depth == MAX_NESTING) {
          throw new NotUnderstood("brackets nested more than " + MAX_NESTING + " deep");
        }
        open[depth++] = i;
      } else if (mark >= 3 && mark < 6) {
        if (depth == 0 || firstChar(open[--depth]) != PUNCTUATION.charAt(mark - 3)) {
          throw new NotUnderstood("unpaired brackets");
        }
        closers[open[depth]] = i;
      }
    }
    if (depth > 0) {
      throw new NotUnderstood("unpaired brackets");
    }
  }

  private char firstChar(int token) {
    return sql.text.charAt(sql.start(token));
  }

  private String wordAt(int i) {
    Kind kind = sql.kind(i);
    if (sql.end(i) - sql.start(i) > LONGEST_NAME && !sql.isValue(i)) {
      throw new NotUnderstood("an overlong name"); // A step's cost is bounded by this too.
    }
    if (kind != Kind.WORD && kind != Kind.SYMBOL) {
      return "";
    }
    String word = Chars.upper(sql.text, sql.start(i), sql.end(i));
    return kind == Kind.WORD && isOnlyAName(i, word) ? "" : word;
  }

  /** Even a reserved word is a name in {@code t.from} and in PostgreSQL's {@code AS from}. */
  private boolean isOnlyAName(int i, String word) {
    if (sql.is(i - 1, ".")) {
      return true;
    }
    if (sql.is(i + 1, ".") && i + 2 < sql.size) {
      // MySQL knows the dot for a qualifier only when nothing stands around it.
      return sql.kind(i + 2) == Kind.WORD && sql.start(i + 2) == sql.end(i) + 1;
    }
    return family == Family.POSTGRESQL
        && i > 0
        && words[i - 1].equals("AS")
        && !KEYWORDS_AFTER_AS.contains(word);
  }

  /** The symbol or upper-case word; empty for any token that cannot be syntax. */
  String word(int token) {
    spend(1);
    return token < 0 ? "" : words[token];
  }

  Kind kind(int token) {
    spend(1);
    return sql.kind(token);
  }

  /** The token that closes this bracket; any other token closes itself. */
  int closer(int token) {
    spend(1);
    return closers[token];
  }

  int valueIndex(int token) {
    return sql.valueIndex(token);
  }

  int valueCount() {
    return sql.parameters + sql.literals().length;
  }

  boolean mayNameATime(int token) {
    int ordinal = sql.valueIndex(token) - sql.parameters;
    return sql.kind(token) == Kind.STRING
        && ordinal >= 0
        && Literals.mayNameATime(sql.literals()[ordinal], family);
  }

  Identifier identifier(int token) {
    int start = sql.start(token);
    int end = sql.end(token);
    if (sql.kind(token) != Kind.QUOTED_NAME) {
      return new Identifier(sql.text.substring(start, end), false);
    }
    String quote = sql.text.substring(end - 1, end);
    String text = sql.text.substring(start + 1, end - 1).replace(quote + quote, quote);
    // H2 changes the case of a name in backticks as it does that of a bare one.
    return new Identifier(text, family != Family.H2 || !quote.equals("`"));
  }

  /** What a name, a variable or a literal that was not lifted says, in upper case. */
  @Nullable String spelling(int token) {
    Kind kind = kind(token);
    if (sql.valueIndex(token) >= 0) {
      return null;
    }
    if (kind != Kind.STRING) {
      return Chars.upper(identifier(token).text);
    }
    Object value = Literals.string(sql.text, sql.start(token), sql.end(token), sql.syntax);
    return value instanceof String ? Chars.upper((String) value) : null;
  }

  /** Equal for two names of tables only if the server takes them for the same. */
  String tableKey(Identifier name) {
    return family == Family.MYSQL ? name.text : columnKey(name);
  }

  boolean isSameTable(@Nullable Identifier a, @Nullable Identifier b) {
    return a != null && b != null && tableKey(a).equals(tableKey(b));
  }

  /** Equal for two names of columns only if the server takes them for the same. */
  String columnKey(Identifier name) {
    if (family == Family.POSTGRESQL) {
      return name.quoted ? name.text : Chars.lower(name.text);
    }
    // Whether H2 folds a bare name to upper or lower case is a setting.
    return family == Family.H2 && name.quoted ? '"' + name.text : Chars.upper(name.text);
  }

  void spend(int work) {
    steps += work;
    if (steps > (long) words.length * STEPS_PER_TOKEN + SPARE_STEPS) {
      throw new NotUnderstood("a statement too intricate to read");
    }
  }

  long steps() {
    return steps;
  }
}
