package io.bloomgate.sql;

import io.bloomgate.sql.Term.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** That a column equals one of some values: what a row must meet for a condition to be true. */
final class Equality {
  final Term column;
  final boolean caseFolded;
  final List<Value> keys;

  /** Whether the condition says nothing more than this. */
  final boolean exact;

  private Equality(Term column, boolean caseFolded, List<Value> keys, boolean exact) {
    this.column = column;
    this.caseFolded = caseFolded;
    this.keys = keys;
    this.exact = exact;
  }

  /** The equalities that hold in every row for which the condition is true. */
  static List<Equality> impliedBy(Term condition, Tokens tokens) {
    List<Equality> implied = new ArrayList<>();
    List<Term> operands = condition.operands;
    if (condition.kind == Kind.EQUALS) {
      Equality equality = of(operands.get(0), operands.subList(1, operands.size()));
      if (equality == null && operands.size() == 2) {
        equality = of(operands.get(1), Collections.singletonList(operands.get(0)));
      }
      if (equality != null) {
        implied.add(equality);
      }
    } else if (condition.kind == Kind.AND) {
      for (Term conjunct : operands) {
        for (Equality part : impliedBy(conjunct, tokens)) {
          implied.add(new Equality(part.column, part.caseFolded, part.keys, false));
        }
      }
    } else if (condition.kind == Kind.OR) {
      List<List<Equality>> branches = new ArrayList<>();
      for (Term branch : operands) {
        branches.add(impliedBy(branch, tokens));
      }
      for (Equality candidate : branches.get(0)) {
        Equality common = candidate.inEvery(branches, tokens);
        if (common != null) {
          implied.add(common);
        }
      }
    }
    return implied;
  }

  private static @Nullable Equality of(Term left, List<Term> values) {
    if (left.bare().kind != Kind.COLUMN) {
      return null;
    }
    boolean caseFolded = left.foldsCase();
    boolean exact = left.kind != Kind.BINARY;
    List<Value> keys = new ArrayList<>(values.size());
    for (Term term : values) {
      Value key = term.bare().value;
      if (key == null) {
        return null;
      }
      keys.add(key);
      caseFolded |= term.foldsCase();
      exact &= term.kind != Kind.BINARY;
    }
    return new Equality(left.bare(), caseFolded, keys, exact);
  }

  private @Nullable Equality inEvery(List<List<Equality>> branches, Tokens tokens) {
    List<Value> allKeys = new ArrayList<>();
    boolean allExact = true;
    for (List<Equality> branch : branches) {
      Equality same = sameColumnIn(branch);
      tokens.spend(branch.size() + (same == null ? 0 : same.keys.size()));
      if (same == null) {
        return null;
      }
      allKeys.addAll(same.keys);
      allExact &= same.exact;
    }
    return new Equality(column, caseFolded, allKeys, allExact);
  }

  private @Nullable Equality sameColumnIn(List<Equality> branch) {
    for (Equality other : branch) {
      if (other.caseFolded == caseFolded && other.column.path.equals(column.path)) {
        return other;
      }
    }
    return null;
  }
}
