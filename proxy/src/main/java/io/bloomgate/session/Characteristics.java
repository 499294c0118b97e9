package io.bloomgate.session;

/**
 * The isolation level and the access mode of a connection's present or next transaction. Not
 * thread-safe.
 */
public final class Characteristics {
  /** What {@code setReadOnly} has done. */
  private enum Setter {
    READ_WRITE,
    READ_ONLY,
    /**
     * Read-only was asked for, but the server may not have been told, or SQL may have undone it.
     */
    UNCERTAIN
  }

  /** What SQL has said about this transaction. */
  private enum Said {
    NOTHING,
    READ_ONLY,
    /** SET TRANSACTION or the like, which may have allowed writes. */
    OVERRIDDEN
  }

  private Setter driver = Setter.READ_WRITE;
  private Said sql = Said.NOTHING;
  private int isolation;

  /** The highest level that this transaction may have, or 0 if it has the session's. */
  public int isolation() {
    return isolation;
  }

  public void mayHaveIsolation(int level) {
    isolation = Math.max(isolation, level);
  }

  public void begunBySql(boolean readOnly) {
    if (sql != Said.OVERRIDDEN) {
      sql = readOnly ? Said.READ_ONLY : Said.NOTHING;
    }
  }

  public void override() {
    sql = Said.OVERRIDDEN;
  }

  public boolean isOverridden() {
    return sql == Said.OVERRIDDEN;
  }

  /**
   * MySQL applies {@code setReadOnly} to the next transaction, not to one that has begun. A driver
   * may skip a repeated call, even if SQL has changed the mode in between.
   */
  public void readOnlySet(boolean on, boolean begun) {
    driver =
        !on
            ? Setter.READ_WRITE
            : begun || driver == Setter.UNCERTAIN ? Setter.UNCERTAIN : Setter.READ_ONLY;
  }

  /** SQL or a pool may have undone what {@code setReadOnly} did. */
  public void doubtDriver() {
    driver = driver == Setter.READ_ONLY ? Setter.UNCERTAIN : driver;
  }

  /**
   * Whether the transaction was declared read-only, by SQL or through the driver.
   *
   * @param driverCounts whether the driver's setting reaches the server in this transaction
   */
  public boolean isReadOnly(boolean driverCounts) {
    return sql == Said.READ_ONLY
        || (sql == Said.NOTHING && driver == Setter.READ_ONLY && driverCounts);
  }

  /**
   * The transaction has ended.
   *
   * @param wholly false if the server keeps what SET TRANSACTION said for the next transaction
   */
  public void ended(boolean wholly) {
    if (wholly) {
      isolation = 0;
    }
    if (wholly || sql == Said.READ_ONLY) {
      sql = Said.NOTHING;
    }
  }
}
