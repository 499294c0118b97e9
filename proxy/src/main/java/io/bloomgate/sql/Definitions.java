package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Definition.Kind;
import io.bloomgate.sql.Syntax.Family;

/**
 * Reads the DDL of tables and indexes, and hands that of other objects to {@link
 * ObjectDefinitions}.
 */
final class Definitions {
  private final Walk walk;
  private final Findings found;

  Definitions(Walk walk, Findings found) {
    this.walk = walk;
    this.found = found;
  }

  /** False when the statement is none of these. */
  boolean read(Span sql) {
    if (ObjectDefinitions.read(sql, walk, found)) {
      return true;
    } else if (sql.accept("CREATE")) {
      create(sql);
    } else if (sql.accept("DROP", "TABLE") || sql.accept("DROP", "TEMPORARY", "TABLE")) {
      sql.accept("IF", "EXISTS");
      do {
        found.define(Kind.DROP_TABLE, sql.name());
      } while (sql.accept(","));
      sql.skipAll("CASCADE", "RESTRICT", "CONSTRAINTS");
      sql.expectEnd();
    } else if (sql.accept("ALTER", "TABLE") || sql.accept("ALTER", "INDEX")) {
      alterTable(sql);
    } else if (sql.accept("RENAME", "TABLE")) {
      ObjectDefinitions.replaceAllNamed(sql, found);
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
    } else if (sql.isAnyOf("REINDEX", "CLUSTER")
        || sql.startsWith("COMMENT", "ON")
        || sql.startsWith("DROP", "INDEX")) {
      found.define(Kind.MAINTAIN, null);
    } else {
      return false;
    }
    return true;
  }

  /** Takes what follows the INTO of a SELECT. */
  void selectInto(Span sql) {
    if (found.inRoutine) {
      return;
    }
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
    found.restartsGenerators |= sql.startsWith("RESTART");
    sql.skipAll("RESTART", "CONTINUE", "IDENTITY", "RESTRICT");
    if (sql.accept("CASCADE")) {
      found.define(Kind.MAINTAIN, null);
    }
    sql.expectEnd();
  }

  private void alterTable(Span sql) {
    sql.accept("IF", "EXISTS");
    Name table = TableReference.readName(sql);
    if (addsOnlyAKey(sql.copy())) {
      found.define(Kind.MAINTAIN, table);
      return;
    }
    found.define(Kind.ALTER, table);
    // Validating a constraint runs an expression that the statement does not show.
    require(!sql.holds("VALIDATE"));
    found.restartsGenerators |= sql.holds("RESTART", "IDENTITY");
    // RENAME COLUMN a TO b leaves the table its name.
    boolean renames = sql.holds("RENAME") && !(sql.size() == 5 && sql.word(3).equals("TO"));
    if (renames
        || sql.holds("ATTACH", "EXCHANGE", "CONVERT", "INHERIT", "SCHEMA", "UNION", "ENGINE")) {
      found.define(Kind.REWIRE, table);
      ObjectDefinitions.replaceAllNamed(sql.copy(), found);
    } else if (sql.holds("TRIGGER", "RULE", "SECURITY")) {
      found.define(Kind.REWIRE, table);
    }
    for (Span action : sql.split()) {
      noteCascade(action.copy());
      Span using = action.copy();
      element(action.until("USING"));
      using.until("TYPE");
      using.until("USING");
      walk.expressions(using);
    }
  }

  private static boolean addsOnlyAKey(Span sql) {
    if (!sql.accept("ADD")) {
      return false;
    }
    if (sql.accept("CONSTRAINT")) {
      sql.identifier();
    }
    boolean key = sql.accept("PRIMARY", "KEY") || sql.accept("UNIQUE");
    if (sql.isFamily(Family.MYSQL) && sql.acceptAny("INDEX", "KEY")) {
      key = true;
      if (!sql.startsWith("(")) {
        sql.identifier();
      }
    }
    if (key && sql.startsWith("(")) {
      sql.skip();
      return sql.isEmpty();
    }
    return false;
  }

  /** A foreign key with an action makes writes to its parent reach this table. */
  private void noteCascade(Span action) {
    action.until("REFERENCES");
    if (action.accept("REFERENCES")) {
      Name parent = action.name();
      if (action.holds("CASCADE", "SET")) {
        found.define(Kind.REWIRE, parent);
      }
    }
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
    if (!temporary
        && (sql.startsWith("LIKE")
            || sql.startsWith("(", "LIKE")
            || sql.startsWith("PARTITION", "OF"))) {
      // It starts empty, with defaults, checks or triggers that only the catalog shows.
      require(!sql.holds("INHERITS", "AS", "SELECT", "ENGINE"));
      found.define(Kind.ALTER, table);
      found.define(Kind.REWIRE, table);
      return;
    }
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
