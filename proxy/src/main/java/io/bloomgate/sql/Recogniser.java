package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Makes the plan of a text. */
public final class Recogniser {
  /** The words that may stand in a message. Any other could be a part of a misquoted literal. */
  private static final Set<String> NAMEABLE =
      Words.of(
          "ALTER ANALYZE BEGIN CALL CLUSTER COMMIT COPY CREATE DECLARE DELETE DO DROP EXEC EXECUTE",
          "EXPLAIN FLUSH GRANT HANDLER IMPORT INSERT LOAD LOCK MERGE OPTIMIZE PREPARE REFRESH",
          "REINDEX RENAME REPAIR REPLACE RESET REVOKE ROLLBACK RUNSCRIPT SELECT SET SHUTDOWN START",
          "TRUNCATE UPDATE WITH XA");

  final Findings found = new Findings();
  final Walk walk = new Walk(found);

  /** Whether the statements from here on may be the body of a routine, and so may not run. */
  private boolean inBody;

  /** After MySQL's SET NAMES or sql_mode, a key may not be stored as we read it. */
  private boolean modeMayHaveChanged;

  Recogniser() {}

  /** Never throws. Takes time in proportion to the text. */
  public static Plan plan(Lexed sql) {
    return plan(sql, steps -> {});
  }

  /** Also reports the work done, for the tests of linear time. */
  static Plan plan(Lexed sql, LongConsumer steps) {
    Recogniser recogniser = new Recogniser();
    Findings found = recogniser.found;
    if (sql.doubt != null) {
      found.unknown(sql.doubt);
    }
    Lookup lookup = null;
    try {
      Tokens tokens = new Tokens(sql);
      lookup = recogniser.read(Span.of(tokens));
      steps.accept(tokens.steps());
    } catch (NotUnderstood e) {
      found.unknown(e.what);
    }
    return found.toPlan(sql.parameters, lookup);
  }

  private @Nullable Lookup read(Span text) {
    List<Span> statements = new ArrayList<>();
    do {
      statements.add(text.until(";"));
    } while (text.accept(";") && !text.isEmpty());
    boolean alone = statements.size() == 1;
    for (Span statement : statements) {
      if (!statement.isEmpty()) {
        readOrGiveUp(statement, alone);
      }
    }
    return alone && found.onlyReads() ? Lookups.read(statements.get(0)) : null;
  }

  private void readOrGiveUp(Span statement, boolean alone) {
    int controls = found.controls.size();
    int writes = found.writes.size();
    try {
      statement(statement.copy(), alone);
    } catch (NotUnderstood e) {
      String verb = statement.word();
      found.unknown(
          !e.what.equals(Span.UNFAMILIAR)
              ? e.what
              : NAMEABLE.contains(verb) ? verb + " statement" : "an unfamiliar statement");
      statement.until("BEGIN", "THEN", "DO", "LOOP", "REPEAT");
      inBody |= !statement.isEmpty() && !verb.equals("DO");
    }
    if (modeMayHaveChanged && found.writes.size() > writes) {
      found.unknown("a write after a SET in the same text");
    }
    List<Control> added = found.controls.subList(controls, found.controls.size());
    modeMayHaveChanged |=
        statement.isFamily(Family.MYSQL)
            && statement.startsWith("SET")
            && added.stream().anyMatch(control -> control.kind == Control.Kind.SESSION);
    if (inBody) {
      // Believing a COMMIT that did not run would release keys that are still uncommitted.
      added.removeIf(Recogniser::ends);
    }
  }

  private static boolean ends(Control control) {
    return control.kind == Control.Kind.COMMIT
        || control.kind == Control.Kind.ROLLBACK
        || control.kind == Control.Kind.AUTOCOMMIT_ON
        || control.kind == Control.Kind.UNLOCK_TABLES;
  }

  void statement(Span sql, boolean alone) {
    if (sql.isFamily(Family.MYSQL) && sql.accept("SET", "STATEMENT")) {
      SetStatements.forOneStatement(sql.until("FOR"));
      sql.expect("FOR");
    }
    if (Changes.startAt(sql)) {
      new Changes(walk, found).read(sql, alone);
    } else if (Walk.startsStatement(sql)) {
      walk.statement(sql);
    } else if (sql.isAnyOf("CALL", "{")) {
      call(sql);
    } else if (sql.accept("SET")) {
      new SetStatements(walk, found).read(sql);
    } else if (!new Changes(walk, found).readBulk(sql)
        && !explain(sql)
        && !Transactions.read(sql, found)
        && !new Definitions(walk, found).read(sql)) {
      other(sql);
    }
  }

  private void call(Span statement) {
    boolean escaped = statement.startsWith("{");
    Span sql = escaped ? statement.inside() : statement;
    if (escaped) {
      statement.expectEnd();
      if (sql.isValue(0)) {
        sql.skip();
        sql.expect("=");
      }
    }
    sql.expect("CALL");
    // H2's CALL evaluates any expression.
    if (!sql.isFamily(Family.H2)) {
      found.calls.add(sql.copy().name());
    }
    found.callsProcedure |= escaped || !sql.isFamily(Family.H2);
    walk.expressions(sql);
  }

  /** An explained statement counts as run: under ANALYZE it is, and planning may call functions. */
  private boolean explain(Span statement) {
    Span sql = statement.copy();
    boolean analyze = sql.isFamily(Family.MYSQL) && sql.accept("ANALYZE");
    if (!analyze && !sql.acceptAny("EXPLAIN", "DESCRIBE", "DESC")) {
      return false;
    }
    if (sql.startsWith("(") && !Walk.startsStatement(sql.copy().inside())) {
      sql.skip();
    }
    sql.skipAll("ANALYZE", "ANALYSE", "VERBOSE", "EXTENDED", "PARTITIONS", "PLAN", "FOR");
    if (sql.accept("FORMAT", "=")) {
      sql.skip();
    }
    if (analyze && (sql.startsWith("TABLE") || !Walk.startsStatement(sql))) {
      return false;
    }
    if (sql.isFamily(Family.MYSQL) && !Walk.startsStatement(sql)) {
      sql.name(); // Lists a table's columns.
      require(sql.size() <= 1);
    } else {
      walk.statement(sql);
    }
    return true;
  }

  private void other(Span sql) {
    boolean mysql = sql.isFamily(Family.MYSQL);
    boolean postgres = sql.isFamily(Family.POSTGRESQL);
    if (sql.accept("SHOW")) {
      sql.until("WHERE");
      walk.expressions(sql);
    } else if (mysql && sql.accept("DO")) {
      found.hidesErrors = true;
      walk.expressions(sql);
    } else if (mysql && sql.accept("UNLOCK") && sql.isAnyOf("TABLE", "TABLES")) {
      found.control(Control.Kind.UNLOCK_TABLES);
    } else if (sql.accept("USE") || (postgres && sql.accept("DISCARD"))) {
      found.control(Control.Kind.SESSION);
    } else if (postgres && sql.accept("RESET")) {
      new SetStatements(walk, found).postgres(sql);
    } else if (postgres && sql.accept("DECLARE")) {
      // What FETCH runs later is counted here, in the same transaction.
      sql.until("FOR");
      sql.expect("FOR");
      walk.statement(sql);
    } else {
      require(
          sql.isAnyOf("DEALLOCATE", "CHECKPOINT")
              || (postgres
                  && sql.isAnyOf("LISTEN", "UNLISTEN", "NOTIFY", "FETCH", "MOVE", "CLOSE")));
    }
  }
}
