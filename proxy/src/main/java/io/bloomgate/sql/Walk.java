package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds every relation, routine and nested write in a query or an expression, without parsing it:
 * it needs to know only where a table can stand, and which {@code name(} is a call.
 */
final class Walk {
  /**
   * One level of brackets. Levels are kept on the heap, since recursion could overflow a small
   * stack.
   */
  private static final class Level {
    final Span sql;
    final List<TableReference> tables;

    /** False among a function's arguments, where FROM names no table. */
    boolean inQuery;

    boolean inFrom;
    boolean atTable;

    Level(Span sql, boolean inQuery, boolean atTable, List<TableReference> tables) {
      this.sql = sql;
      this.inQuery = inQuery;
      this.atTable = atTable;
      this.tables = tables;
    }
  }

  /** WITH clauses and nested changes are read by recursion, so their depth is limited. */
  private static final int MAX_NESTED_STATEMENTS = 20;

  private final Findings found;
  private final Deque<Level> levels = new ArrayDeque<>();
  private int nestedStatements;

  /** The common table expressions in scope. */
  private final Set<String> withNames = new HashSet<>();

  Walk(Findings found) {
    this.found = found;
  }

  static boolean startsStatement(Span sql) {
    return sql.startsQuery() || sql.startsWith("(") || Changes.startAt(sql);
  }

  /** A query or a change, with its WITH clause. */
  void statement(Span sql) {
    List<String> declared = new ArrayList<>();
    try {
      require(++nestedStatements <= MAX_NESTED_STATEMENTS);
      if (sql.accept("WITH")) {
        with(sql, declared);
      }
      require(startsStatement(sql) && !sql.startsWith("WITH"));
      if (Changes.startAt(sql)) {
        int first = found.writes.size();
        new Changes(this, found).read(sql, false);
        // H2 may run a change inside a query once for each of the query's rows.
        found.writes.subList(first, found.writes.size()).replaceAll(Write::repeated);
      } else {
        expressions(sql);
      }
    } finally {
      nestedStatements--;
      declared.forEach(withNames::remove);
    }
  }

  private void with(Span sql, List<String> declared) {
    boolean recursive = sql.accept("RECURSIVE");
    do {
      String name = sql.tokens.tableKey(sql.identifier());
      if (sql.startsWith("(")) {
        sql.skip();
      }
      sql.expect("AS");
      sql.skipAll("NOT", "MATERIALIZED");
      // Without RECURSIVE, its own name in its body is the real table's.
      if (recursive && withNames.add(name)) {
        declared.add(name);
      }
      statement(sql.parenthesised());
      if (withNames.add(name)) {
        declared.add(name);
      }
      while (sql.isAnyOf("SEARCH", "CYCLE")) {
        sql.until(sql.startsWith("SEARCH") ? "SET" : "USING", "RESTRICT");
        if (!sql.accept("RESTRICT")) {
          sql.skip();
          sql.identifier();
        }
      }
    } while (sql.accept(","));
  }

  /** Any expressions and clauses. Leaves the span as it was. */
  void expressions(Span sql) {
    run(new Level(sql.copy(), true, false, new ArrayList<>()));
  }

  /** A FROM clause without that word, and any later clauses. Returns its named tables. */
  List<TableReference> tables(Span sql) {
    List<TableReference> tables = new ArrayList<>();
    run(new Level(sql.copy(), true, true, tables));
    return tables;
  }

  /** A list of expressions, in which FROM names a table only after a SELECT. */
  void arguments(Span sql) {
    run(new Level(sql, false, false, new ArrayList<>()));
  }

  private void run(Level outermost) {
    int base = levels.size();
    levels.push(outermost);
    try {
      while (levels.size() > base) {
        advance(levels.element());
      }
    } finally {
      while (levels.size() > base) {
        levels.pop();
      }
    }
  }

  private void advance(Level level) {
    Span sql = level.sql;
    level.inQuery |= sql.startsWith("SELECT");
    if (level.atTable) {
      level.atTable = false;
      level.inFrom = true;
      table(sql, level.tables);
    } else if (sql.isEmpty()) {
      levels.pop();
    } else if (FromClause.leadsToTable(sql, level.inQuery, level.inFrom)) {
      sql.skip();
      level.atTable = true;
    } else {
      level.inFrom = level.inFrom && !FromClause.ends(sql);
      step(sql);
    }
  }

  private void step(Span sql) {
    switch (sql.word()) {
      case "(":
      case "[":
        bracket(sql.inside());
        // In H2's SQL Server mode, [f](x) is a call.
        require(!(sql.word(-1).equals("]") && sql.startsWith("(")));
        break;
      case "{":
        Span escape = sql.inside();
        // H2 drops the braces around anything at all.
        require(escape.acceptAny("FN", "D", "T", "TS", "ESCAPE", "LIMIT"));
        bracket(escape);
        break;
      case "AS":
      case "::":
        sql.skip();
        if (sql.isUnreservedName(0)) {
          sql.path(); // An alias before its columns, or a type before its length.
        }
        break;
      case "INTO":
        sql.skip();
        new Definitions(this, found).selectInto(sql);
        break;
      case ";":
        throw new NotUnderstood("a semicolon in brackets");
      default:
        if (sql.isName(0)) {
          Calls.readName(sql, found);
        } else {
          sql.skip();
        }
    }
  }

  private void bracket(Span inside) {
    if (inside.startsWith("WITH") || Changes.startAt(inside)) {
      statement(inside);
    } else {
      levels.push(new Level(inside, false, false, new ArrayList<>()));
    }
  }

  private void table(Span sql, List<TableReference> tables) {
    if (!sql.isFamily(Family.H2)) {
      sql.accept("LATERAL");
    }
    if (sql.startsWith("{", "OJ") || sql.startsWith("(")) {
      Span inside = sql.inside();
      if (inside.word(-1).equals("{")) {
        inside.skip();
      }
      if (inside.startsQuery()) {
        bracket(inside);
      } else {
        levels.push(new Level(inside, true, true, tables));
      }
    } else if (sql.isAnyOf("FINAL", "NEW", "OLD") && sql.word(1).equals("TABLE")) {
      sql.take(2);
      statement(sql.parenthesised());
    } else if (sql.accept("ROWS", "FROM")) {
      bracket(sql.parenthesised());
    } else if (sql.isFamily(Family.H2) && sql.accept("VALUES")) {
      do {
        sql.accept("ROW");
        bracket(sql.isValue(0) ? sql.take(1) : sql.parenthesised());
      } while ((sql.word(1).equals("(") || sql.word(1).equals("ROW") || sql.isValue(1))
          && sql.accept(","));
    } else if (namedTable(sql, tables)) {
      return;
    }
    sql.accept("WITH", "ORDINALITY");
    if (!sql.startsWith("AS", "(")) {
      sql.alias();
    }
  }

  /** Takes a table with its alias, or else a table function without. */
  private boolean namedTable(Span sql, List<TableReference> tables) {
    require(!sql.isAnyOf("FROM", "SELECT", "WHERE", "JOIN") && !sql.startsWith("ONLY", "("));
    boolean syntax = sql.word(1).equals("(") && Calls.isSyntax(sql);
    Name name = TableReference.readName(sql);
    if (sql.startsWith("(")) {
      if (!syntax) {
        Calls.note(name, sql, found);
      }
      bracket(sql.inside());
      return false;
    }
    if (sql.startsWith("PARTITION", "(")) {
      sql.skip();
      sql.skip();
    }
    boolean isWithName =
        name.schema == null && withNames.contains(sql.tokens.tableKey(name.simple));
    TableReference table = new TableReference(name, sql.alias());
    if (!isWithName && !TableReference.isDual(name, sql.tokens.family)) {
      found.reads.add(name);
      tables.add(table);
    } else if (isWithName && sql.isFamily(Family.H2)) {
      found.readsIfPresent.add(name);
    }
    return true;
  }
}
