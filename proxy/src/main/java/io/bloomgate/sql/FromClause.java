package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;

/**
 * Where a table can stand: after FROM, JOIN and TABLE, and after a comma in a FROM clause.
 *
 * <p>The clause ends only at a word that no column or alias can be. Ending it late adds a false
 * relation, but ending it early would hide a real one.
 */
final class FromClause {
  private FromClause() {}

  static boolean leadsToTable(Span sql, boolean inQuery, boolean inFrom) {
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

  static boolean ends(Span sql) {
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
}
