package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Control.Kind;
import io.bloomgate.sql.Syntax.Family;
import java.util.Set;

/** Reads SET. A setting changes the session unless it is known not to. */
final class SetStatements {
  private static final Set<String> POSTGRESQL_INERT =
      Words.of(
          "APPLICATION_NAME CLIENT_MIN_MESSAGES CONSTRAINTS",
          "JIT LOCK_TIMEOUT MAINTENANCE_WORK_MEM PLAN_CACHE_MODE",
          "MAX_PARALLEL_WORKERS_PER_GATHER RANDOM_PAGE_COST STATEMENT_TIMEOUT SYNCHRONOUS_COMMIT",
          "TRANSACTION_TIMEOUT WORK_MEM");
  private static final Set<String> MYSQL_INERT =
      Words.of(
          "FOREIGN_KEY_CHECKS GROUP_CONCAT_MAX_LEN INNODB_LOCK_WAIT_TIMEOUT INTERACTIVE_TIMEOUT",
          "LOCK_WAIT_TIMEOUT MAX_EXECUTION_TIME MAX_STATEMENT_TIME NET_READ_TIMEOUT",
          "NET_WRITE_TIMEOUT OPTIMIZER_SWITCH SORT_BUFFER_SIZE SQL_NOTES SQL_SAFE_UPDATES",
          "UNIQUE_CHECKS");
  private static final Set<String> H2_INERT =
      Words.of("LAZY_QUERY_EXECUTION LOCK_TIMEOUT QUERY_TIMEOUT THROTTLE");

  /** Every other setting of H2 belongs to the whole database. */
  private static final Set<String> H2_SESSION =
      Words.of(
          "CATALOG NON_KEYWORDS SCHEMA SCHEMA_SEARCH_PATH SEARCH_PATH TIME TRUNCATE_LARGE_LENGTH",
          "VARIABLE_BINARY");

  private final Walk walk;
  private final Findings found;

  SetStatements(Walk walk, Findings found) {
    this.walk = walk;
    this.found = found;
  }

  /**
   * Whether changing the setting, named in upper case, leaves names, text, results and idle
   * timeouts alone.
   */
  static boolean isInert(String setting, Family family) {
    if (family == Family.POSTGRESQL) {
      return POSTGRESQL_INERT.contains(setting)
          || setting.startsWith("ENABLE_")
          || setting.contains(".");
    }
    return (family == Family.MYSQL ? MYSQL_INERT : H2_INERT).contains(setting);
  }

  /** Takes what follows SET. */
  void read(Span sql) {
    if (sql.accept("SESSION", "CHARACTERISTICS", "AS", "TRANSACTION")
        || (sql.isFamily(Family.H2) && sql.accept("TRANSACTION"))
        || (sql.isFamily(Family.MYSQL) && acceptScopedTransaction(sql))) {
      found.controls.add(Transactions.modes(Kind.SESSION, sql));
    } else if (sql.accept("TRANSACTION") || acceptScopedTransaction(sql)) {
      // An imported snapshot may be older than the filter.
      found.controls.add(
          sql.startsWith("SNAPSHOT")
              ? Transactions.unreadable(Kind.SET_TRANSACTION)
              : Transactions.modes(Kind.SET_TRANSACTION, sql));
    } else if (sql.isFamily(Family.POSTGRESQL)) {
      sql.acceptAny("SESSION", "LOCAL");
      postgres(sql);
    } else if (sql.isFamily(Family.MYSQL)) {
      mysql(sql);
    } else {
      h2(sql);
    }
  }

  private static boolean acceptScopedTransaction(Span sql) {
    return sql.accept("SESSION", "TRANSACTION") || sql.accept("LOCAL", "TRANSACTION");
  }

  /** Takes a setting and its value; RESET has none. */
  void postgres(Span sql) {
    String setting = sql.word(1).equals(".") ? sql.name().toString() : sql.spelling();
    sql.acceptAny("TO", "=");
    if (!transactionSetting(setting, sql) && !isInert(setting, Family.POSTGRESQL)) {
      found.control(Kind.SESSION);
    }
  }

  private boolean transactionSetting(String setting, Span value) {
    if (setting.equals("TRANSACTION_ISOLATION") || setting.equals("TX_ISOLATION")) {
      int isolation = Transactions.isolation(only(value));
      found.controls.add(new Control(Kind.SET_TRANSACTION, isolation, false, false));
    } else if (setting.equals("TRANSACTION_READ_ONLY") || setting.equals("TX_READ_ONLY")) {
      found.controls.add(new Control(Kind.SET_TRANSACTION, 0, false, true));
    } else {
      return false;
    }
    return true;
  }

  private void mysql(Span sql) {
    if (sql.acceptAny("ROLE", "PASSWORD", "DEFAULT")) {
      walk.expressions(sql);
      found.control(Kind.SESSION);
      return;
    }
    for (Span assignment : sql.split()) {
      if (assignment.accept("NAMES")) {
        if (!assignment.spelling().equals("UTF8MB4")) {
          found.control(Kind.SESSION);
        }
      } else if (assignment.accept("CHARSET") || assignment.accept("CHARACTER", "SET")) {
        found.control(Kind.SESSION);
      } else {
        mysqlVariable(assignment);
      }
    }
  }

  private void mysqlVariable(Span sql) {
    if (sql.isAnyOf("GLOBAL", "PERSIST", "PERSIST_ONLY")) {
      throw new NotUnderstood("a change to the server's settings");
    }
    sql.acceptAny("SESSION", "LOCAL");
    boolean variable = sql.is(0, Lexed.Kind.VARIABLE);
    String spelled = sql.spelling();
    if (variable && !spelled.startsWith("@@")) {
      walk.expressions(sql);
      return;
    }
    String setting = spelled.replaceFirst("^@@(SESSION\\.|LOCAL\\.)?", "");
    if (setting.contains(".")) {
      throw new NotUnderstood("a change to the server's settings");
    }
    require(sql.acceptAny("=", ":="));
    walk.expressions(sql);
    if (setting.equals("AUTOCOMMIT")) {
      autoCommit(sql);
    } else if (!isInert(setting, Family.MYSQL)) {
      // Written as @@name, a transaction's characteristic holds for the next one only.
      if (spelled.equals("@@" + setting)) {
        transactionSetting(setting, sql);
      }
      found.control(Kind.SESSION);
    }
  }

  /** Takes the settings of MariaDB's {@code SET STATEMENT ... FOR}. */
  static void forOneStatement(Span settings) {
    for (Span assignment : settings.split()) {
      require(isInert(assignment.spelling(), Family.MYSQL));
      require(assignment.accept("=") && assignment.size() == 1);
    }
  }

  private void h2(Span sql) {
    boolean variable = sql.is(0, Lexed.Kind.VARIABLE);
    String setting = sql.spelling();
    sql.acceptAny("=", "TO");
    walk.expressions(sql);
    if (setting.equals("AUTOCOMMIT")) {
      autoCommit(sql);
    } else if (H2_SESSION.contains(setting)) {
      found.control(Kind.SESSION);
    } else if (!variable && !isInert(setting, Family.H2)) {
      throw new NotUnderstood("a change to the database's settings");
    }
  }

  private void autoCommit(Span value) {
    switch (only(value)) {
      case "1":
      case "ON":
      case "TRUE":
        found.control(Kind.AUTOCOMMIT_ON);
        break;
      case "0":
      case "OFF":
      case "FALSE":
        found.control(Kind.AUTOCOMMIT_OFF);
        break;
      default:
        // Assume that auto-commit is off: that never releases a key before its commit.
        found.control(Kind.AUTOCOMMIT_OFF);
        found.unknown("an auto-commit mode that cannot be read");
    }
  }

  private static String only(Span value) {
    return value.size() == 1 ? value.spelling() : "";
  }
}
