package io.bloomgate.writers.roster;

import io.bloomgate.database.Peers;

/** The roster of a database server, on which members can also show each other signals. */
public interface Roster extends Peers {
  /** Takes a column's seat for a member that judges the peers itself, by their signals. */
  void enrol(String column, Signaller signaller);

  /** Shows changed signals and polls the peers now, without the usual pause. */
  void lookNow();

  /**
   * Makes {@link #admitWrite} wait until every peer has seen the signals that the column's member
   * shows from now on, or has let its lease run out.
   */
  void holdWrites(String column);
}
