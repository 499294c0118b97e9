package io.bloomgate.dialect;

/** An account's hourly limits, which Bloomgate shares with the application. Zero is no limit. */
public final class Quota {
  public static final Quota NONE = new Quota(0, 0);

  public final long queriesPerHour;
  public final long loginsPerHour;

  public Quota(long queriesPerHour, long loginsPerHour) {
    this.queriesPerHour = queriesPerHour;
    this.loginsPerHour = loginsPerHour;
  }

  /** The connections left under a limit, less a reserve for processes that we cannot see. */
  public static long spare(long limit, long used) {
    return limit - used - Math.min(2, limit / 10);
  }
}
