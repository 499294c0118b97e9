package io.bloomgate.dialect;

import org.jspecify.annotations.Nullable;

/** What holds for every session of one database. */
public final class Server {
  /** For MBean names and logs. Holds no credentials. */
  public final String label;

  /** Why no guard may answer here, and what to do about it; null if they may. */
  public final @Nullable String refusal;

  /** An H2 database that no other process can reach. */
  public final boolean inProcess;

  /** An H2 database that a connection of ours would keep open. */
  public final boolean closesWithLastConnection;

  public final boolean inMemory;

  /** Whether it is refused because its rows come from another server, which a promotion ends. */
  public final boolean standby;

  public Server(String label, @Nullable String refusal, boolean standby) {
    this(label, refusal, standby, false, false, false);
  }

  public Server(
      String label,
      @Nullable String refusal,
      boolean standby,
      boolean inProcess,
      boolean closesWithLastConnection,
      boolean inMemory) {
    this.label = label;
    this.refusal = refusal;
    this.standby = standby;
    this.inProcess = inProcess;
    this.closesWithLastConnection = closesWithLastConnection;
    this.inMemory = inMemory;
  }
}
