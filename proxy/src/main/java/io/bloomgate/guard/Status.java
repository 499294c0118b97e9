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

  /** Whether the last build failed, so that the next write is not what keeps the guard down. */
  final boolean ofFailedBuild;

  Status(State state, String reason) {
    this(state, reason, false, false);
  }

  private Status(State state, String reason, boolean lasting, boolean ofFailedBuild) {
    this.ofFailedBuild = ofFailedBuild;
    this.state = state;
    this.reason = reason;
    this.lasting = lasting;
  }

  static Status suspended(String reason) {
    return new Status(State.SUSPENDED, reason);
  }

  static Status refused(String reason) {
    return new Status(State.REFUSED, reason, true, false);
  }

  static Status buildFailed(String reason) {
    return new Status(State.SUSPENDED, reason, false, true);
  }

  static Status missing(Subject subject) {
    return new Status(
        State.BUILDING,
        "column "
            + subject
            + " was not found; it is looked for again after DDL and on a timer. If it exists,"
            + " check the account's rights or write it as schema.table.column",
        true,
        false);
  }

  @Override
  public String toString() {
    return reason.isEmpty() ? state.name() : state + ": " + reason;
  }
}
