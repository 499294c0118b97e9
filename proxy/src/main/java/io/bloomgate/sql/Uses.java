package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Select.From;
import io.bloomgate.sql.Term.Kind;
import io.bloomgate.sql.Use.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Visits every term of a lookup, to give each value its role and to refuse any side effect. */
final class Uses {
  private final Tokens tokens;
  private final List<Use> uses = new ArrayList<>();

  /** The selects around the term in hand, outermost first. */
  private final List<Select> scopes = new ArrayList<>();

  private boolean inLabel;

  /** How many enclosing select items have no alias. */
  private int unaliased;

  /** How many enclosing selects could claim an aggregate as their own. */
  private int claimants;

  Uses(Select select, Tokens tokens) {
    this.tokens = tokens;
    for (int i = 0; i < tokens.valueCount(); i++) {
      uses.add(new Use(Role.FIXED, new Value(i, null), null, null));
    }
    visit(select);
  }

  List<Use> all() {
    return uses;
  }

  boolean inLabel() {
    return inLabel;
  }

  private void visit(Select select) {
    scopes.add(select);
    select.withQueries.forEach(this::visit);
    for (From entry : select.from) {
      if (entry.derived != null) {
        visit(entry.derived);
      }
    }
    for (Select.Join join : select.joins) {
      visit(join.condition, true);
    }
    if (select.where != null) {
      visit(select.where, true);
    }
    for (Term term : select.groupBy) {
      // A server may drop a constant from GROUP BY, and with it the rule "no rows, no groups".
      require(term.value != null || term.holds(part -> part.kind == Kind.COLUMN));
    }
    visitResult(select.groupBy, select);
    visitResult(select.aliased, select);
    unaliased++;
    visitResult(select.unaliased, select);
    unaliased--;
    visitResult(select.orderBy, select);
    if (select.having != null) {
      visitResult(Collections.singletonList(select.having), select);
    }
    for (Term limit : select.limits) {
      if (limit.value != null) {
        uses.set(limit.value.index, new Use(Role.LIMIT, limit.value, null, null));
      }
    }
    scopes.remove(scopes.size() - 1);
  }

  private void visitResult(List<Term> terms, Select select) {
    for (Term term : terms) {
      // An aggregate over an outer query's columns gives that query one row, even of none.
      require(claimants == 0 || !term.holds(part -> aggregatesOthers(part, select)));
      claimants += select.from.isEmpty() ? 0 : 1;
      visit(term, false);
      claimants -= select.from.isEmpty() ? 0 : 1;
    }
  }

  private boolean aggregatesOthers(Term term, Select select) {
    return Functions.isAggregate(term)
        && term.holds(
            part ->
                part.query != null
                    || (part.kind == Kind.COLUMN
                        && (part.path.size() == 1
                            || From.owning(part, select.from, tokens).isEmpty())));
  }

  private void visit(Term term, boolean inCondition) {
    tokens.spend(1);
    require(term.kind != Kind.CALL || Functions.isAllowed(term));
    // In a condition, an aggregate can only be an enclosing query's.
    require(!(inCondition && Functions.isAggregate(term)));
    // Some modes read this column as a sequence's next value.
    require(term.kind != Kind.COLUMN || !Chars.upper(term.columnName().text).equals("NEXTVAL"));
    inLabel |= term.value != null && inCondition && unaliased > 0;
    if (term.query != null) {
      visit(term.query);
    }
    List<Term> operands = term.operands;
    for (Term operand : operands) {
      visit(operand, inCondition);
    }
    if (inCondition && (term.kind == Kind.EQUALS || term.kind == Kind.COMPARES)) {
      for (List<Term> terms : Equality.byPosition(operands)) {
        compare(terms.get(0).bare(), terms.subList(1, terms.size()));
        if (terms.size() == 2) {
          compare(terms.get(1).bare(), terms.subList(0, 1));
        }
      }
    }
  }

  private void compare(Term column, List<Term> values) {
    // Without a table the condition is a part of the result, and its "column" an outer one.
    if (column.kind == Kind.COLUMN && !scopes.get(scopes.size() - 1).from.isEmpty()) {
      Name table = tableOf(column);
      for (Term term : values) {
        Value value = term.bare().value;
        if (value != null && !value.isArray) {
          uses.set(value.index, new Use(Role.COMPARED, value, column.columnName(), table));
        }
      }
    }
  }

  private @Nullable Name tableOf(Term column) {
    List<From> owners = From.owning(column, scopes.get(scopes.size() - 1).from, tokens);
    return owners.size() == 1 ? owners.get(0).table : null;
  }
}
