package io.bloomgate.dialect;

import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which of the two servers this is, and how new. Either driver may be talking to either. */
final class MySqlVersion {
  /** MariaDB before 11 puts "5.5.5-" before its version, for the sake of old clients. */
  private static final Pattern NUMBER = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)\\.(\\d+)");

  final boolean mariaDb;
  final String text;

  /** As in a versioned comment: 80036 for 8.0.36. */
  final int number;

  MySqlVersion(DatabaseMetaData about) throws SQLException {
    text = about.getDatabaseProductVersion();
    mariaDb = text.contains("MariaDB") || about.getDatabaseProductName().equals("MariaDB");
    Matcher parts = NUMBER.matcher(text);
    number =
        parts.lookingAt()
            ? Integer.parseInt(parts.group(1)) * 10_000
                + Integer.parseInt(parts.group(2)) * 100
                + Integer.parseInt(parts.group(3))
            : 0;
  }

  boolean isSupported() {
    return number >= (mariaDb ? 10_03_00 : 5_07_00)
        && !text.matches("(?i).*(tidb|vitess|oceanbase).*");
  }

  boolean hasRoles() {
    return mariaDb || number >= 8_00_00;
  }

  /** The session's {@code isolation} or {@code read_only} variable; both servers renamed them. */
  String transactionVariable(String name) {
    return (number >= (mariaDb ? 11_01_01 : 5_07_20) ? "@@transaction_" : "@@tx_") + name;
  }

  /** Whether the right to write a table is known to show its triggers' names. */
  boolean showsTriggersToWriters() {
    return mariaDb && number >= 10_11_19 && number < 11_00_00;
  }
}
