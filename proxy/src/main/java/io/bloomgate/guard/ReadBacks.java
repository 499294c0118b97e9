package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose keys one guard does not know yet. A write whose keys are not in its statement is
 * entered here before it is sent. Lookups that could find its rows pass until its transaction has
 * ended and a connection of ours has read those rows.
 *
 * <p>The wrong answer to prevent is a key that the read-back misses because the row was no longer
 * where it looked. So every update of the table is entered too, and one that changes a column by
 * which other rows are to be found has its own rows read back as well. A generator that is set back
 * loses the rows that were to be found above its last value.
 */
public final class ReadBacks {
  /**
   * A lookup waits this long for rows that are being read, since asking the database would take as
   * long.
   */
  private static final long LOOKUP_WAIT = MILLISECONDS.toNanos(10);

  /** The first write that needs a generator's value waits this long for it. */
  private static final long FLOOR_WAIT = SECONDS.toNanos(1);

  /** How long a generator that has shown no floor is not asked again. */
  private static final long ASK_AGAIN = SECONDS.toNanos(30);

  private final Runnable wakeReader;
  private final List<ReadBack> entries = new ArrayList<>();

  /**
   * The lowest {@link ReadBack#lowestId} of the entries that the guard's first key depends on, and
   * of all.
   */
  private volatile long lowestId = ReadBack.NO_ID;

  private volatile long lowestIdOfExtra = ReadBack.NO_ID;

  /** Moves whenever keys become unknown. */
  private volatile long openings;

  /** No id that is generated from now on is lower. */
  private long floor = ReadBack.NO_ID;

  private long floorEpoch;
  private boolean floorWanted;
  private long noFloorUntil = System.nanoTime();
  private boolean slow;

  ReadBacks(Runnable wakeReader) {
    this.wakeReader = wakeReader;
  }

  /** Whether the filter has all the keys that a lookup of ids up to this one could find. */
  public boolean allow(long highestId, boolean extra) {
    long lowest = extra ? lowestIdOfExtra : lowestId;
    return lowest == ReadBack.NO_ID || highestId < lowest;
  }

  public long openings() {
    return openings;
  }

  /** As {@link #allow}, after a short wait if only rows of ended transactions are in the way. */
  public synchronized boolean await(long highestId, boolean extra) {
    while (!allow(highestId, extra)) {
      long left = slow ? 0 : LOOKUP_WAIT;
      for (ReadBack rows : entries) {
        if (rows.needed && rows.lowestId <= highestId && (extra || !rows.onlyExtra)) {
          left =
              Math.min(
                  left, rows.endedAt == 0 ? 0 : rows.endedAt + LOOKUP_WAIT - System.nanoTime());
        }
      }
      if (!pause(left)) {
        return false;
      }
    }
    return true;
  }

  /** Waits as long as a lookup would, until these rows have been read. */
  synchronized void await(ReadBack rows) {
    while (!slow
        && entries.contains(rows)
        && pause(rows.endedAt + LOOKUP_WAIT - System.nanoTime())) {
      // The reader wakes every waiter after each batch.
    }
  }

  /** Returns false if the time is up. An interrupt is left for the application. */
  private boolean pause(long nanos) {
    try {
      NANOSECONDS.timedWait(this, nanos);
      return nanos > 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /**
   * The lowest id that the table's generator may give from now on, or {@link ReadBack#NO_ID}. May
   * wait for it once.
   */
  public long floor() {
    synchronized (this) {
      if (floor != ReadBack.NO_ID || System.nanoTime() - noFloorUntil < 0 || isRestarting()) {
        return floor;
      }
      floorWanted = true;
    }
    wakeReader.run();
    synchronized (this) {
      long deadline = System.nanoTime() + FLOOR_WAIT;
      while (floorWanted) {
        if (!pause(deadline - System.nanoTime())) {
          floorWanted = false;
          noFloorUntil = System.nanoTime() + ASK_AGAIN;
        }
      }
      return floor;
    }
  }

  private boolean isRestarting() {
    return entries.stream().anyMatch(rows -> (rows.updates & ReadBack.GENERATOR) != 0);
  }

  /** The generator may have been set back, or been replaced. */
  synchronized void forgetFloor() {
    floor = ReadBack.NO_ID;
    floorEpoch++;
    noFloorUntil = System.nanoTime();
  }

  /**
   * Enters a statement's rows, and returns the entry that holds them.
   *
   * @param earlier the entries of the same transaction
   */
  synchronized ReadBack enter(ReadBack rows, List<ReadBack> earlier) {
    ReadBack entry =
        earlier.stream()
            .filter(own -> own.needed == rows.needed && own.column.hasSameKeysAs(rows.column))
            .findFirst()
            .orElse(rows);
    // The generator may have been set back since this statement took its floor.
    boolean floorLost =
        rows.firstId != ReadBack.NO_ID && (floor == ReadBack.NO_ID || floor < rows.firstId);
    if (entry.equals(rows)) {
      entries.add(rows);
    } else {
      entry.absorb(rows);
    }
    if ((rows.updates & ReadBack.GENERATOR) != 0) {
      forgetFloor();
      entries.forEach(ReadBacks::loseIds);
    } else if (floorLost) {
      loseIds(entry);
    }
    boolean widened = rows.needed;
    for (boolean again = true; again; ) {
      again = false;
      long namedBy = 0;
      for (ReadBack each : entries) {
        namedBy |= each.needed ? each.namedBy & ~ReadBack.GENERATOR : 0;
      }
      for (ReadBack each : entries) {
        if (!each.needed && (each.updates & namedBy) != 0) {
          each.lacksKey(Long.MIN_VALUE, false);
          again = true;
          widened = true;
        }
      }
    }
    if (widened) {
      review();
      openings++;
    }
    return entry;
  }

  private static void loseIds(ReadBack rows) {
    if (rows.needed && rows.firstId != ReadBack.NO_ID) {
      rows.lost = "a sequence was set back while its ids were being inserted";
      rows.lowestId = Long.MIN_VALUE;
    }
  }

  private void review() {
    long lowest = ReadBack.NO_ID;
    long ofExtra = ReadBack.NO_ID;
    for (ReadBack rows : entries) {
      ofExtra = Math.min(ofExtra, rows.lowestId);
      lowest = Math.min(lowest, rows.onlyExtra ? lowest : rows.lowestId);
    }
    lowestId = lowest;
    lowestIdOfExtra = ofExtra;
  }

  /** The server has confirmed the end of the entry's transaction. */
  void ended(ReadBack rows) {
    synchronized (this) {
      if (!rows.needed) {
        entries.remove(rows);
        if ((rows.updates & ReadBack.GENERATOR) != 0) {
          forgetFloor();
        }
        return;
      }
      rows.endedAt = System.nanoTime() | 1;
    }
    wakeReader.run();
  }

  /** What the reader has to do at one moment. */
  public static final class Batch {
    public final List<ReadBack> rows;
    public final boolean wantsFloor;
    final long floorEpoch;
    final long since = System.nanoTime();

    Batch(List<ReadBack> rows, boolean wantsFloor, long floorEpoch) {
      this.rows = rows;
      this.wantsFloor = wantsFloor;
      this.floorEpoch = floorEpoch;
    }
  }

  /** Null if there is nothing to read. */
  public synchronized @Nullable Batch next() {
    List<ReadBack> ended = entries.stream().filter(rows -> rows.endedAt != 0).collect(toList());
    return ended.isEmpty() && !floorWanted ? null : new Batch(ended, floorWanted, floorEpoch);
  }

  /** The reader has asked the generator; empty if that showed no floor or failed. */
  public synchronized void floorRead(Batch batch, OptionalLong next) {
    if (batch.floorEpoch == floorEpoch && !isRestarting()) {
      floor = next.orElse(ReadBack.NO_ID);
      noFloorUntil = System.nanoTime() + (next.isPresent() ? 0 : ASK_AGAIN);
    }
    floorWanted = false;
    notifyAll();
  }

  /** The filter has the keys of these rows now, or has been dropped. */
  synchronized void done(Batch batch) {
    slow = System.nanoTime() - batch.since > LOOKUP_WAIT;
    entries.removeAll(new HashSet<>(batch.rows));
    review();
    notifyAll();
  }

  /** For a dry run, which has no reader. */
  public synchronized void assumeFloor(OptionalLong next) {
    floorRead(new Batch(Collections.emptyList(), true, floorEpoch), next);
  }
}
