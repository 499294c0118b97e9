package io.bloomgate.sql;

import java.util.ArrayList;
import java.util.List;

/** Reads which values an expression can have. */
final class Sources {
  /** What the columns that an expression names stand for. */
  interface Scope {
    /** The term is a column, or MySQL's {@code VALUES(column)}. */
    Source resolve(Term term);
  }

  static final Scope STANDING_ALONE = term -> Source.COMPUTED;

  private Sources() {}

  static Source read(Span expression, Scope scope) {
    if (expression.size() == 1 && expression.startsWith("DEFAULT")) {
      return Source.DEFAULT;
    }
    Term term = Terms.readAll(expression);
    if (term == null) {
      return Source.COMPUTED;
    }
    List<Source> choices = new ArrayList<>(1);
    collect(term, scope, choices);
    return anyOf(choices, expression.tokens);
  }

  static Source anyOf(List<Source> choices, Tokens tokens) {
    if (choices.size() == 1) {
      return choices.get(0);
    }
    for (Source choice : choices) {
      tokens.spend(choice.values.size() + choice.formulas.size());
    }
    return Source.anyOf(choices);
  }

  private static void collect(Term term, Scope scope, List<Source> choices) {
    List<Term> operands = term.operands;
    if (term.value != null) {
      choices.add(Source.of(term.value));
    } else if (term.kind == Term.Kind.NULL) {
      choices.add(Source.NULL);
    } else if (term.kind == Term.Kind.COLUMN
        || (term.calls("VALUES", 1) && operands.get(0).kind == Term.Kind.COLUMN)) {
      choices.add(scope.resolve(term));
    } else if (term.kind == Term.Kind.CASE) {
      for (Term result : operands.subList(1, operands.size())) {
        collect(result, scope, choices);
      }
    } else if (term.calls("COALESCE", operands.size()) || term.calls("IFNULL", 2)) {
      for (Term operand : operands) {
        collect(operand, scope, choices);
      }
    } else if (term.calls("IF", 3)) {
      collect(operands.get(1), scope, choices);
      collect(operands.get(2), scope, choices);
    } else if (term.calls("NULLIF", 2)) {
      collect(operands.get(0), scope, choices);
      choices.add(Source.NULL);
    } else if (term.calls("LAST_INSERT_ID", 1)) {
      collect(operands.get(0), scope, choices);
    } else {
      Formula formula = Formula.of(term);
      choices.add(formula == null ? Source.COMPUTED : Source.of(formula));
    }
  }
}
