package io.bloomgate.key;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * The keys of one column. An encoder may merge values that differ, and never separates equal ones.
 */
public interface KeyEncoder extends Keys {
  /** The key of the first column of the current row; 0 if no answered lookup can find it. */
  long ofStored(ResultSet row) throws SQLException;

  /**
   * The key that {@link #ofStored} gives a value, from the value as a change log spells it:
   * PostgreSQL's text, or the binlog's number or bytes. Throws if it is of another type.
   */
  long ofLogged(Object value);
}
