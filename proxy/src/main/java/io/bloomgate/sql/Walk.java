package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Lexed.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds every relation, routine and nested write in a query or an expression, without parsing it.
 *
 * <p>It needs to know only where a table can stand: after FROM, JOIN and TABLE, and after a comma
 * in a FROM clause. It leaves a FROM clause only at a word that no column or alias can be, since
 * leaving late adds a false relation but leaving early would hide a real one.
 */
final class Walk {
  private final Findings found;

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
      if (sql.accept("WITH")) {
        with(sql, declared);
      }
      require(startsStatement(sql) && !sql.startsWith("WITH"));
      if (Changes.startAt(sql)) {
        new Changes(this, found).read(sql, false);
      } else {
        expressions(sql);
      }
    } finally {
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
    scan(sql.copy(), true, false, new ArrayList<>());
  }

  /** A FROM clause without that word, and any later clauses. Returns its named tables. */
  List<TableReference> tables(Span sql) {
    List<TableReference> tables = new ArrayList<>();
    scan(sql.copy(), true, true, tables);
    return tables;
  }

  /**
   * Reads one level of brackets.
   *
   * @param inQuery false among a function's arguments, where FROM names no table
   */
  private void scan(Span sql, boolean inQuery, boolean inFrom, List<TableReference> tables) {
    if (inFrom) {
      table(sql, tables);
    }
    while (!sql.isEmpty()) {
      String word = sql.word();
      inQuery |= word.equals("SELECT");
      if (leadsToTable(sql, inQuery, inFrom)) {
        inFrom = true;
        sql.skip();
        table(sql, tables);
      } else {
        inFrom = inFrom && !endsFrom(sql);
        step(sql);
      }
    }
  }

  private static boolean leadsToTable(Span sql, boolean inQuery, boolean inFrom) {
    switch (sql.word()) {
      case "FROM":
        return inQuery && sql.startsClause();
      case "JOIN":
        return sql.startsClause();
      case ",":
        return inFrom;
      case "STRAIGHT_JOIN":
        return inFrom && sql.isFamily(Family.MYSQL);
      case "TABLE":
        return sql.startsQuery();
      default:
        return false;
    }
  }

  private static boolean endsFrom(Span sql) {
    switch (sql.word()) {
      case "SELECT":
      case "WHERE":
      case "HAVING":
      case "UNION":
      case "EXCEPT":
      case "INTERSECT":
      case "INTO":
      case "GROUP":
      case "ORDER":
        return sql.startsClause();
      case "RETURNING":
        return sql.isFamily(Family.POSTGRESQL);
      case "LIMIT":
        return sql.isValue(1);
      case "WINDOW":
        return sql.word(2).equals("AS");
      case "FOR":
        return sql.word(1).equals("UPDATE") || sql.word(1).equals("SHARE") || isKeyLock(sql);
      default:
        return false;
    }
  }

  private static boolean isKeyLock(Span sql) {
    return sql.startsWith("FOR", "KEY") || sql.startsWith("FOR", "NO", "KEY");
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
        expressions(escape);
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
        into(sql);
        break;
      case ";":
        throw new NotUnderstood("a semicolon in brackets");
      default:
        if (sql.isName(0)) {
          nameOrCall(sql);
        } else {
          sql.skip();
        }
    }
  }

  /** The inside of a bracket: a statement, or arguments. */
  void bracket(Span inside) {
    if (inside.startsWith("WITH") || Changes.startAt(inside)) {
      statement(inside);
    } else {
      scan(inside, false, false, new ArrayList<>());
    }
  }

  private void nameOrCall(Span sql) {
    if (!sql.word(1).equals(".") && (!sql.word(1).equals("(") || Calls.isSyntax(sql))) {
      sql.skip();
      return;
    }
    List<Identifier> path = sql.path();
    if (sql.startsWith("(")) {
      call(Name.of(path), sql);
    }
  }

  private void call(Name routine, Span arguments) {
    found.calls.add(routine);
    if (arguments.isFamily(Family.POSTGRESQL)
        && Chars.upper(routine.simple.text).equals("SET_CONFIG")) {
      Span setting = arguments.copy().inside().until(",");
      if (setting.size() != 1
          || !setting.is(0, Kind.STRING)
          || !SetStatements.isInert(setting.spelling(), Family.POSTGRESQL)) {
        found.control(Control.Kind.SESSION);
      }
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
        statement(inside);
      } else {
        scan(inside, true, true, tables);
      }
    } else if (sql.isAnyOf("FINAL", "NEW", "OLD") && sql.word(1).equals("TABLE")) {
      sql.take(2);
      statement(sql.parenthesised());
    } else if (sql.accept("ROWS", "FROM")) {
      expressions(sql.parenthesised());
    } else if (sql.isFamily(Family.H2) && sql.accept("VALUES")) {
      do {
        sql.accept("ROW");
        expressions(sql.isValue(0) ? sql.take(1) : sql.parenthesised());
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
        call(name, sql);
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
    }
    return true;
  }

  private void into(Span sql) {
    if (sql.isFamily(Family.POSTGRESQL)) {
      sql.skipAll("GLOBAL", "LOCAL", "UNLOGGED");
      boolean temporary = sql.acceptAny("TEMP", "TEMPORARY");
      sql.accept("TABLE");
      require(!sql.startsWith("FROM"));
      found.createTable(sql.name(), temporary);
    } else {
      require(sql.is(0, Kind.VARIABLE) || sql.isAnyOf("OUTFILE", "DUMPFILE"));
    }
  }
}
