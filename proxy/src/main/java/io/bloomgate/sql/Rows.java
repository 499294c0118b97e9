package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values that a VALUES list or a query can give, by position. */
final class Rows {
  private static final int MAX_DEPTH = 20;

  final List<Source> sources = new ArrayList<>();
  final List<List<Source>> each = new ArrayList<>();

  /** Whether a branch selects from a table, and so may give its values many times. */
  boolean repeat;

  private final Sources.Scope scope;
  private final List<List<Source>> positions = new ArrayList<>();
  private final List<@Nullable Identifier> labels = new ArrayList<>();

  private Rows(Sources.Scope scope) {
    this.scope = scope;
  }

  /** Null when not even the number of columns can be told. Leaves the span as it was. */
  static @Nullable Rows read(Span query, Sources.Scope scope) {
    Rows rows = new Rows(scope);
    try {
      rows.query(query.copy(), 0);
    } catch (NotUnderstood e) {
      return null;
    }
    for (List<Source> position : rows.positions) {
      rows.sources.add(Sources.anyOf(position, query.tokens));
    }
    return rows;
  }

  /** The columns of a MERGE's source, where that is {@code (rows) alias [(columns)] ON ...}. */
  static Sources.Scope scopeOf(Span source, Identifier target) {
    Rows rows = source.startsWith("(") ? read(source.inside(), Sources.STANDING_ALONE) : null;
    Identifier alias = rows == null ? null : source.alias();
    if (rows == null || alias == null || alias.resembles(target)) {
      return Sources.STANDING_ALONE;
    }
    List<Span> renamed = source.startsWith("(") ? source.inside().split() : new ArrayList<>();
    Tokens tokens = source.tokens;
    Map<String, Source> columns = new HashMap<>();
    for (int i = 0; i < rows.sources.size(); i++) {
      Identifier label = i < renamed.size() ? renamed.get(i).identifier() : rows.labels.get(i);
      if (label != null) {
        columns.merge(tokens.columnKey(label), rows.sources.get(i), (a, b) -> Source.COMPUTED);
      }
    }
    return term ->
        term.path.size() == 2 && tokens.isSameTable(term.path.get(0), alias)
            ? columns.getOrDefault(tokens.columnKey(term.path.get(1)), Source.COMPUTED)
            : Source.COMPUTED;
  }

  /** Whatever the set operator, each row of the result is a row of some branch. */
  private void query(Span sql, int depth) {
    require(depth < MAX_DEPTH);
    do {
      sql.acceptAny("ALL", "DISTINCT");
      Span branch = sql.until("UNION", "EXCEPT", "INTERSECT", "MINUS");
      if (branch.startsWith("(")) {
        query(branch.inside(), depth + 1);
        branch.expectEnd();
      } else if (branch.acceptAny("VALUES", "VALUE")) {
        do {
          branch.accept("ROW");
          row(branch.parenthesised().split(), false);
        } while (branch.accept(","));
        branch.expectEnd();
      } else {
        branch.expect("SELECT");
        branch.acceptAny("ALL", "DISTINCT");
        row(branch.until("FROM", "WHERE").split(), true);
        repeat |= branch.startsWith("FROM");
      }
    } while (sql.acceptAny("UNION", "EXCEPT", "INTERSECT", "MINUS"));
  }

  private void row(List<Span> items, boolean selected) {
    boolean first = each.isEmpty();
    List<Source> row = new ArrayList<>(items.size());
    each.add(row);
    require(first || items.size() == positions.size());
    for (int i = 0; i < items.size(); i++) {
      Span item = items.get(i);
      Span expression = selected ? item.take(item.size() - aliasLength(item)) : item;
      require(!expands(expression));
      if (first) {
        positions.add(new ArrayList<>());
        labels.add(selected ? item.alias() : null);
      }
      // A query may have a table of its own under the name that a MERGE's source has.
      row.add(Sources.read(expression, selected ? Sources.STANDING_ALONE : scope));
      positions.get(i).add(row.get(i));
    }
  }

  private static int aliasLength(Span item) {
    int last = item.size() - 1;
    if (last > 1 && item.word(last - 1).equals("AS") && item.isName(last)) {
      return 2;
    }
    boolean afterOperand =
        item.isValue(last - 1)
            || item.word(last - 1).equals(")")
            || item.word(last - 2).equals(".");
    // H2 reads "? DAY" as an interval.
    boolean isAlias = item.isUnreservedName(last) && !Words.TIME_UNITS.contains(item.word(last));
    return last > 0 && afterOperand && isAlias ? 1 : 0;
  }

  /** A star stands for any number of columns, and so moves all that follow it. */
  private static boolean expands(Span item) {
    int last = item.size() - 1;
    while (last > 0 && item.word(last).equals(")")) {
      last--;
    }
    // PostgreSQL expands (t.*) too; count(*) is one column.
    return item.word(last).equals("*") && !item.word(last - 1).equals("(");
  }
}
