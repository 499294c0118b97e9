package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;
import java.util.List;
import java.util.Set;

/**
 * Tells {@code name(} that calls a routine from that which is syntax. A word that a user could give
 * to a function is syntax only in its place.
 */
final class Calls {
  private static final Set<String> SYNTAX =
      Words.of(
          "ALL AND ANY BETWEEN BY CASE CAST CHAR CHARACTER COALESCE CURRENT_TIME CURRENT_TIMESTAMP",
          "DEC DECIMAL DEFAULT DISTINCT ELSE ESCAPE EXCEPT EXISTS EXTRACT FLOAT FOR FROM GREATEST",
          "GROUP GROUPING HAVING IN INTERSECT INTERVAL LATERAL LEAST LIKE LIMIT LOCALTIME",
          "LOCALTIMESTAMP NCHAR NOT NULLIF NUMERIC ON OR ROW SELECT SOME TABLE THEN TIME TIMESTAMP",
          "TRIM UNION USING VALUES VARCHAR VARYING WHEN WHERE WITH JSON_TABLE");
  private static final Set<String> POSTGRESQL_SYNTAX =
      Words.of(
          "ARRAY ASYMMETRIC BIT BOTH CUBE ILIKE JSON_ARRAY JSON_ARRAYAGG JSON_EXISTS JSON_OBJECTAGG",
          "JSON_QUERY JSON_SCALAR JSON_SERIALIZE JSON_VALUE LEADING OFFSET OPERATOR OVERLAPS PLACING",
          "RETURNING ROLLUP SYMMETRIC TO TRAILING TREAT VARIADIC XMLATTRIBUTES XMLCONCAT XMLELEMENT",
          "XMLFOREST XMLNAMESPACES XMLPARSE XMLPI XMLROOT XMLSERIALIZE XMLTABLE");
  private static final Set<String> MYSQL_SYNTAX =
      Words.of(
          "BIGINT BINARY BOTH CONVERT DISTINCTROW DIV DOUBLE INDEX INT INTEGER KEY LEADING MATCH",
          "PARTITION REGEXP RLIKE SMALLINT STRAIGHT_JOIN TINYINT TO TRAILING VARBINARY XOR");
  private static final Set<String> H2_SYNTAX =
      Words.of(
          "ARRAY ASYMMETRIC BOTH CONVERT ILIKE LEADING MINUS OFFSET QUALIFY REGEXP SET SYMMETRIC",
          "SYSTEM_RANGE TABLE_DISTINCT TO TRAILING UNIQUE UNNEST");

  /** Syntax after a closing bracket or a literal, where no operand can start. */
  private static final Set<String> SUFFIXES = Words.of("OVER FILTER AGAINST REPEATABLE COLUMNS");

  /** Syntax after a certain word. */
  private static final Set<String> PAIRS =
      Words.of(
          "GROUPING/SETS TIME/ZONE FETCH/FIRST FETCH/NEXT MEMBER/OF NULLS/OVER FIRST/OVER LAST/OVER",
          "USE/INDEX BY/ROLLUP BY/CUBE FOR/JOIN TABLESAMPLE/SYSTEM TABLESAMPLE/BERNOULLI",
          "ASC/ROWS DESC/ROWS");

  /** The JDBC escape functions that PostgreSQL's driver rewrites into built-in ones. */
  private static final Set<String> ESCAPE_FUNCTIONS =
      Words.of(
          "CURDATE CURTIME DATABASE DAYNAME DAYOFMONTH DAYOFWEEK DAYOFYEAR HOUR IFNULL INSERT LCASE",
          "LOCATE MINUTE MONTH MONTHNAME QUARTER SECOND SPACE TIMESTAMPADD TIMESTAMPDIFF TRUNCATE",
          "UCASE USER WEEK YEAR");

  private Calls() {}

  /** Takes a name or keyword, and notes the call if it is one. */
  static void readName(Span sql, Findings found) {
    if (!sql.word(1).equals(".") && (!sql.word(1).equals("(") || isSyntax(sql))) {
      sql.skip();
      return;
    }
    List<Identifier> path = sql.path();
    if (sql.startsWith("(")) {
      note(Name.of(path), sql, found);
    }
  }

  static void note(Name routine, Span arguments, Findings found) {
    found.calls.add(routine);
    found.restartsGenerators |= Chars.upper(routine.simple.text).equals("SETVAL");
    if (arguments.isFamily(Family.POSTGRESQL)
        && Chars.upper(routine.simple.text).equals("SET_CONFIG")) {
      Span setting = arguments.copy().inside().until(",");
      if (setting.size() != 1
          || !setting.is(0, Lexed.Kind.STRING)
          || !SetStatements.isInert(setting.spelling(), Family.POSTGRESQL)) {
        found.control(Control.Kind.SESSION);
      }
    }
  }

  /** Whether the word here, which a parenthesis follows, is no routine. */
  static boolean isSyntax(Span sql) {
    String word = sql.word();
    String before = sql.word(-1);
    return SYNTAX.contains(word)
        || syntaxOf(sql.tokens.family).contains(word)
        || PAIRS.contains(before + '/' + word)
        || (word.equals("TOP") && before.equals("SELECT") && sql.isFamily(Family.H2))
        || (SUFFIXES.contains(word) && (before.equals(")") || sql.isValue(-1)))
        || (sql.isFamily(Family.POSTGRESQL)
            && before.equals("FN")
            && ESCAPE_FUNCTIONS.contains(word))
        // MySQL's CONVERT(x, DATETIME(6)) and JSON_TABLE's columns name types.
        || (sql.isFamily(Family.MYSQL) && word.equals("DATETIME") && sql.isValue(2));
  }

  private static Set<String> syntaxOf(Family family) {
    switch (family) {
      case POSTGRESQL:
        return POSTGRESQL_SYNTAX;
      case MYSQL:
        return MYSQL_SYNTAX;
      default:
        return H2_SYNTAX;
    }
  }
}
