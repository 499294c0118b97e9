package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** The vocabulary that several parts of the recogniser share. */
final class Words {
  /** Never taken for a column or an alias, so that no clause or operator is overlooked. */
  static final Set<String> RESERVED =
      of(
          "ALL AND ANY APPLY ARRAY AS ASC BETWEEN BINARY BY CASE COLLATE CROSS DEFAULT DESC",
          "DISTINCT DISTINCTROW DIV ELSE END ESCAPE EXCEPT EXISTS FALSE FETCH FOR FORCE FROM FULL",
          "GROUP HAVING IGNORE ILIKE IN INNER INTERSECT INTERVAL INTO IS ISNULL JOIN LATERAL LEFT",
          "LIKE LIMIT LOCK MINUS MOD NATURAL NOT NOTNULL NULL OFFSET ON ONLY OR ORDER OUTER",
          "PARTITION PROCEDURE QUALIFY REGEXP RETURNING RIGHT RLIKE SELECT SET SOME",
          "SQL_CALC_FOUND_ROWS STRAIGHT_JOIN TABLE TABLESAMPLE THEN TRUE UNION USE USING VALUES",
          "WHEN WHERE WINDOW WITH XOR");

  static final Set<String> TIME_UNITS =
      of("MICROSECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR");

  private static final Set<String> BARE_FUNCTIONS =
      of(
          "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP CURRENT_USER",
          "CURRENT_ROLE UTC_DATE UTC_TIME UTC_TIMESTAMP SYSDATE SYSTIMESTAMP ROWNUM");
  private static final Set<String> STANDARD_BARE_FUNCTIONS =
      of("USER SESSION_USER SYSTEM_USER CURRENT_CATALOG CURRENT_SCHEMA CURRENT_PATH");

  private Words() {}

  static Set<String> of(String... lines) {
    return new HashSet<>(Arrays.asList(String.join(" ", lines).split(" ", -1)));
  }

  /** Whether the word calls a function without brackets, even where a column has that name. */
  static boolean isBareFunction(String word, Family family) {
    return BARE_FUNCTIONS.contains(word)
        || (family != Family.MYSQL && STANDARD_BARE_FUNCTIONS.contains(word));
  }
}
