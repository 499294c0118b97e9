package io.bloomgate.sql;

import io.bloomgate.sql.Lexed.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A run of tokens with paired brackets, consumed from the front. */
final class Span {
  static final String UNFAMILIAR = "unfamiliar syntax";

  private static final Set<String> OPERAND_ENDS = Words.of(") ] } NULL TRUE FALSE DEFAULT END");

  final Tokens tokens;
  private int at;
  private final int end;

  Span(Tokens tokens, int at, int end) {
    this.tokens = tokens;
    this.at = at;
    this.end = end;
  }

  static Span of(Tokens tokens) {
    return new Span(tokens, 0, tokens.sql.size);
  }

  boolean isFamily(Family family) {
    return tokens.family == family;
  }

  boolean isEmpty() {
    return at >= end;
  }

  int size() {
    return end - at;
  }

  int position() {
    return at;
  }

  String word() {
    return word(0);
  }

  /** The word that many tokens ahead or, when negative, behind. */
  String word(int ahead) {
    return at + ahead < end ? tokens.word(at + ahead) : "";
  }

  boolean is(int ahead, Kind kind) {
    return at + ahead >= 0 && at + ahead < end && tokens.kind(at + ahead) == kind;
  }

  boolean isValue(int ahead) {
    return is(ahead, Kind.PARAMETER) || is(ahead, Kind.STRING) || is(ahead, Kind.NUMBER);
  }

  boolean isName(int ahead) {
    return is(ahead, Kind.WORD) || is(ahead, Kind.QUOTED_NAME);
  }

  boolean isUnreservedName(int ahead) {
    return isName(ahead) && !Words.RESERVED.contains(word(ahead));
  }

  /** Whether an operand has just ended, so that a word here is no column. */
  boolean followsOperand() {
    return isValue(-1)
        || is(-1, Kind.VARIABLE)
        || isUnreservedName(-1)
        || OPERAND_ENDS.contains(word(-1));
  }

  boolean startsWith(String... phrase) {
    for (int i = 0; i < phrase.length; i++) {
      if (!word(i).equals(phrase[i])) {
        return false;
      }
    }
    return true;
  }

  boolean startsQuery() {
    switch (word()) {
      case "SELECT":
      case "WITH":
      case "VALUES":
        return true;
      case "TABLE":
        return !word(1).equals("("); // H2 has a function of this name.
      default:
        return false;
    }
  }

  /** Whether the word here starts a clause, rather than being a part of an expression or hint. */
  boolean startsClause() {
    switch (word()) {
      case "FROM":
        return !(word(-1).equals("DISTINCT") && (word(-2).equals("IS") || word(-2).equals("NOT")))
            && !(word(-1).equals("SYSTEM_TIME") && word(-2).equals("FOR"))
            && !((word(1).equals("FIRST") || word(1).equals("LAST")) && isWindowWord(2));
      case "ORDER":
      case "GROUP":
        return word(1).equals("BY") && !word(-1).equals("FOR");
      case "JOIN":
        return !word(-1).equals("FOR");
      case "RETURNING":
        return isFamily(Family.POSTGRESQL) || followsOperand();
      default:
        return true;
    }
  }

  private boolean isWindowWord(int ahead) {
    return word(-1).equals(")") && (word(ahead).equals("OVER") || word(ahead + 1).equals("NULLS"));
  }

  boolean accept(String... phrase) {
    boolean found = startsWith(phrase);
    at += found ? phrase.length : 0;
    return found;
  }

  boolean acceptAny(String... choices) {
    boolean found = isAnyOf(choices);
    at += found ? 1 : 0;
    return found;
  }

  void skipAll(String... choices) {
    while (isAnyOf(choices)) {
      at++;
    }
  }

  boolean isAnyOf(String... choices) {
    String word = word();
    for (String choice : choices) {
      if (choice.equals(word)) {
        return true;
      }
    }
    return false;
  }

  void expect(String... phrase) {
    require(accept(phrase));
  }

  void expectEnd() {
    require(isEmpty());
  }

  static void require(boolean understood) {
    if (!understood) {
      throw new NotUnderstood(UNFAMILIAR);
    }
  }

  /** Skips one token, or one bracket with all that it holds. */
  void skip() {
    require(!isEmpty());
    at = tokens.closer(at) + 1;
  }

  /** Takes the inside of the bracket, of any kind, that opens here. */
  Span inside() {
    require(!isEmpty() && tokens.closer(at) > at);
    Span inside = new Span(tokens, at + 1, tokens.closer(at));
    skip();
    return inside;
  }

  Span parenthesised() {
    require(startsWith("("));
    return inside();
  }

  /** What is left, without the parentheses that enclose all of it. Consumes nothing. */
  Span unwrapped() {
    Span inner = copy();
    while (inner.startsWith("(") && tokens.closer(inner.at) == inner.end - 1) {
      inner = inner.inside();
    }
    return inner;
  }

  Span copy() {
    return new Span(tokens, at, end);
  }

  Span take(int count) {
    at += count;
    return new Span(tokens, at - count, at);
  }

  /** Takes all before the first of these words that is outside brackets, or all. */
  Span until(String... clauses) {
    return until(next -> next.isAnyOf(clauses) && next.startsClause());
  }

  Span until(Predicate<Span> stop) {
    int start = at;
    while (!isEmpty() && !stop.test(this)) {
      skip();
    }
    return new Span(tokens, start, at);
  }

  /** Takes all, cut at the commas outside brackets. */
  List<Span> split() {
    List<Span> parts = new ArrayList<>();
    if (!isEmpty()) {
      do {
        parts.add(until(next -> next.word().equals(",")));
      } while (accept(","));
    }
    return parts;
  }

  Identifier identifier() {
    require(isName(0));
    return tokens.identifier(at++);
  }

  /** Takes names joined by dots. */
  List<Identifier> path() {
    List<Identifier> parts = new ArrayList<>(2);
    parts.add(identifier());
    while (word().equals(".") && isName(1)) {
      at++;
      parts.add(identifier());
    }
    return parts;
  }

  Name name() {
    List<Identifier> path = path();
    require(!word().equals("."));
    return Name.of(path);
  }

  @Nullable Identifier alias() {
    return accept("AS") || isUnreservedName(0) ? identifier() : null;
  }

  /** Takes one token and tells what it says; empty if that is not known. */
  String spelling() {
    require(!isEmpty());
    String spelling = tokens.spelling(at);
    skip();
    return spelling == null ? "" : spelling;
  }

  /** Whether one of the words stands anywhere in what is left, inside brackets too. */
  boolean holds(String... words) {
    for (Span rest = copy(); !rest.isEmpty(); rest.at++) {
      if (rest.isAnyOf(words)) {
        return true;
      }
    }
    return false;
  }
}
