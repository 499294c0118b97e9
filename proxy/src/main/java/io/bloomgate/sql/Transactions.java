package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Control.Kind;
import io.bloomgate.sql.Syntax.Family;

/** Reads the statements that begin and end transactions. */
final class Transactions {
  private static final String OTHERS_COMMIT = "the commit of a prepared transaction";

  private Transactions() {}

  /** False when the statement is none of these. */
  static boolean read(Span sql, Findings found) {
    boolean postgres = sql.isFamily(Family.POSTGRESQL);
    if (sql.accept("START", "TRANSACTION") || sql.accept("BEGIN")) {
      sql.acceptAny("WORK", "TRANSACTION");
      found.controls.add(modes(Kind.BEGIN, sql));
    } else if (sql.accept("COMMIT", "PREPARED")) {
      found.unknown(OTHERS_COMMIT);
    } else if (sql.accept("COMMIT") || (postgres && sql.accept("END"))) {
      end(Kind.COMMIT, sql, found);
    } else if (sql.accept("ROLLBACK", "PREPARED")) {
      return true;
    } else if (sql.accept("ROLLBACK") || (postgres && sql.accept("ABORT"))) {
      end(Kind.ROLLBACK, sql, found);
    } else if (postgres && sql.startsWith("PREPARE", "TRANSACTION") && sql.size() == 3) {
      found.control(Kind.ROLLBACK); // A prepared transaction leaves the session. Its later commit
      // counts as an unknown statement.
    } else if (sql.accept("XA")) {
      xa(sql, found);
    } else {
      return sql.isAnyOf("SAVEPOINT", "RELEASE")
          || (sql.isFamily(Family.H2) && sql.startsWith("PREPARE", "COMMIT") && sql.size() == 3);
    }
    return true;
  }

  private static void end(Kind kind, Span sql, Findings found) {
    if (sql.isFamily(Family.H2) && sql.startsWith("TRANSACTION")) {
      found.unknown(OTHERS_COMMIT);
      return;
    }
    sql.acceptAny("WORK", "TRANSACTION");
    if (kind == Kind.ROLLBACK && sql.accept("TO")) {
      found.control(Kind.ROLLBACK_TO_SAVEPOINT);
      return;
    }
    boolean chain = sql.accept("AND", "CHAIN");
    sql.accept("AND", "NO", "CHAIN");
    sql.skipAll("NO", "RELEASE");
    sql.expectEnd();
    found.control(kind);
    if (chain) {
      // It keeps the modes of the last transaction, which the text does not tell.
      found.controls.add(unreadable(Kind.BEGIN));
    }
  }

  private static void xa(Span sql, Findings found) {
    if (sql.acceptAny("START", "BEGIN")) {
      found.control(Kind.BEGIN);
    } else if (sql.accept("COMMIT")) {
      found.control(Kind.COMMIT);
      found.unknown(OTHERS_COMMIT);
    } else if (sql.accept("ROLLBACK")) {
      found.control(Kind.ROLLBACK);
    } else {
      require(sql.isAnyOf("END", "PREPARE", "RECOVER"));
    }
  }

  /** The safest assumption: no lookup is answered, and the transaction may write. */
  static Control unreadable(Kind kind) {
    return new Control(kind, Control.SERIALIZABLE, false, true);
  }

  /** Takes a list of transaction modes, to the end. */
  static Control modes(Kind kind, Span sql) {
    int isolation = 0;
    boolean readOnly = false;
    boolean readWrite = false;
    while (!sql.isEmpty()) {
      if (sql.accept("ISOLATION", "LEVEL")) {
        String level = sql.spelling();
        boolean twoWords = level.equals("READ") || level.equals("REPEATABLE");
        isolation = isolation(twoWords ? level + ' ' + sql.spelling() : level);
      } else if (sql.accept("READ", "ONLY")) {
        readOnly = true;
      } else if (sql.accept("READ", "WRITE")) {
        readWrite = true;
      } else {
        require(
            sql.acceptAny(",", "NOT", "DEFERRABLE")
                || sql.accept("WITH", "CONSISTENT", "SNAPSHOT"));
      }
    }
    return new Control(kind, isolation, readOnly && !readWrite, readWrite);
  }

  static int isolation(String level) {
    switch (level.replace('-', ' ')) {
      case "READ UNCOMMITTED":
        return Control.READ_UNCOMMITTED;
      case "READ COMMITTED":
        return Control.READ_COMMITTED;
      case "REPEATABLE READ":
      case "SNAPSHOT":
        return Control.REPEATABLE_READ;
      default:
        return Control.SERIALIZABLE;
    }
  }
}
