package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Definition.Kind;
import io.bloomgate.sql.Syntax.Family;

/** Reads the little DDL that cannot put a key into a table that exists. */
final class Definitions {
  private final Walk walk;
  private final Findings found;

  Definitions(Walk walk, Findings found) {
    this.walk = walk;
    this.found = found;
  }

  /** False when the statement is none of these. */
  boolean read(Span sql) {
    if (sql.accept("CREATE")) {
      create(sql);
    } else if (sql.accept("DROP", "TABLE") || sql.accept("DROP", "TEMPORARY", "TABLE")) {
      sql.accept("IF", "EXISTS");
      do {
        found.define(Kind.DROP_TABLE, sql.name());
      } while (sql.accept(","));
      sql.skipAll("CASCADE", "RESTRICT", "CONSTRAINTS");
      sql.expectEnd();
    } else if (sql.accept("ALTER", "TABLE")) {
      addKey(sql);
    } else if (sql.accept("TRUNCATE")) {
      truncate(sql);
    } else if (sql.accept("LOCK")) {
      require(sql.acceptAny("TABLE", "TABLES") || sql.isFamily(Family.POSTGRESQL));
      maintainEach(sql);
      if (sql.isFamily(Family.MYSQL)) {
        found.control(Control.Kind.LOCK_TABLES);
      }
    } else if (sql.acceptAny("VACUUM", "ANALYZE", "ANALYSE", "OPTIMIZE")) {
      if (sql.startsWith("(")) {
        sql.skip();
      }
      sql.skipAll("FULL", "FREEZE", "VERBOSE", "ANALYZE", "LOCAL", "NO_WRITE_TO_BINLOG", "TABLE");
      maintainEach(sql);
    } else if (sql.startsWith("COMMENT", "ON") || sql.startsWith("DROP", "INDEX")) {
      found.define(Kind.MAINTAIN, null);
    } else {
      return false;
    }
    return true;
  }

  /** Takes what follows the INTO of a SELECT. */
  void selectInto(Span sql) {
    if (sql.isFamily(Family.POSTGRESQL)) {
      sql.skipAll("GLOBAL", "LOCAL", "UNLOGGED");
      boolean temporary = sql.acceptAny("TEMP", "TEMPORARY");
      sql.accept("TABLE");
      require(!sql.startsWith("FROM"));
      found.createTable(sql.name(), temporary);
    } else {
      require(sql.is(0, Lexed.Kind.VARIABLE) || sql.isAnyOf("OUTFILE", "DUMPFILE"));
    }
  }

  private void maintainEach(Span sql) {
    if (sql.isEmpty()) {
      found.define(Kind.MAINTAIN, null);
    }
    for (Span table : sql.split()) {
      found.define(Kind.MAINTAIN, TableReference.readName(table));
    }
  }

  private void truncate(Span sql) {
    sql.accept("TABLE");
    do {
      Name table = TableReference.readName(sql);
      found.writes.add(Write.delete(table, null));
      found.define(Kind.MAINTAIN, table);
    } while (sql.accept(","));
    sql.skipAll("RESTART", "CONTINUE", "IDENTITY", "RESTRICT");
    if (sql.accept("CASCADE")) {
      found.define(Kind.MAINTAIN, null);
    }
    sql.expectEnd();
  }

  /** Reads an ALTER TABLE that only adds an index. No other form is understood. */
  private void addKey(Span sql) {
    sql.accept("IF", "EXISTS");
    Name table = TableReference.readName(sql);
    sql.expect("ADD");
    if (sql.accept("CONSTRAINT")) {
      sql.identifier();
    }
    require(sql.accept("PRIMARY", "KEY") || sql.accept("UNIQUE"));
    sql.parenthesised();
    sql.expectEnd();
    found.define(Kind.MAINTAIN, table);
  }

  private void create(Span sql) {
    sql.skipAll("GLOBAL", "LOCAL", "UNLOGGED", "CACHED", "MEMORY", "UNIQUE", "FULLTEXT", "SPATIAL");
    boolean temporary = sql.acceptAny("TEMP", "TEMPORARY");
    if (sql.accept("TABLE")) {
      createTable(sql, temporary);
    } else if (sql.accept("INDEX")) {
      createIndex(sql);
    } else {
      // MariaDB's temporary sequence hides a table of the same name.
      require(!temporary && sql.accept("SEQUENCE"));
      found.define(Kind.MAINTAIN, null);
    }
  }

  private void createIndex(Span sql) {
    sql.until("ON");
    sql.expect("ON");
    found.define(Kind.MAINTAIN, TableReference.readName(sql));
    // Only PostgreSQL lets an index call a user's function.
    if (sql.isFamily(Family.POSTGRESQL)) {
      sql.until("(");
      walk.arguments(sql.parenthesised());
      sql.until("WHERE");
      walk.expressions(sql);
    }
  }

  private void createTable(Span sql, boolean temporary) {
    sql.accept("IF", "NOT", "EXISTS");
    Name table = sql.name();
    if (sql.startsWith("(") && !sql.word(1).equals("(") && !sql.copy().inside().startsQuery()) {
      sql.inside().split().forEach(this::element);
    }
    while (!sql.isEmpty() && !sql.isAnyOf("AS", "SELECT", "(")) {
      option(sql);
    }
    if (!sql.isEmpty()) {
      sql.accept("AS");
      require(!Changes.startAt(sql));
      walk.statement(sql);
    }
    found.createTable(table, temporary);
  }

  /** Walks the expressions of a column or constraint, but not its type or its lists of columns. */
  private void element(Span sql) {
    require(!sql.startsWith("LIKE"));
    sql.until("DEFAULT", "CHECK", "AS", "UPDATE");
    while (sql.acceptAny("DEFAULT", "CHECK", "AS", "UPDATE")) {
      if (!sql.accept("IDENTITY")) {
        walk.expressions(sql.until("DEFAULT", "CHECK", "AS", "REFERENCES", "UNIQUE", "PRIMARY"));
      }
      sql.until("DEFAULT", "CHECK", "AS", "UPDATE");
    }
  }

  /** Any other option may make the table share its rows with another. */
  private static void option(Span sql) {
    if (sql.accept("ENGINE")) {
      sql.accept("=");
      require(sql.isFamily(Family.MYSQL) && sql.spelling().matches("INNODB|MEMORY|MYISAM|ARIA"));
    } else if (sql.accept("CHARACTER", "SET")
        || sql.acceptAny(
            "CHARSET", "COLLATE", "COMMENT", "AUTO_INCREMENT", "ROW_FORMAT", "TABLESPACE")) {
      sql.accept("=");
      sql.skip();
    } else if (sql.isFamily(Family.POSTGRESQL) && sql.accept("WITH")) {
      sql.parenthesised();
    } else if (sql.accept("ON", "COMMIT")) {
      sql.skipAll("DROP", "DELETE", "PRESERVE", "ROWS");
    } else {
      require(sql.acceptAny("DEFAULT", ",", "TRANSACTIONAL") || sql.accept("NOT", "PERSISTENT"));
    }
  }
}
