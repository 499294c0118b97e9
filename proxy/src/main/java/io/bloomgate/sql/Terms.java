package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import io.bloomgate.sql.Term.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The strict grammar of expressions. It holds only forms that all servers group alike: predicates
 * do not chain ({@code a = ? IS FALSE}), and MySQL's {@code ||}, {@code &&}, XOR and {@code :=} are
 * left out.
 */
final class Terms {
  /** Keeps the parser's stack small. Deeper expressions are still walked. */
  static final int MAX_DEPTH = 40;

  private static final Set<String> COMPARISONS = Words.of("= <> != < > <= >= <=>");
  private static final Set<String> ARITHMETIC = Words.of("+ - * / % & |");
  private static final Set<String> POSTGRESQL_OPERATORS =
      Words.of("|| -> ->> #> #>> @> <@ ?? ??| ??& && ~ ~* !~ !~*");
  private static final Set<String> MYSQL_OPERATORS = Words.of("-> ->> DIV MOD");

  private Terms() {}

  /** The whole span as one expression, or null. Leaves the span as it was. */
  static @Nullable Term readAll(Span sql) {
    try {
      return all(sql.copy(), 0);
    } catch (NotUnderstood e) {
      return null;
    }
  }

  private static Term all(Span sql, int depth) {
    Term term = read(sql, depth);
    sql.expectEnd();
    return term;
  }

  static Term read(Span sql, int depth) {
    if (sql.size() == 1 && sql.isValue(0)) {
      return value(sql); // Most of a long VALUES or IN list.
    }
    List<Term> alternatives = new ArrayList<>(1);
    do {
      List<Term> conjuncts = new ArrayList<>(1);
      do {
        boolean negated = sql.startsWith("NOT");
        sql.skipAll("NOT");
        Term predicate = predicate(sql, depth + 1);
        conjuncts.add(negated ? Term.of(Kind.PURE, predicate) : predicate);
      } while (sql.accept("AND"));
      alternatives.add(joined(Kind.AND, conjuncts));
    } while (sql.accept("OR"));
    return joined(Kind.OR, alternatives);
  }

  private static Term joined(Kind kind, List<Term> terms) {
    return terms.size() == 1 ? terms.get(0) : Term.of(kind, terms);
  }

  static List<Term> list(Span sql, int depth) {
    List<Term> terms = new ArrayList<>();
    for (Span item : sql.split()) {
      terms.add(all(item, depth));
    }
    return terms;
  }

  private static Term predicate(Span sql, int depth) {
    Term left = operand(sql, depth);
    String operator = sql.word();
    if (COMPARISONS.contains(operator)) {
      sql.skip();
      if (operator.equals("=") && !sql.isFamily(Family.MYSQL) && sql.accept("ANY")) {
        return equalsAny(left, sql.parenthesised(), depth);
      }
      if (sql.isFamily(Family.POSTGRESQL) && sql.acceptAny("ANY", "ALL")) {
        return Term.of(Kind.PURE, left, primary(sql, depth));
      }
      return Term.of(operator.equals("=") ? Kind.EQUALS : Kind.COMPARES, left, operand(sql, depth));
    }
    if (sql.accept("IS")) {
      sql.accept("NOT");
      if (sql.accept("DISTINCT", "FROM")) {
        return Term.of(Kind.PURE, left, operand(sql, depth));
      }
      require(sql.acceptAny("NULL", "TRUE", "FALSE", "UNKNOWN"));
      return Term.of(Kind.PURE, left);
    }
    if (sql.accept("NOT")) {
      require(sql.isAnyOf("IN", "BETWEEN", "LIKE", "ILIKE", "REGEXP", "RLIKE"));
      return Term.of(Kind.PURE, negatable(left, sql, depth));
    }
    return negatable(left, sql, depth);
  }

  private static Term equalsAny(Term left, Span array, int depth) {
    if (array.startsWith("SELECT")) {
      return Term.query(Kind.EXISTS, Select.read(array, depth), left);
    }
    if (array.accept("ARRAY") && array.startsWith("[")) {
      List<Term> operands = list(array.inside(), depth);
      array.expectEnd();
      require(!operands.isEmpty());
      operands.add(0, left);
      return Term.of(Kind.EQUALS, operands);
    }
    Term elements = all(array, depth);
    return elements.value == null
        ? Term.of(Kind.PURE, left, elements)
        : Term.of(Kind.EQUALS, left, Term.value(elements.value.elements(), true));
  }

  private static Term negatable(Term left, Span sql, int depth) {
    if (sql.accept("IN")) {
      Span inside = sql.parenthesised();
      if (inside.startsWith("SELECT")) {
        return Term.query(Kind.EXISTS, Select.read(inside, depth), left);
      }
      List<Term> operands = list(inside, depth);
      require(!operands.isEmpty());
      operands.add(0, left);
      return Term.of(Kind.EQUALS, operands);
    }
    if (sql.accept("BETWEEN")) {
      Term low = operand(sql, depth);
      sql.expect("AND");
      return Term.of(Kind.COMPARES, left, low, operand(sql, depth));
    }
    if (sql.acceptAny("LIKE", "ILIKE")) {
      Term like = Term.of(Kind.COMPARES, left, operand(sql, depth));
      return sql.accept("ESCAPE") ? Term.of(Kind.PURE, like, operand(sql, depth)) : like;
    }
    return sql.acceptAny("REGEXP", "RLIKE") ? Term.of(Kind.PURE, left, operand(sql, depth)) : left;
  }

  private static Term operand(Span sql, int depth) {
    List<Term> factors = new ArrayList<>(1);
    boolean concatenates = true;
    do {
      concatenates &= factors.isEmpty() || sql.word(-1).equals("||");
      boolean signed = sql.acceptAny("-", "+");
      boolean binary = sql.isFamily(Family.MYSQL) && sql.accept("BINARY");
      Term factor = primary(sql, depth);
      for (int casts = 0; sql.accept("::"); casts++) {
        require(casts < 3);
        factor = Casts.read(factor, sql);
      }
      if (sql.accept("COLLATE")) {
        sql.path();
        signed = true;
      }
      factors.add(signed || binary ? Term.of(signed ? Kind.PURE : Kind.BINARY, factor) : factor);
    } while (acceptOperator(sql));
    return concatenates && factors.size() > 1
        ? Term.call("||", factors)
        : joined(Kind.PURE, factors);
  }

  private static boolean acceptOperator(Span sql) {
    String word = sql.word();
    boolean known;
    if (sql.isFamily(Family.POSTGRESQL)) {
      known = POSTGRESQL_OPERATORS.contains(word);
    } else {
      known = sql.isFamily(Family.MYSQL) ? MYSQL_OPERATORS.contains(word) : word.equals("||");
    }
    return (known || ARITHMETIC.contains(word)) && sql.accept(word);
  }

  private static Term primary(Span sql, int depth) {
    require(depth < MAX_DEPTH);
    if (sql.isValue(0)) {
      return value(sql);
    }
    if (sql.startsWith("(")) {
      Span inside = sql.inside();
      if (inside.startsWith("SELECT")) {
        return Term.query(Kind.QUERY, Select.read(inside, depth));
      }
      require(!inside.isEmpty());
      return joined(Kind.ROW, list(inside, depth));
    }
    if (sql.accept("NULL")) {
      return Term.NULL;
    }
    if (sql.acceptAny("TRUE", "FALSE")) {
      return Term.CONSTANT;
    }
    if (sql.accept("CASE")) {
      return caseOf(sql, depth);
    }
    if (sql.accept("EXISTS")) {
      return Term.query(Kind.EXISTS, Select.read(sql.parenthesised().unwrapped(), depth));
    }
    if (sql.accept("CAST")) {
      Span inside = sql.parenthesised();
      Term operand = read(inside, depth);
      inside.expect("AS");
      Term cast = Casts.read(operand, inside);
      inside.expectEnd();
      return cast;
    }
    if (sql.isAnyOf("DATE", "TIME", "TIMESTAMP", "INTERVAL") && sql.isValue(1)) {
      boolean interval = sql.startsWith("INTERVAL");
      sql.skip();
      Term typed = Term.of(Kind.VARYING, value(sql));
      if (interval && Words.TIME_UNITS.contains(sql.word())) {
        sql.skip();
      }
      return typed;
    }
    if (sql.is(0, Lexed.Kind.WORD) && sql.word(1).equals("(")) {
      return call(sql, depth);
    }
    if (sql.is(0, Lexed.Kind.VARIABLE) || Words.isBareFunction(sql.word(), sql.tokens.family)) {
      sql.skip();
      return Term.of(Kind.VARYING);
    }
    require(sql.isUnreservedName(0));
    return Term.column(sql.path());
  }

  static Term value(Span sql) {
    require(sql.isValue(0));
    int token = sql.position();
    boolean unsteady = sql.is(0, Lexed.Kind.PARAMETER) || sql.tokens.mayNameATime(token);
    sql.skip();
    int index = sql.tokens.valueIndex(token);
    return index < 0 ? Term.CONSTANT : Term.value(new Value(index, null), unsteady);
  }

  private static Term caseOf(Span sql, int depth) {
    List<Term> conditions = new ArrayList<>();
    List<Term> operands = new ArrayList<>();
    if (!sql.startsWith("WHEN")) {
      conditions.add(read(sql, depth));
    }
    do {
      sql.expect("WHEN");
      conditions.add(read(sql, depth));
      sql.expect("THEN");
      operands.add(read(sql, depth));
    } while (sql.startsWith("WHEN"));
    operands.add(sql.accept("ELSE") ? read(sql, depth) : Term.NULL);
    sql.expect("END");
    operands.add(0, Term.of(Kind.PURE, conditions));
    return Term.of(Kind.CASE, operands);
  }

  private static Term call(Span sql, int depth) {
    String function = sql.word();
    sql.skip();
    Span arguments = sql.inside();
    if (function.equals("EXTRACT")) {
      arguments.identifier();
      arguments.expect("FROM");
    } else if (function.equals("COUNT") && arguments.size() == 1) {
      arguments.accept("*");
    }
    arguments.accept("DISTINCT");
    // Elsewhere these could be a user's functions, which need not return an argument.
    require(
        !sql.isFamily(Family.POSTGRESQL) || !(function.equals("IF") || function.equals("IFNULL")));
    List<Term> operands = list(arguments, depth);
    return function.equals("ROW") ? Term.of(Kind.ROW, operands) : Term.call(function, operands);
  }
}
