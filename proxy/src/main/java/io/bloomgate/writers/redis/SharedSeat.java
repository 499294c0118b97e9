package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.BuildContext;
import io.bloomgate.build.OwnWrites;
import io.bloomgate.database.Peers;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.writers.roster.Roster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * One column's seat under {@code writers = redis}. It adds each write's keys to the shared filters.
 */
public abstract class SharedSeat implements Peers.Seat {
  /** How long a first write waits for this process to find the filters that its peers use. */
  private static final int ARRIVAL_SECONDS = 5;

  public final Link link;
  public final Roster roster;
  public final Directory directory;
  public final Membership membership;
  public final List<OwnWrites> guards = new CopyOnWriteArrayList<>();

  /** The filters that get our writes. One is removed only when no peer can still answer from it. */
  public final List<SharedFilter> targets = new CopyOnWriteArrayList<>();

  /** Why the directory could not be read, or null. */
  public volatile @Nullable RedisFailure unlisted;

  private final String column;
  private final Runnable onCutOff;
  private final CountDownLatch arrival = new CountDownLatch(1);

  /** The names of this process's marks in {@link PendingRows}. */
  private final Map<ReadBack, String> marks = new ConcurrentHashMap<>();

  final Terms terms = new Terms(guards);

  /**
   * @param onCutOff told when writes are being held because Redis cannot be reached
   */
  public SharedSeat(
      String column,
      Link link,
      Roster roster,
      Directory directory,
      Membership membership,
      Runnable onCutOff) {
    this.column = column;
    this.link = link;
    this.roster = roster;
    this.directory = directory;
    this.membership = membership;
    this.onCutOff = onCutOff;
  }

  public @Nullable RedisFailure failure() {
    RedisFailure outage = link.outage();
    return outage != null ? outage : unlisted;
  }

  /**
   * The term survives a Redis outage, and so does the filter, unless this process writes meanwhile.
   */
  @Override
  public long term() {
    return isCaughtUp() || !targets.isEmpty() ? membership.term() : 0;
  }

  @Override
  public boolean isCaughtUp() {
    return failure() == null;
  }

  @Override
  public String doubt() {
    RedisFailure failure = failure();
    return failure != null ? failure.reason : membership.doubt();
  }

  @Override
  public boolean isJoining() {
    return isCaughtUp() && membership.isJoining();
  }

  @Override
  public @Nullable String refusal() {
    RedisFailure failure = failure();
    return failure != null && failure.lasting ? failure.reason : null;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public Runnable attach(OwnWrites writes) {
    guards.add(writes);
    return () -> {
      guards.remove(writes);
      if (guards.isEmpty()) {
        targets.forEach(this::retire);
      }
    };
  }

  /** What {@link #open} returns is complete already. */
  @Override
  public boolean fill(KeySet keys, BuildContext build) {
    return true;
  }

  @Override
  public boolean record(long[] keys, int count) {
    add(new ArrayList<>(targets), keys, count);
    admitWrite();
    return true;
  }

  /** Adds keys to the filters in one round trip, and retires each that may have missed one. */
  public void add(List<SharedFilter> filters, long[] keys, int count) {
    List<Command> commands = new ArrayList<>();
    int[] starts = new int[filters.size() + 1];
    for (int i = 0; i < filters.size(); i++) {
      filters.get(i).store.addTo(commands, keys, count);
      starts[i + 1] = commands.size();
    }
    String lineage;
    try {
      lineage = filters.isEmpty() ? "" : link.send(Link.QUICK, commands);
    } catch (RedisFailure failure) {
      filters.forEach(this::retire);
      return;
    }
    for (int i = 0; i < filters.size(); i++) {
      SharedFilter filter = filters.get(i);
      try {
        filter.store.confirm(lineage, commands.subList(starts[i], starts[i + 1]));
        if (!terms.agreeWith(filter.store.listing)) {
          retire(filter);
        }
      } catch (RedisFailure failure) {
        retire(filter);
      }
    }
  }

  @Override
  public boolean allowsReadBack() {
    return membership.allReadBack && membership.term() != 0;
  }

  @Override
  public void readBackBegins(ReadBack rows) {
    String name = marks.computeIfAbsent(rows, key -> UUID.randomUUID().toString());
    targets.forEach(filter -> mark(filter, name, rows));
    admitWrite();
  }

  @Override
  public void readBackEnded(ReadBack rows) {
    String name = marks.remove(rows);
    if (name != null) {
      targets.forEach(filter -> unmark(filter, name));
    }
  }

  /**
   * For a filter that has just become a target: a writer enters its mark here before it looks for
   * targets.
   */
  public void markOpenRows(SharedFilter filter) {
    marks.forEach(
        (rows, name) -> {
          mark(filter, name, rows);
          if (!marks.containsKey(rows)) {
            unmark(filter, name);
          }
        });
  }

  private void mark(SharedFilter filter, String name, ReadBack rows) {
    if (!filter.store.listing.isExtended()) {
      retire(filter); // Its readers do not look for marks.
      return;
    }
    List<Command> commands = new ArrayList<>(filter.store.announcePendingRows());
    commands.add(filter.pending.mark(name, rows.lowestId));
    commands.add(filter.pending.renewal());
    send(filter, commands);
  }

  private void unmark(SharedFilter filter, String name) {
    send(filter, Collections.singletonList(filter.pending.unmark(name)));
  }

  private void send(SharedFilter filter, List<Command> commands) {
    try {
      filter.store.send(link, Link.QUICK, commands);
    } catch (RedisFailure failure) {
      retire(filter);
    }
  }

  @Override
  public void opaqueWriteBegins() {
    targets.forEach(this::retire);
    admitWrite();
  }

  /** Sees to it that nobody answers from the filter by the time the next write is admitted. */
  public void retire(SharedFilter filter) {
    // Destroy it before lowering KEPT: a peer that sees KEPT lowered would only destroy it too.
    boolean gone = directory.destroy(filter.store);
    boolean promised;
    synchronized (membership) {
      promised = filter.kept;
      membership.update(() -> filter.condemnIf(true));
    }
    if (promised && !gone) {
      roster.holdWrites(column);
    }
    targets.remove(filter);
    membership.update(() -> membership.filters.remove(filter));
    if (promised && !gone && link.outage() != null) {
      onCutOff.run();
    }
  }

  private void admitWrite() {
    awaitArrival();
    roster.admitWrite();
  }

  public void awaitArrival() {
    if (arrival.getCount() == 0) {
      return;
    }
    try {
      if (!arrival.await(ARRIVAL_SECONDS, SECONDS)) {
        arrive();
      }
    } catch (InterruptedException e) {
      arrive();
      Thread.currentThread().interrupt();
    }
  }

  /** Peers may answer from a filter that this process has not found, so its writes are held. */
  public void arrive() {
    if (arrival.getCount() != 0) {
      membership.arrived();
      roster.holdWrites(column);
      arrival.countDown();
    }
  }

  boolean hasOpenRows() {
    return !marks.isEmpty();
  }
}
