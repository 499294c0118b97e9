package io.bloomgate.sql;

/** What stands between a column and its keys, from the least to the most that it can change. */
public enum Comparison {
  PLAIN,
  /** MySQL's BINARY, on either side. */
  BYTES,
  /** {@code lower} or {@code upper} around the keys alone. */
  KEY_CASE,
  /** {@code lower} or {@code upper} around the column. */
  COLUMN_CASE
}
