package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A trigger that does nothing but assign to columns of the new row, or raise an error. */
public final class TriggerBody {
  /** The columns of NEW that it may set. */
  public final Set<Identifier> assigned;

  public final Set<Name> calls;
  public final Set<Name> reads;

  private TriggerBody(Set<Identifier> assigned, Findings found) {
    this.assigned = Collections.unmodifiableSet(assigned);
    this.calls = Collections.unmodifiableSet(found.calls);
    this.reads = Collections.unmodifiableSet(found.reads);
  }

  /** Reads a PL/pgSQL function body or a MySQL trigger statement. Null if it may do more. */
  public static @Nullable TriggerBody read(String body, Syntax syntax) {
    Lexed sql = Lexer.read(body, syntax);
    if (sql.doubt != null || sql.size == 0) {
      return null;
    }
    Findings found = new Findings();
    Walk walk = new Walk(found);
    Set<Identifier> assigned = new LinkedHashSet<>();
    try {
      Span text = Span.of(new Tokens(sql));
      do {
        statement(text.until(";"), walk, assigned);
      } while (text.accept(";"));
    } catch (NotUnderstood e) {
      return null;
    }
    return found.onlyReads() ? new TriggerBody(assigned, found) : null;
  }

  /** Blocks and branches only choose what runs, so their nesting does not matter. */
  private static void statement(Span sql, Walk walk, Set<Identifier> assigned) {
    sql.skipAll("BEGIN", "ELSE");
    while (sql.acceptAny("IF", "ELSIF", "ELSEIF")) {
      // A CASE has a THEN of its own, behind which the real statement would hide.
      walk.expressions(sql.until("THEN", "CASE"));
      sql.expect("THEN");
      sql.skipAll("BEGIN", "ELSE");
    }
    if (sql.accept("END")) {
      sql.accept("IF");
    } else if (sql.accept("RETURN")) {
      require(sql.acceptAny("NEW", "OLD", "NULL"));
    } else if (sql.acceptAny("RAISE", "SIGNAL")) {
      walk.expressions(sql.take(sql.size()));
    } else if (sql.isFamily(Family.MYSQL) && sql.accept("SET")) {
      sql.split().forEach(assignment -> assign(assignment, walk, assigned));
    } else if (sql.isFamily(Family.POSTGRESQL) && !sql.isEmpty() && !sql.accept("NULL")) {
      assign(sql.take(sql.size()), walk, assigned);
    }
    sql.expectEnd();
  }

  private static void assign(Span sql, Walk walk, Set<Identifier> assigned) {
    require(sql.isName(0) && sql.spelling().equals("NEW") && sql.accept("."));
    Identifier column = sql.identifier();
    require(sql.acceptAny(":=", "=") && !Write.isRowId(column));
    assigned.add(column);
    walk.expressions(sql);
  }
}
