package io.bloomgate.key;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * The keys of one column. An encoder may merge values that differ, and never separates equal ones.
 */
public interface KeyEncoder extends Keys {
  /** The key of a column of the current row; 0 if no answered lookup can find it. */
  long ofStored(ResultSet row, int column) throws SQLException;

  /**
   * The same, for a driver whose {@code getBytes} gives text as it came, in which ASCII is ASCII.
   */
  default long ofStoredBytes(ResultSet row, int column) throws SQLException {
    return ofStored(row, column);
  }

  /**
   * The key that {@link #ofStored} gives a value, from the value as a change log spells it:
   * PostgreSQL's text, or the binlog's number or bytes. Throws if it is of another type.
   */
  long ofLogged(Object value);

  /**
   * Whether this is the value that MySQL may store for a NULL, whose lookups have no key of their
   * own.
   */
  default boolean isZero(Object value) {
    return false;
  }

  /** The key under which that value is stored, if it has one. */
  default long zeroKey() {
    return 0;
  }
}
