package io.bloomgate.sql;

import io.bloomgate.sql.Term.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** That a column equals one of some values: what a row must meet for a condition to be true. */
final class Equality {
  final Term column;
  final Comparison comparison;
  final List<Value> keys;

  /** Shared by the equalities whose n-th keys go together. */
  final @Nullable Term pairing;

  /** If the condition says nothing but such equalities: how many. Otherwise 0. */
  final int among;

  private Equality(
      Term column, Comparison comparison, List<Value> keys, @Nullable Term pairing, int among) {
    this.column = column;
    this.comparison = comparison;
    this.keys = keys;
    this.pairing = pairing;
    this.among = among;
  }

  /** The equalities that hold in every row for which the condition is true. */
  static List<Equality> impliedBy(Term condition, Tokens tokens) {
    List<Equality> implied = new ArrayList<>();
    List<Term> operands = condition.operands;
    boolean complete = true;
    if (condition.kind == Kind.EQUALS) {
      List<List<Term>> comparisons = byPosition(operands);
      for (List<Term> terms : comparisons) {
        Equality equality = of(terms.get(0), terms.subList(1, terms.size()), condition);
        if (equality == null && terms.size() == 2) {
          equality = of(terms.get(1), terms.subList(0, 1), condition);
        }
        complete &= equality != null && equality.comparison != Comparison.BYTES;
        if (equality != null) {
          implied.add(equality);
        }
      }
    } else if (condition.kind == Kind.AND) {
      for (Term conjunct : operands) {
        List<Equality> parts = impliedBy(conjunct, tokens);
        complete &= !parts.isEmpty() && parts.get(0).among > 0;
        implied.addAll(parts);
      }
    } else if (condition.kind == Kind.OR) {
      List<List<Equality>> branches = new ArrayList<>();
      for (Term branch : operands) {
        branches.add(impliedBy(branch, tokens));
      }
      for (Equality candidate : branches.get(0)) {
        Equality common = candidate.inEvery(branches, condition, tokens);
        if (common != null) {
          implied.add(common);
        }
      }
      complete =
          branches.stream()
              .allMatch(branch -> !branch.isEmpty() && branch.get(0).among == implied.size());
    }
    int among = complete ? implied.size() : 0;
    tokens.spend(implied.size());
    implied.replaceAll(
        each -> new Equality(each.column, each.comparison, each.keys, each.pairing, among));
    return implied;
  }

  /**
   * A comparison of row values as one comparison for each of their positions; any other as itself.
   */
  static List<List<Term>> byPosition(List<Term> operands) {
    int width = operands.get(0).operands.size();
    List<List<Term>> positions = new ArrayList<>();
    if (!operands.stream()
        .allMatch(term -> term.kind == Kind.ROW && term.operands.size() == width)) {
      positions.add(operands);
      return positions;
    }
    for (int i = 0; i < width; i++) {
      positions.add(new ArrayList<>());
      for (Term row : operands) {
        positions.get(i).add(row.operands.get(i));
      }
    }
    return positions;
  }

  private static @Nullable Equality of(Term left, List<Term> values, Term condition) {
    if (left.bare().kind != Kind.COLUMN) {
      return null;
    }
    boolean keyCase = false;
    boolean bytes = left.kind == Kind.BINARY;
    List<Value> keys = new ArrayList<>(values.size());
    for (Term term : values) {
      Value key = term.bare().value;
      if (key == null) {
        return null;
      }
      keys.add(key);
      keyCase |= term.foldsCase();
      bytes |= term.kind == Kind.BINARY;
    }
    Comparison comparison =
        left.foldsCase()
            ? Comparison.COLUMN_CASE
            : keyCase ? Comparison.KEY_CASE : bytes ? Comparison.BYTES : Comparison.PLAIN;
    return new Equality(left.bare(), comparison, keys, condition, 0);
  }

  private @Nullable Equality inEvery(List<List<Equality>> branches, Term or, Tokens tokens) {
    List<Value> allKeys = new ArrayList<>();
    for (List<Equality> branch : branches) {
      Equality same = sameColumnIn(branch);
      tokens.spend(branch.size() + (same == null ? 0 : same.keys.size()));
      if (same == null) {
        return null;
      }
      allKeys.addAll(same.keys);
    }
    boolean oneEach =
        allKeys.size() == branches.size() && allKeys.stream().noneMatch(key -> key.isArray);
    return new Equality(column, comparison, allKeys, oneEach ? or : null, 0);
  }

  private @Nullable Equality sameColumnIn(List<Equality> branch) {
    for (Equality other : branch) {
      if (other.comparison == comparison && other.column.path.equals(column.path)) {
        return other;
      }
    }
    return null;
  }
}
