package io.bloomgate.database;

/**
 * Stands in for writers that cannot be followed, so that every guard is refused with the reason.
 */
public final class RefusedPeers implements Peers, Peers.Seat {
  private final String reason;

  public RefusedPeers(String reason) {
    this.reason = reason;
  }

  @Override
  public Seat join(String column, Runnable onChange) {
    return this;
  }

  @Override
  public void admitWrite() {}

  @Override
  public void close() {}

  @Override
  public long term() {
    return 0;
  }

  @Override
  public String doubt() {
    return reason;
  }

  @Override
  public boolean isJoining() {
    return false;
  }

  @Override
  public String refusal() {
    return reason;
  }
}
