package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Definition.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.Collections;

/**
 * Reads the DDL of views, routines, triggers, sequences, types and accounts, which adds no rows to
 * any table.
 */
final class ObjectDefinitions {
  private ObjectDefinitions() {}

  /** Takes nothing, and returns false, when the statement is none of these. */
  static boolean read(Span statement, Walk walk, Findings found) {
    Span sql = statement.copy();
    if (sql.acceptAny("GRANT", "REVOKE")) {
      found.define(Kind.ALTER, null);
      // On PostgreSQL the search path skips the schemas that the role may not use.
      found.control(Control.Kind.SESSION);
      return true;
    }
    if (sql.isFamily(Family.POSTGRESQL) && sql.accept("REFRESH", "MATERIALIZED", "VIEW")) {
      sql.accept("CONCURRENTLY");
      Name view = sql.name();
      // The catalog lists the view's query as what an update of it runs.
      found.writes.add(Write.computed(view, Write.Kind.UPDATE, Collections.emptyList()));
      found.define(Kind.MAINTAIN, view);
      return true;
    }
    String verb = sql.word();
    if (!sql.acceptAny("CREATE", "ALTER", "DROP")) {
      return false;
    }
    skipOptions(sql);
    boolean materialized = sql.accept("MATERIALIZED");
    String object = sql.word();
    if (!sql.acceptAny(
        "VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "SEQUENCE", "TYPE", "USER", "ROLE", "SCHEMA")) {
      return false;
    }
    sql.accept("IF", "NOT", "EXISTS");
    sql.accept("IF", "EXISTS");
    found.define(Kind.ALTER, null);
    if (verb.equals("ALTER") && sql.holds("RENAME", "SCHEMA")) {
      replaceAllNamed(sql.copy(), found);
    }
    switch (object) {
      case "SEQUENCE":
        found.restartsGenerators |= !verb.equals("CREATE");
        break;
      case "SCHEMA":
        require(verb.equals("CREATE") && !sql.holds("CREATE", "GRANT"));
        break;
      case "TRIGGER":
        trigger(verb, sql, found);
        break;
      case "VIEW":
      case "FUNCTION":
      case "PROCEDURE":
        viewOrRoutine(verb, object.equals("VIEW"), sql, found);
        if (materialized && verb.equals("CREATE")) {
          sql.until("AS");
          sql.expect("AS");
          walk.statement(sql);
        }
        break;
      default:
        break;
    }
    return true;
  }

  private static void skipOptions(Span sql) {
    sql.skipAll("OR", "REPLACE", "FORCE", "CONSTRAINT", "RECURSIVE");
    // MySQL's options end at the kind of object: ALGORITHM = MERGE DEFINER = a@b SQL SECURITY
    // INVOKER.
    if (sql.isFamily(Family.MYSQL) && sql.isAnyOf("ALGORITHM", "DEFINER", "SQL")) {
      sql.until("VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT");
    }
  }

  private static void trigger(String verb, Span sql, Findings found) {
    if (!verb.equals("DROP")) {
      // H2 runs the Java code of a trigger when it is created.
      require(!sql.isFamily(Family.H2) && !sql.holds("BEGIN", "THEN", "DO", "LOOP", "REPEAT"));
      sql.until("ON");
      sql.expect("ON");
      found.define(Kind.REWIRE, sql.name());
    }
  }

  private static void viewOrRoutine(String verb, boolean isView, Span sql, Findings found) {
    // The semicolons of a block would make its statements look like the text's own.
    require(
        !sql.holds("BEGIN", "SONAME") && (isView || !sql.holds("THEN", "DO", "LOOP", "REPEAT")));
    for (Span object : verb.equals("DROP") ? sql.split() : Collections.singletonList(sql.copy())) {
      Name name = object.name();
      found.define(Kind.ALTER, name);
      found.define(Kind.REWIRE, name);
    }
  }

  /** For a rename or an exchange: any name in it may stand for other rows afterwards. */
  static void replaceAllNamed(Span sql, Findings found) {
    while (!sql.isEmpty()) {
      if (sql.isName(0)) {
        Name name = new Name(null, sql.identifier());
        found.define(Kind.ALTER, name);
        found.define(Kind.REWIRE, name);
      } else {
        sql.take(1);
      }
    }
  }
}
