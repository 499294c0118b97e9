package io.bloomgate.guard;

/** A guard's state and the reason for it, as an operator reads them. */
public final class Status {
  public enum State {
    BUILDING,
    ARMED,
    SUSPENDED,
    SHADOW,
    REFUSED
  }

  public final State state;
  public final String reason;

  /** Whether the catalog is the cause, so that no rebuild helps until the catalog changes. */
  public final boolean lasting;

  /** Whether the last build failed. A later write must not hide that reason. */
  public final boolean ofFailedBuild;

  public Status(State state, String reason) {
    this(state, reason, false, false);
  }

  private Status(State state, String reason, boolean lasting, boolean ofFailedBuild) {
    this.ofFailedBuild = ofFailedBuild;
    this.state = state;
    this.reason = reason;
    this.lasting = lasting;
  }

  public static Status suspended(String reason) {
    return new Status(State.SUSPENDED, reason);
  }

  public static Status refused(String reason) {
    return new Status(State.REFUSED, reason, true, false);
  }

  public static Status buildFailed(String reason) {
    return new Status(State.SUSPENDED, reason, false, true);
  }

  public static Status missing(GuardTarget target) {
    return new Status(
        State.BUILDING,
        "column "
            + target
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
