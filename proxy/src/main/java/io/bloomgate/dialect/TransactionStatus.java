package io.bloomgate.dialect;

/** Where a connection's transaction stands. */
public enum TransactionStatus {
  /** Certainly none is open. */
  IDLE,
  OPEN,
  /** Open, and every statement fails until a rollback. */
  FAILED,
  UNKNOWN
}
