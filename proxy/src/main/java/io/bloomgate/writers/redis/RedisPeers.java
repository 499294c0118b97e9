package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.BuildContext;
import io.bloomgate.config.Settings;
import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.database.RefusedPeers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.KeySet;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import io.bloomgate.writers.roster.Roster;
import io.bloomgate.writers.roster.Rosters;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The processes that share the filters of one database through Redis. */
public final class RedisPeers implements Peers {
  private final Roster roster;
  private final Primaries primaries;
  private final Settings settings;
  private final Background threads;

  /** Precedes a column's name in Redis. A MySQL column's name begins with its database anyway. */
  private final String database;

  private final Map<String, FilterMaintainer> maintainers = new ConcurrentHashMap<>();
  private final Semaphore looks = new Semaphore(0);
  private volatile boolean closed;

  private RedisPeers(Roster roster, String database, String label, Settings settings) {
    this.roster = roster;
    this.database = database;
    this.settings = settings;
    primaries = new Primaries(settings.redisUrl());
    threads = new Background("redis " + label);
  }

  /** Joins the roster even if Redis is unusable, since the peers must know of every writer. */
  public static Peers on(Dialect dialect, String label, Connector connector, Settings settings) {
    Roster roster =
        Rosters.onServer(dialect.locks(settings.lease()), label, connector, settings.lease());
    if (roster == null) {
      return new RefusedPeers(
          "writers = redis needs PostgreSQL, MySQL or MariaDB, where processes can find each other;"
              + " on H2 use writers = this-jvm, if only this process writes");
    }
    String name = label.substring(label.lastIndexOf('/') + 1) + ".";
    return new RedisPeers(
        roster,
        dialect.traits().contains(Trait.SCHEMAS_ARE_DATABASES) ? "" : name,
        label,
        settings);
  }

  @Override
  public synchronized Seat join(String column, Runnable onChange) {
    FilterMaintainer maintainer = maintainers.get(column);
    if (maintainer == null) {
      Membership membership = new Membership(column, settings.lease().toNanos(), looks::release);
      Link link = new Link(primaries, database + column);
      Directory directory = new Directory(link);
      maintainer =
          new FilterMaintainer(
              new SharedSeat(column, link, roster, directory, membership, this::retireAll) {
                @Override
                public @Nullable KeySet open(BuildContext build) throws SQLException {
                  return new SharedBuild(this, build, settings.maxMemory()).run();
                }
              });
      roster.enrol(column, membership);
      maintainers.put(column, maintainer);
      if (maintainers.size() == 1) {
        threads.start(this::tend);
      }
    }
    maintainer.listeners.add(onChange);
    return maintainer.seat;
  }

  @Override
  public void admitWrite() {
    for (FilterMaintainer maintainer : maintainers.values()) {
      maintainer.seat.awaitArrival();
    }
    roster.admitWrite();
  }

  /**
   * Retires the filters of every column that is cut off, so that writes are held for one lease and
   * not for one per column.
   */
  private void retireAll() {
    for (FilterMaintainer maintainer : maintainers.values()) {
      if (maintainer.seat.link.outage() != null) {
        maintainer.seat.targets.forEach(maintainer.seat::retire);
      }
    }
  }

  private void tend() {
    boolean faultLogged = false;
    while (awaitLook()) {
      try {
        primaries.mend();
        maintainers.values().forEach(FilterMaintainer::tend);
      } catch (RuntimeException | Error e) {
        if (!faultLogged) {
          Log.error("the filters in Redis could not be maintained", e);
        }
        faultLogged = true;
      }
    }
  }

  private boolean awaitLook() {
    try {
      if (looks.tryAcquire(1, SECONDS)) {
        looks.drainPermits();
      }
    } catch (InterruptedException expected) {
      // Only close interrupts.
    }
    return !closed;
  }

  @Override
  public void close() {
    closed = true;
    for (FilterMaintainer maintainer : maintainers.values()) {
      SharedSeat seat = maintainer.seat;
      if (seat.membership.isAlone()) {
        seat.targets.forEach(seat::retire);
      }
    }
    roster.close();
    for (FilterMaintainer maintainer : maintainers.values()) {
      maintainer.seat.membership.lost("Bloomgate has been shut down");
      maintainer.seat.arrive();
    }
    looks.release();
    threads.close(5_000, true);
    primaries.close();
  }
}
