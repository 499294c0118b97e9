package io.bloomgate.sql;

import static java.util.Collections.emptyList;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node of an expression. It tells apart only what lookups and writes need. */
final class Term {
  enum Kind {
    /** A parameter or lifted literal, perhaps under a cast that is understood. */
    VALUE,
    NULL,
    COLUMN,
    AND,
    OR,
    /** The first operand equals one of the others: {@code =} and {@code IN}. */
    EQUALS,
    /** The first operand is compared with the others in any other way. */
    COMPARES,
    /** The first operand holds all the conditions; the others are the results. */
    CASE,
    CALL,
    /** MySQL's comparison by bytes. */
    BINARY,
    /** A row value: {@code (a, b)}. */
    ROW,
    /** A subquery used as a value. */
    QUERY,
    /** True only if the query has a row: EXISTS and IN. */
    EXISTS,
    /** Any other function of its operands alone. */
    PURE,
    /** Has no side effect, but may differ from one execution to the next. */
    VARYING
  }

  static final Term NULL = of(Kind.NULL);
  static final Term CONSTANT = of(Kind.PURE);

  final Kind kind;
  final List<Term> operands;
  final String function;
  final List<Identifier> path;
  final @Nullable Value value;
  final @Nullable Select query;

  /** For a value: whether it is a parameter, or a literal such as 'now'. */
  final boolean unsteady;

  private Term(
      Kind kind,
      List<Term> operands,
      String function,
      List<Identifier> path,
      @Nullable Value value,
      @Nullable Select query,
      boolean unsteady) {
    this.kind = kind;
    this.operands = operands;
    this.function = function;
    this.path = path;
    this.value = value;
    this.query = query;
    this.unsteady = unsteady;
  }

  static Term of(Kind kind, Term... operands) {
    return of(kind, Arrays.asList(operands));
  }

  static Term of(Kind kind, List<Term> operands) {
    return new Term(kind, operands, "", emptyList(), null, null, false);
  }

  static Term value(Value value, boolean unsteady) {
    return new Term(Kind.VALUE, emptyList(), "", emptyList(), value, null, unsteady);
  }

  static Term column(List<Identifier> path) {
    return new Term(Kind.COLUMN, emptyList(), "", path, null, null, false);
  }

  static Term call(String function, List<Term> arguments) {
    return new Term(Kind.CALL, arguments, function, emptyList(), null, null, false);
  }

  static Term query(Kind kind, Select query, Term... operands) {
    return new Term(kind, Arrays.asList(operands), "", emptyList(), null, query, false);
  }

  boolean calls(String name, int arguments) {
    return function.equals(name) && operands.size() == arguments;
  }

  boolean foldsCase() {
    return calls("LOWER", 1) || calls("UPPER", 1);
  }

  /** The operand of lower, upper or BINARY; otherwise this term. */
  Term bare() {
    return foldsCase() || kind == Kind.BINARY ? operands.get(0) : this;
  }

  /** Whether this term or a part of it, outside subqueries, passes the test. */
  boolean holds(Predicate<Term> test) {
    for (Term operand : operands) {
      if (operand.holds(test)) {
        return true;
      }
    }
    return test.test(this);
  }

  Identifier columnName() {
    return path.get(path.size() - 1);
  }
}
