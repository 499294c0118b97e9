package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the body of a trigger, function or procedure may do, in PL/pgSQL, SQL or MySQL's compound
 * statements. Blocks, branches and loops only choose what runs, so their nesting does not matter.
 */
public final class RoutineBody {
  /** MySQL's SET takes a variable of the routine and a setting of the session alike. */
  private static final Pattern SETTINGS =
      Pattern.compile(
          "@@.*|(SQL|CHARACTER_SET|COLLATION|TX|TRANSACTION)_.*|.*_TIMEOUT|AUTOCOMMIT|INSERT_ID|MAX_JOIN_SIZE");

  /** A driver could take $1 for a marker, but no driver reads a body. */
  private static final Pattern NUMBERED = Pattern.compile("(?<![\\w$\\P{ASCII}])\\$(\\d+)");

  /** The union of its statements. Its values cannot be told from the caller's statement. */
  public final Plan plan;

  /** The columns of a trigger's new row that it may set; null if it may set any. */
  public final @Nullable Set<Identifier> assigned;

  private RoutineBody(Plan plan, @Nullable Set<Identifier> assigned) {
    this.plan = plan;
    this.assigned = assigned;
  }

  /**
   * Null if it has dynamic SQL, DDL, a change to the session, or anything that is not understood.
   * Never throws.
   */
  public static @Nullable RoutineBody read(String body, Syntax syntax) {
    Lexed sql =
        Lexer.read(
            syntax.family == Family.POSTGRESQL
                ? NUMBERED.matcher(body).replaceAll(" argument_$1")
                : body,
            syntax);
    if (sql.doubt != null || sql.size == 0) {
      return null;
    }
    Reader reader = new Reader();
    try {
      Span text = Span.of(new Tokens(sql));
      require(!text.holds("EXECUTE", "PREPARE", "ALIAS"));
      do {
        reader.read(text.until(";"));
      } while (text.accept(";"));
    } catch (NotUnderstood e) {
      return null;
    }
    Plan plan = reader.statements.found.toPlan(0, null);
    boolean understood =
        plan.unknown == null
            && plan.definitions.stream().allMatch(ddl -> ddl.kind == Definition.Kind.MAINTAIN)
            && plan.controls.stream().allMatch(RoutineBody::onlyDemarcates);
    return understood ? new RoutineBody(plan, reader.assignsAny ? null : reader.assigned) : null;
  }

  /** Only a procedure can do this, and after a CALL the driver is asked about the transaction. */
  private static boolean onlyDemarcates(Control control) {
    return control.kind == Control.Kind.COMMIT
        || control.kind == Control.Kind.ROLLBACK
        || control.kind == Control.Kind.ROLLBACK_TO_SAVEPOINT
        || (control.kind == Control.Kind.BEGIN && control.isolation == 0);
  }

  private static final class Reader {
    final Recogniser statements = new Recogniser();
    final Set<Identifier> assigned = new LinkedHashSet<>();
    boolean assignsAny;
    private final Walk walk = statements.walk;

    /** Whether this is between PL/pgSQL's DECLARE and its BEGIN. */
    private boolean declaring;

    Reader() {
      statements.found.inRoutine = true;
    }

    void read(Span sql) {
      noteInto(sql.copy());
      while (skipControl(sql)) {
        // Each turn takes one label, block, branch or loop head.
      }
      if (sql.isEmpty()) {
        return;
      }
      if (declaring || sql.accept("DECLARE")) {
        sql.until(":=", "=", "DEFAULT", "FOR", "IS");
        sql.take(Math.min(1, sql.size()));
        query(sql);
      } else if (!readProcedural(sql)) {
        if (sql.startsWith("CALL")) {
          targets(sql.copy());
        }
        statements.statement(sql, false);
      }
    }

    private boolean skipControl(Span sql) {
      boolean mysql = sql.isFamily(Family.MYSQL);
      if (sql.startsWith("<<") || sql.startsWith("#")) {
        require(sql.size() > 3);
        sql.take(3);
      } else if (mysql && sql.isName(0) && sql.word(1).equals(":")) {
        sql.take(2);
      } else if (sql.accept("BEGIN")) {
        sql.accept("ATOMIC");
        sql.accept("NOT", "ATOMIC");
        declaring = false;
      } else if (!mysql && sql.accept("DECLARE")) {
        declaring = true;
      } else if (declaring) {
        return false;
      } else if (sql.acceptAny("IF", "ELSIF", "ELSEIF", "WHEN")) {
        walk.expressions(head(sql, "THEN"));
        sql.skip();
      } else if (sql.accept("CASE")) {
        walk.expressions(head(sql, "WHEN"));
      } else if (sql.accept("WHILE")) {
        walk.expressions(head(sql, mysql ? "DO" : "LOOP"));
        sql.skip();
      } else if (sql.acceptAny("FOR", "FOREACH")) {
        targets(sql.until("IN"));
        sql.expect("IN");
        query(head(sql, mysql ? "DO" : "LOOP"));
        sql.skip();
      } else if (sql.startsWith("DECLARE") && sql.word(2).equals("HANDLER")) {
        skipHandler(sql);
      } else {
        return sql.acceptAny("ELSE", "LOOP", "EXCEPTION") || (mysql && sql.accept("REPEAT"));
      }
      return true;
    }

    /** Takes all before the word. A CASE expression has a WHEN and a THEN of its own. */
    private static Span head(Span sql, String end) {
      int[] cases = {0};
      return sql.until(
          next -> {
            cases[0] += next.startsWith("CASE") ? 1 : next.startsWith("END") ? -1 : 0;
            return cases[0] == 0 && next.startsWith(end);
          });
    }

    private static void skipHandler(Span sql) {
      sql.take(3);
      sql.expect("FOR");
      do {
        sql.skipAll("SQLSTATE", "VALUE", "NOT");
        sql.skip();
      } while (sql.accept(","));
    }

    /** Returns false, and takes nothing, if it is an ordinary statement of SQL. */
    private boolean readProcedural(Span sql) {
      boolean mysql = sql.isFamily(Family.MYSQL);
      if (!mysql && isAssignment(sql.copy())) {
        targets(sql.until(":=", "="));
        walk.expressions(sql);
      } else if (mysql && sql.accept("SET")) {
        sql.split().forEach(this::set);
      } else if (sql.accept("END")) {
        sql.acceptAny("IF", "LOOP", "CASE", "WHILE", "REPEAT", "FOR");
        require(sql.size() <= 1);
      } else if (sql.accept("RETURN")) {
        assignsAny |= !returnsTriggerRow(sql.copy());
        sql.acceptAny("QUERY", "NEXT");
        query(sql);
      } else if (sql.accept("OPEN")) {
        sql.identifier();
        walk.expressions(sql.until("FOR"));
        sql.accept("FOR");
        query(sql);
      } else if (sql.accept("GET")) {
        targets(sql);
      } else if (sql.acceptAny(
          "PERFORM",
          "RAISE",
          "ASSERT",
          "SIGNAL",
          "RESIGNAL",
          "EXIT",
          "CONTINUE",
          "UNTIL",
          "LEAVE",
          "ITERATE",
          "NULL")) {
        walk.expressions(sql);
      } else if (sql.acceptAny("FETCH", "MOVE", "CLOSE")) {
        walk.arguments(sql);
      } else {
        return false;
      }
      return true;
    }

    private static boolean isAssignment(Span sql) {
      if (!sql.isName(0) && !sql.is(0, Lexed.Kind.VARIABLE)) {
        return false;
      }
      sql.skip();
      while (sql.startsWith("[") || sql.accept(".")) {
        sql.skip();
      }
      return sql.isAnyOf(":=", "=");
    }

    private void set(Span assignment) {
      Span target = assignment.until(":=", "=");
      require(
          !assignment.isEmpty()
              && (target.size() == 1
                  ? !SETTINGS.matcher(target.copy().spelling()).matches()
                  : isTriggerRow(target)));
      targets(target);
      walk.expressions(assignment);
    }

    private void query(Span sql) {
      if (sql.startsQuery() || Changes.startAt(sql)) {
        walk.statement(sql);
      } else {
        walk.expressions(sql);
      }
    }

    private static boolean returnsTriggerRow(Span value) {
      if (value.accept("COALESCE") && value.startsWith("(")) {
        return value.inside().split().stream().allMatch(Reader::returnsTriggerRow)
            && value.isEmpty();
      }
      return value.isEmpty() || (value.size() == 1 && value.isAnyOf("NEW", "OLD", "NULL"));
    }

    /** A trigger that returns OLD stores what it assigned to that. */
    private static boolean isTriggerRow(Span sql) {
      return sql.isName(0) && sql.copy().spelling().matches("NEW|OLD");
    }

    private void noteInto(Span sql) {
      while (!sql.isEmpty()) {
        if (sql.accept("INTO")) {
          sql.accept("STRICT");
          Span start = sql.copy();
          while (sql.isName(0) || sql.is(0, Lexed.Kind.VARIABLE)) {
            sql.take(1);
            if (!sql.acceptAny(".", ",")) {
              break;
            }
          }
          targets(start.take(start.size() - sql.size()));
        } else {
          sql.take(1);
        }
      }
    }

    /** Notes the columns of the trigger's row among things that get a value. */
    private void targets(Span sql) {
      while (!sql.isEmpty()) {
        boolean isRow = isTriggerRow(sql);
        sql.take(1);
        if (isRow && sql.accept(".") && sql.isName(0)) {
          Identifier column = sql.identifier();
          assigned.add(column);
          assignsAny |= Write.isRowId(column);
        } else {
          assignsAny |= isRow;
        }
      }
    }
  }
}
