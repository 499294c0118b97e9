package io.bloomgate.database;

import io.bloomgate.build.Builds;
import io.bloomgate.guard.Guard;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Announces a database's guards to its other writers, and hands each guard the seat that it gets.
 */
public final class Seats {
  private final Function<Login, Peers> peersOf;
  private final Logins logins;
  private final Builds builds;

  /** For each guard, the column name under which it has joined the roster. */
  private final Map<Guard, String> seats = new HashMap<>();

  private volatile @Nullable Peers peers;

  public Seats(Function<Login, Peers> peersOf, Logins logins, Builds builds) {
    this.peersOf = peersOf;
    this.logins = logins;
    this.builds = builds;
  }

  /**
   * Announces a column that this process writes and does not guard. A peer that spells the URL
   * differently may guard it.
   */
  public synchronized void announce(Login login, String column) {
    peers(login).join(column, () -> {});
  }

  /** Returns false if the guard has a seat already, which an inspection may have corrected. */
  public synchronized boolean seatIfNew(Guard guard, String schema) {
    boolean isNew = seats.putIfAbsent(guard, "") == null;
    if (isNew) {
      move(guard, schema);
    }
    return isNew;
  }

  /** Seats the guard for its column in this schema, unless it has been removed. */
  public synchronized void move(Guard guard, String schema) {
    String column = guard.target.seatIn(schema);
    if (!guard.isRemoved() && !column.equals(seats.put(guard, column))) {
      sit(guard, column);
    }
  }

  private void sit(Guard guard, String column) {
    List<Login> all = logins.all();
    if (all.isEmpty()) {
      return; // The last login was retired just now, and the guard goes with it.
    }
    // While a login is being added, it is the last one and has no guards yet.
    Login owner =
        all.stream().filter(login -> login.uses(guard)).findFirst().orElse(all.get(all.size() - 1));
    Peers.Seat seat = peers(owner).join(column, guard::changed);
    builds.use(guard, seat);
    guard.sit(seat);
  }

  private Peers peers(Login login) {
    Peers known = peers;
    if (known == null) {
      known = peersOf.apply(login);
      peers = known;
    }
    return known;
  }

  public void admitWrite() {
    Peers known = peers;
    if (known != null) {
      known.admitWrite();
    }
  }

  public synchronized void remove(Guard guard) {
    guard.remove();
    seats.remove(guard);
  }

  /**
   * Seats the remaining guards anew. The result closes the old connections, and waits for the
   * network, so run it with no lock held.
   */
  public synchronized Runnable reconnect() {
    Peers old = peers;
    peers = null;
    seats.forEach(this::sit);
    return old == null ? () -> {} : old::close;
  }
}
