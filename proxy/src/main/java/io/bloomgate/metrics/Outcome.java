package io.bloomgate.metrics;

/** How a statement ended. The names are stored in recordings, so they never change. */
public enum Outcome {
  /** The filter said "absent", and the database was not asked. */
  ANSWERED,
  /** The database was asked and had a row. */
  FOUND,
  /** The filter said "maybe", and the database had no row. */
  FALSE_POSITIVE,
  /** The database was asked and had no row, through no fault of the filter. */
  EMPTY,
  /** The database was asked, and the application never looked at the result. */
  PASSED,
  /** The statement was a write. */
  WRITE
}
