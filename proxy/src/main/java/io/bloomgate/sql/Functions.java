package io.bloomgate.sql;

import java.util.Set;

/** The only functions that a lookup may call. None has a side effect or returns several rows. */
final class Functions {
  private static final Set<String> AGGREGATES =
      Words.of("COUNT SUM MIN MAX AVG BOOL_AND BOOL_OR EVERY ARRAY_AGG STRING_AGG GROUP_CONCAT");
  private static final Set<String> DETERMINISTIC =
      Words.of(
          "ABS CEIL CEILING CHAR_LENGTH CHARACTER_LENGTH COALESCE CONCAT CONCAT_WS FLOOR GREATEST IF",
          "IFNULL ISNULL LEAST LEFT LENGTH LOWER LTRIM MOD NULLIF NVL REPLACE RIGHT ROUND RTRIM SIGN",
          "SUBSTR SUBSTRING TRIM UPPER HEX BIN_TO_UUID UUID_TO_BIN JSON_EXTRACT JSON_UNQUOTE ||");

  /** These follow the clock or the session's time zone. */
  private static final Set<String> VARYING =
      Words.of(
          "NOW CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP SYSDATE",
          "UTC_TIMESTAMP UNIX_TIMESTAMP GETDATE CLOCK_TIMESTAMP STATEMENT_TIMESTAMP",
          "TRANSACTION_TIMESTAMP DATE DATE_ADD DATE_SUB DATE_TRUNC EXTRACT YEAR MONTH DAY");

  private Functions() {}

  static boolean isAggregate(Term term) {
    return AGGREGATES.contains(term.function);
  }

  static boolean varies(Term term) {
    return VARYING.contains(term.function);
  }

  static boolean isAllowed(Term call) {
    return isAggregate(call) || varies(call) || DETERMINISTIC.contains(call.function);
  }
}
