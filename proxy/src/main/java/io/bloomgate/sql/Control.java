package io.bloomgate.sql;

/** A change to the transaction or the session that was sent as SQL. */
public final class Control {
  /** What changes. */
  public enum Kind {
    BEGIN,
    COMMIT,
    ROLLBACK,
    ROLLBACK_TO_SAVEPOINT,
    /** For this or the next transaction only. */
    SET_TRANSACTION,
    AUTOCOMMIT_ON,
    AUTOCOMMIT_OFF,
    LOCK_TABLES,
    UNLOCK_TABLES,
    /** May change how names resolve or text is read, the role, defaults or a SELECT's result. */
    SESSION
  }

  // The values of java.sql.Connection's constants: this package knows nothing of JDBC.
  static final int READ_UNCOMMITTED = 1;
  static final int READ_COMMITTED = 2;
  static final int REPEATABLE_READ = 4;
  static final int SERIALIZABLE = 8;

  public final Kind kind;

  /** A JDBC isolation constant: 0 when not stated, SERIALIZABLE when stated but unreadable. */
  public final int isolation;

  /** Whether READ ONLY is stated. */
  public final boolean readOnly;

  /** Whether READ WRITE is stated, or may be: it overrides a read-only connection. */
  public final boolean readWrite;

  Control(Kind kind) {
    this(kind, 0, false, false);
  }

  Control(Kind kind, int isolation, boolean readOnly, boolean readWrite) {
    this.kind = kind;
    this.isolation = isolation;
    this.readOnly = readOnly;
    this.readWrite = readWrite;
  }
}
