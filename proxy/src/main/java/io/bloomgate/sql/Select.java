package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One SELECT of the strict grammar. That has no recursive or nested WITH, set operator, window,
 * grouping set, INTO, locking clause, sample or table function.
 */
final class Select {
  /** One table or derived table of the FROM clause. */
  static final class From {
    final @Nullable Name table;
    final @Nullable Select derived;
    final @Nullable Identifier exposed;

    /** Whether the join keeps its other side's rows when this one has none. */
    final boolean optional;

    From(
        @Nullable Name table,
        @Nullable Select derived,
        @Nullable Identifier exposed,
        boolean optional) {
      this.table = table;
      this.derived = derived;
      this.exposed = exposed;
      this.optional = optional;
    }

    /** The entries that a column may belong to. A qualified one has at most one. */
    static List<From> owning(Term column, List<From> entries, Tokens tokens) {
      tokens.spend(entries.size());
      if (column.path.size() == 1) {
        return entries;
      }
      Name qualifier = Name.of(column.path.subList(0, column.path.size() - 1));
      List<From> owners = new ArrayList<>(1);
      for (From entry : entries) {
        if (entry.exposed != null && entry.exposed.resembles(qualifier.simple)) {
          owners.add(entry);
        }
      }
      // A name that only resembles this one may be that of an enclosing query's table.
      if (owners.size() != 1 || !owners.get(0).isSurely(qualifier, tokens)) {
        owners.clear();
      }
      return owners;
    }

    private boolean isSurely(Name qualifier, Tokens tokens) {
      return tokens.isSameTable(exposed, qualifier.simple)
          && (qualifier.schema == null
              || (table != null
                  && table.simple.equals(exposed)
                  && tokens.isSameTable(table.schema, qualifier.schema)));
    }
  }

  /** An ON condition, which sees the FROM entries from {@code first} to before {@code end}. */
  static final class Join {
    final Term condition;
    final int first;
    final int end;
    final boolean optional;

    Join(Term condition, int first, int end, boolean optional) {
      this.condition = condition;
      this.first = first;
      this.end = end;
      this.optional = optional;
    }
  }

  private static final int MAX_TABLES = 64;
  private static final int MAX_WITH_QUERIES = 8;

  final List<Select> withQueries = new ArrayList<>();
  final List<Term> items = new ArrayList<>();
  final List<Term> aliased = new ArrayList<>();
  final List<Term> unaliased = new ArrayList<>();
  final List<From> from = new ArrayList<>();
  final List<Join> joins = new ArrayList<>();
  final List<Term> groupBy = new ArrayList<>();
  final List<Term> orderBy = new ArrayList<>();
  final List<Term> limits = new ArrayList<>();
  @Nullable Term where;
  @Nullable Term having;
  boolean hasOffset;

  /** After a RIGHT or FULL join, any earlier table may be missing from a row. */
  boolean allOptional;

  /** USING and NATURAL make one column of two. */
  boolean mergesColumns;

  private final int depth;

  private Select(int depth) {
    this.depth = depth;
  }

  /** Takes the whole span. */
  static Select read(Span sql, int depth) {
    Select select = new Select(depth + 2);
    select.clauses(sql);
    return select;
  }

  /**
   * As {@link #read}, for a whole statement. Each use of a WITH query counts as a derived table.
   */
  static Select readWith(Span sql) {
    List<Select> queries = new ArrayList<>();
    if (sql.accept("WITH")) {
      do {
        Identifier name = sql.identifier();
        if (sql.startsWith("(")) {
          sql.skip();
        }
        sql.expect("AS");
        sql.skipAll("NOT", "MATERIALIZED");
        Select query = read(sql.parenthesised(), 0);
        queries.add(query);
        require(queries.size() <= MAX_WITH_QUERIES);
        sql.tokens.withQueries.put(name, query);
      } while (sql.accept(","));
    }
    Select select = read(sql, 0);
    select.withQueries.addAll(queries);
    return select;
  }

  /** The WITH query that the name means, or null if it means a table. */
  private static @Nullable Select withQuery(Name name, Span sql) {
    for (Map.Entry<Identifier, Object> query : sql.tokens.withQueries.entrySet()) {
      if (name.schema == null && query.getKey().resembles(name.simple)) {
        require(sql.tokens.isSameTable(query.getKey(), name.simple));
        return (Select) query.getValue();
      }
    }
    return null;
  }

  private void clauses(Span sql) {
    sql.expect("SELECT");
    sql.acceptAny("ALL", "DISTINCT");
    if (sql.isFamily(Family.MYSQL)) {
      sql.skipAll("SQL_NO_CACHE", "SQL_CACHE", "STRAIGHT_JOIN");
    } else if (sql.startsWith("TOP") && !sql.isFamily(Family.POSTGRESQL)) {
      sql.skip();
      limit(sql);
    }
    do {
      item(sql);
    } while (sql.accept(","));
    if (sql.accept("FROM")) {
      do {
        joinedTables(sql, false, depth);
      } while (sql.accept(","));
    }
    where = sql.accept("WHERE") ? Terms.read(sql, depth) : null;
    if (sql.accept("GROUP", "BY")) {
      do {
        groupBy.add(Terms.read(sql, depth));
      } while (sql.accept(","));
    }
    having = sql.accept("HAVING") ? Terms.read(sql, depth) : null;
    if (sql.accept("ORDER", "BY")) {
      do {
        orderBy.add(Terms.read(sql, depth));
        sql.acceptAny("ASC", "DESC");
        require(!sql.accept("NULLS") || sql.acceptAny("FIRST", "LAST"));
      } while (sql.accept(","));
    }
    paging(sql);
    sql.expectEnd();
  }

  private void item(Span sql) {
    Span star = sql.copy();
    while (star.isName(0) && star.word(1).equals(".")) {
      star.take(2);
    }
    if (star.accept("*")) {
      sql.take(sql.size() - star.size());
      items.add(Term.of(Term.Kind.VARYING));
      return;
    }
    Term item = Terms.read(sql, depth);
    items.add(item);
    if (sql.isFamily(Family.MYSQL) && sql.startsWith("AS") && sql.is(1, Lexed.Kind.STRING)) {
      sql.take(2);
      aliased.add(item);
    } else {
      (sql.alias() == null ? unaliased : aliased).add(item);
    }
  }

  private void joinedTables(Span sql, boolean optional, int depth) {
    int first = from.size();
    table(sql, optional, depth);
    while (startsJoin(sql)) {
      boolean natural = sql.accept("NATURAL");
      boolean cross = sql.accept("CROSS");
      allOptional |= sql.isAnyOf("RIGHT", "FULL");
      boolean outer = sql.acceptAny("LEFT", "RIGHT", "FULL");
      sql.accept(outer ? "OUTER" : "INNER");
      sql.expect("JOIN");
      table(sql, optional || outer, depth);
      if (natural) {
        mergesColumns = true;
      } else if (sql.accept("USING")) {
        mergesColumns = true;
        sql.parenthesised();
      } else if (!cross) {
        // Without ON here, a later ON would nest the joins in a way that we do not follow.
        sql.expect("ON");
        joins.add(new Join(Terms.read(sql, depth), first, from.size(), optional || outer));
      }
    }
  }

  private static boolean startsJoin(Span sql) {
    return sql.isAnyOf("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL");
  }

  private void table(Span sql, boolean optional, int depth) {
    require(depth < Terms.MAX_DEPTH && from.size() < MAX_TABLES);
    if (sql.startsWith("(", "SELECT")) {
      from.add(new From(null, read(sql.inside(), depth), sql.alias(), optional));
      if (sql.startsWith("(")) {
        sql.skip();
      }
    } else if (sql.startsWith("(")) {
      Span inside = sql.inside();
      joinedTables(inside, optional, depth + 1);
      inside.expectEnd();
    } else {
      TableReference table = TableReference.read(sql);
      Select query = withQuery(table.name, sql);
      if (query != null) {
        from.add(new From(null, query, table.exposed, optional));
      } else if (!TableReference.isDual(table.name, sql.tokens.family)) {
        from.add(new From(table.name, null, table.exposed, optional));
      } else {
        // Joined with other tables, it could be the preserved side of an outer join.
        require(from.isEmpty() && !sql.startsWith(",") && !startsJoin(sql) && depth == this.depth);
      }
      hints(sql);
    }
  }

  private static void hints(Span sql) {
    while (sql.acceptAny("USE", "FORCE", "IGNORE")) {
      require(sql.acceptAny("INDEX", "KEY"));
      sql.parenthesised();
    }
    if (sql.isFamily(Family.OTHER)) {
      sql.accept("WITH", "(", "NOLOCK", ")");
    }
  }

  private void paging(Span sql) {
    while (!sql.isEmpty()) {
      if (sql.accept("LIMIT")) {
        if (sql.word(1).equals(",")) {
          offset(sql);
          sql.skip();
        }
        limit(sql);
      } else if (sql.accept("OFFSET")) {
        offset(sql);
        sql.acceptAny("ROW", "ROWS");
      } else {
        require(sql.accept("FETCH", "FIRST") || sql.accept("FETCH", "NEXT"));
        if (!sql.isAnyOf("ROW", "ROWS")) {
          limit(sql);
        }
        require(sql.acceptAny("ROW", "ROWS") && sql.accept("ONLY"));
      }
    }
  }

  private void offset(Span sql) {
    Terms.value(sql);
    hasOffset = true;
  }

  private void limit(Span sql) {
    Span count = sql.startsWith("(") ? sql.inside() : sql.take(Math.min(1, sql.size()));
    limits.add(Terms.value(count));
    count.expectEnd();
  }
}
