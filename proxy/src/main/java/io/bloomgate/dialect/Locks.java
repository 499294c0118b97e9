package io.bloomgate.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * The advisory locks by which one process shows others the columns that it may write, and its
 * lease. They need no table and no privilege, and end with their session.
 *
 * <p>The locks' keys are a protocol between releases that meet during a deploy. A release that
 * changed them would not see its predecessor, and both would miss the other's rows.
 *
 * <p>An instance stands for one process. A session of ours that the server has not yet seen die
 * still holds its locks, perhaps for hours, and is not taken for a peer.
 */
public abstract class Locks {
  public static final String PROTOCOL = "bloomgate1";

  public final int leaseMillis;

  public Locks(Duration lease) {
    leaseMillis = (int) Math.min(Integer.MAX_VALUE, lease.plusNanos(999_999).toMillis());
  }

  /** Asks for the columns' locks without waiting. Only {@link #look} tells what was granted. */
  public abstract void take(Connection own, List<String> columns) throws SQLException;

  /** Returns one sighting for each column, in order. */
  public final List<Sighting> look(Connection own, List<String> columns) throws SQLException {
    return look(own, columns, Collections.emptyList());
  }

  /** Also finds out which of these signals each peer shows, reading them in this order. */
  public abstract List<Sighting> look(Connection own, List<String> columns, List<Long> signals)
      throws SQLException;

  /** Shows numbers to the peers, until they are lowered or the session ends. */
  public abstract void raise(Connection own, Collection<Long> signals) throws SQLException;

  public abstract void lower(Connection own, Collection<Long> signals) throws SQLException;

  /**
   * Frees the locks now. After a close the server frees them a moment later, and the next
   * connection would take them for a peer's.
   */
  public abstract void release(Connection own, List<String> columns) throws SQLException;

  /** Columns that share a digest only suspend each other needlessly. */
  public static long digest(String column) {
    byte[] name = (PROTOCOL + "." + column).getBytes(UTF_8);
    return UUID.nameUUIDFromBytes(name).getLeastSignificantBits();
  }

  public static List<Sighting> nothingSeen(int columns) {
    List<Sighting> sightings = new ArrayList<>();
    for (int i = 0; i < columns; i++) {
      sightings.add(new Sighting());
    }
    return sightings;
  }

  /** Who holds one column's locks. */
  public static final class Sighting {
    public boolean held;
    private long peerLeaseMillis;
    private final Map<Long, Set<Long>> peers = new HashMap<>();

    public Sighting() {}

    /** Whether this process does. */
    public boolean isHeld() {
      return held;
    }

    /** The longest lease among the others that do; zero when there are none. */
    public Duration peerLease() {
      return Duration.ofMillis(peerLeaseMillis);
    }

    /** The signals that the others show, by a number that stands for the session of each. */
    public Map<Long, Set<Long>> peers() {
      return peers;
    }

    /** A peer that is just leaving may show no lease, but still counts as a peer. */
    public void addPeer(long session, long leaseMillis, Set<Long> signals) {
      peers.put(session, signals);
      peerLeaseMillis = Math.max(peerLeaseMillis, Math.max(1, leaseMillis));
    }
  }
}
