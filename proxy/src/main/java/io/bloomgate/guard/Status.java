package io.bloomgate.guard;

/** A guard's state and the reason for it, as an operator reads them. */
final class Status {
  enum State {
    BUILDING,
    ARMED,
    SUSPENDED,
    SHADOW,
    REFUSED
  }

  final State state;
  final String reason;

  /** Whether the catalog is the cause, so that no rebuild helps until it changes. */
  final boolean lasting;

  Status(State state, String reason) {
    this(state, reason, false);
  }

  private Status(State state, String reason, boolean lasting) {
    this.state = state;
    this.reason = reason;
    this.lasting = lasting;
  }

  static Status suspended(String reason) {
    return new Status(State.SUSPENDED, reason);
  }

  static Status refused(String reason) {
    return new Status(State.REFUSED, reason, true);
  }

  static Status missing(Subject subject) {
    return new Status(
        State.BUILDING,
        "column "
            + subject
            + " was not found; it is looked for again after DDL and on a timer. If it exists,"
            + " check the account's rights or write it as schema.table.column",
        true);
  }

  @Override
  public String toString() {
    return reason.isEmpty() ? state.name() : state + ": " + reason;
  }
}
