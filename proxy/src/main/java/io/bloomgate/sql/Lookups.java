package io.bloomgate.sql;

import io.bloomgate.sql.Select.From;
import io.bloomgate.sql.Select.Join;
import io.bloomgate.sql.Term.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a SELECT's result is fixed.
 *
 * <p>A match empties the rows that FROM and WHERE give. The result is then empty too, or, under an
 * aggregate, one row that must be computed from constants alone. A SELECT without a table is one
 * such row, and may draw on a single subquery that is a lookup itself.
 */
final class Lookups {
  private final Tokens tokens;

  private Lookups(Tokens tokens) {
    this.tokens = tokens;
  }

  static @Nullable Lookup read(Span sql) {
    try {
      Select select = Select.readWith(sql.unwrapped());
      Lookups lookups = new Lookups(sql.tokens);
      List<Match> matches = lookups.fixing(select);
      if (matches.isEmpty()) {
        return null;
      }
      Uses uses = new Uses(select, sql.tokens);
      return new Lookup(matches, !lookups.hasNoRows(select), uses.inLabel(), uses.all());
    } catch (NotUnderstood e) {
      return null;
    }
  }

  /** The one key that every row removed under this WHERE clause has, or null. */
  static @Nullable Match deletedKey(TableReference table, Span where) {
    return plainEqualities(table, where)
        .filter(equality -> equality.keys.size() == 1)
        .map(equality -> new Match(table.name, table, equality, true))
        .findFirst()
        .orElse(null);
  }

  /**
   * The columns that hold one of some values in each of the table's rows that meet the WHERE
   * clause.
   */
  static Map<Identifier, List<Value>> equalities(TableReference table, Span where) {
    Map<Identifier, List<Value>> values = new HashMap<>();
    plainEqualities(table, where)
        .forEach(equality -> values.putIfAbsent(equality.column.columnName(), equality.keys));
    return values;
  }

  private static Stream<Equality> plainEqualities(TableReference table, Span where) {
    Term condition = Terms.readAll(where);
    if (condition == null) {
      return Stream.empty();
    }
    List<From> from = Collections.singletonList(new From(table.name, null, table.exposed, false));
    return Equality.impliedBy(condition, where.tokens).stream()
        .filter(
            equality ->
                equality.comparison == Comparison.PLAIN
                    && !From.owning(equality.column, from, where.tokens).isEmpty());
  }

  /** The matches that each decide the result alone when their keys are absent. */
  private List<Match> fixing(Select select) {
    List<Term> result = new ArrayList<>(select.items);
    if (select.having != null) {
      result.add(select.having);
    }
    List<Match> emptying = emptying(select);
    if (!isAggregate(select) && !emptying.isEmpty()) {
      return emptying;
    }
    if (select.from.isEmpty() && emptying.isEmpty() && select.where != null) {
      result.add(select.where);
    }
    List<Select> subqueries = new ArrayList<>();
    for (Term term : result) {
      if (!isSteady(term, !emptying.isEmpty(), subqueries)) {
        return Collections.emptyList();
      }
    }
    if (subqueries.isEmpty()) {
      return emptying;
    }
    boolean wraps = select.from.isEmpty() && emptying.isEmpty() && subqueries.size() == 1;
    return wraps ? fixing(subqueries.get(0)) : Collections.emptyList();
  }

  private boolean hasNoRows(Select select) {
    return !isAggregate(select) && !emptying(select).isEmpty();
  }

  /** Whether the SELECT makes one group of all its rows, even of none. */
  private static boolean isAggregate(Select select) {
    return select.groupBy.isEmpty()
        && (select.having != null || anyAggregates(select.items) || anyAggregates(select.orderBy));
  }

  private static boolean anyAggregates(List<Term> terms) {
    return Term.of(Kind.PURE, terms).holds(Functions::isAggregate);
  }

  /** Whether the term has one value for ever, given the results of the subqueries it adds. */
  private static boolean isSteady(Term term, boolean overNoRows, List<Select> subqueries) {
    if (term.kind == Kind.VARYING
        || Functions.varies(term)
        || term.unsteady
        || term.kind == Kind.COLUMN) {
      return false;
    }
    if (Functions.isAggregate(term)) {
      return overNoRows && !term.holds(part -> part.unsteady);
    }
    if (term.query != null) {
      subqueries.add(term.query);
    }
    for (Term operand : term.operands) {
      if (!isSteady(operand, overNoRows, subqueries)) {
        return false;
      }
    }
    return true;
  }

  /** The matches that each leave no row after FROM and WHERE when their keys are absent. */
  private List<Match> emptying(Select select) {
    tokens.spend(1);
    List<Match> matches = new ArrayList<>();
    boolean plain = select.having == null && !select.hasOffset;
    if (select.where != null) {
      // An equality is not true of the nulls that an outer join adds, so any table will do.
      boolean bareNames = !select.mergesColumns;
      addMatches(select.where, select.from, bareNames, plain && select.from.size() == 1, matches);
      addSubqueries(select.where, plain && select.from.isEmpty(), matches);
    }
    if (select.allOptional) {
      return matches;
    }
    for (Join join : select.joins) {
      if (!join.optional) {
        // Servers differ in which tables a bare name in ON can mean.
        addMatches(
            join.condition, select.from.subList(join.first, join.end), false, false, matches);
      }
    }
    for (From entry : select.from) {
      if (entry.derived != null && !entry.optional) {
        addInner(entry.derived, plain && select.from.size() == 1 && select.where == null, matches);
      }
    }
    return matches;
  }

  private void addMatches(
      Term condition, List<From> from, boolean bareNames, boolean alone, List<Match> matches) {
    for (Equality equality : Equality.impliedBy(condition, tokens)) {
      if (bareNames || equality.column.path.size() > 1) {
        for (From owner : From.owning(equality.column, from, tokens)) {
          if (owner.table != null) {
            matches.add(new Match(owner.table, owner, equality, alone));
          }
        }
      }
    }
  }

  private void addSubqueries(Term condition, boolean alone, List<Match> matches) {
    if (condition.kind == Kind.AND) {
      for (Term conjunct : condition.operands) {
        addSubqueries(conjunct, false, matches);
      }
    } else if (condition.kind == Kind.EXISTS && condition.query != null) {
      addInner(condition.query, alone && condition.operands.isEmpty(), matches);
    }
  }

  private void addInner(Select inner, boolean alone, List<Match> matches) {
    if (!isAggregate(inner)) {
      for (Match match : emptying(inner)) {
        tokens.spend(1);
        matches.add(alone ? match : match.amongOthers());
      }
    }
  }
}
