package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The sorted set beside a filter in which each process marks the rows that it has yet to read back.
 * A mark's score is the lowest id that its rows can have. A lookup reads the lowest score before
 * the filter's bits, and a writer takes its mark away after it has added the keys.
 *
 * <p>Redis may evict the set and keep the filter. So its first member is written only at its
 * creation, and a set without that is lost.
 */
final class PendingRows {
  /** Sorts before every mark. */
  private static final String INTACT = "!intact";

  /** A member that stays, and shows that the filter has been read back into. */
  private static final String USED = "used";

  /** A mark that outlasts a peer's departure by this long is taken for that peer's. */
  private static final long GRACE = SECONDS.toNanos(3);

  private final byte[] key;
  private int departures;
  private Set<String> suspects = Collections.emptySet();
  private long suspectedAt;

  PendingRows(Store store) {
    key = store.pendingKey;
  }

  Command creation() {
    return new Command("ZADD", key, "-inf", INTACT);
  }

  /** Scores are doubles, so a large id is rounded down. */
  Command mark(String name, long lowestId) {
    return new Command(
        "ZADD",
        key,
        lowestId == Long.MIN_VALUE ? "-inf" : Math.nextDown((double) lowestId),
        name,
        "+inf",
        USED);
  }

  Command unmark(String name) {
    return new Command("ZREM", key, name);
  }

  Command renewal() {
    return new Command("PEXPIRE", key, Store.EXPIRY_MILLIS);
  }

  Command lowest() {
    return new Command("ZRANGE", key, 0, 1, "WITHSCORES")
        .expecting(
            sent -> !sent.list().isEmpty() && Command.text(sent.list().get(0)).equals(INTACT));
  }

  /** Reads the confirmed reply to {@link #lowest}. */
  static boolean wasUsed(Command lowest) {
    return lowest.list().size() > 2;
  }

  /** Reads the confirmed reply to {@link #lowest}. */
  static boolean allow(Command lowest, long highestId) {
    List<?> reply = lowest.list();
    if (!wasUsed(lowest) || Command.text(reply.get(2)).equals(USED)) {
      return true;
    }
    String score = reply.size() == 4 ? Command.text(reply.get(3)) : "inf";
    return !score.contains("inf")
        && (double) highestId <= Double.parseDouble(score)
        && highestId != Long.MAX_VALUE;
  }

  /**
   * Whether a peer has left without taking its marks away, so that its rows may never be read. One
   * thread calls this.
   */
  boolean hasOrphans(Link link, int departuresNow) {
    if (departuresNow == departures
        && (suspects.isEmpty() || System.nanoTime() - suspectedAt < GRACE)) {
      return false;
    }
    Command all = new Command("ZRANGE", key, 0, -1);
    link.send(all);
    Set<String> marks =
        all.confirm().list().stream()
            .map(Command::text)
            .filter(name -> !name.equals(USED) && !name.equals(INTACT))
            .collect(Collectors.toSet());
    if (departuresNow != departures) {
      departures = departuresNow;
      suspects = marks;
      suspectedAt = System.nanoTime();
      return false;
    }
    marks.retainAll(suspects);
    suspects = Collections.emptySet();
    return !marks.isEmpty();
  }
}
