package io.bloomgate.writers.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.bloomgate.build.BuildContext;
import io.bloomgate.config.Settings;
import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.database.RefusedPeers;
import io.bloomgate.guard.KeySet;
import io.bloomgate.runtime.Background;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the filters of one database from one stream of its change log. One thread reads the stream;
 * another starts it, probes it and starts it again.
 *
 * <p>The wrong answer to prevent is "absent" for a key that was committed more than {@code max-lag}
 * ago, or by this process at any time. The invariants:
 *
 * <ol>
 *   <li><b>Within a term the stream carries every key of the column.</b> A term begins once the
 *       stream runs, the table's definition has been noted and, after that, the setup has no {@link
 *       Finding}. A build inspects the table only then. The term ends with the stream, with an
 *       event that is not understood, and with a change to the table or its publication, since the
 *       log is silent on rows that come by rename, rewrite or an unpublished table.
 *   <li><b>What a filter does not get from the stream, its scan sees.</b> Both servers log a commit
 *       before its rows are visible, so a scan that merely starts after the stream can miss a row
 *       that went by just before. Every build therefore attaches its {@link FedFilter}, then waits
 *       until all that was logged so far is visible, and only then scans. This needs no second
 *       stream, and the filter in use is fed meanwhile.
 *   <li><b>A probe proves the time at which it was sent.</b> It marks the end of the log. When the
 *       stream has passed the mark, every earlier commit is in the filters, and any cause to end a
 *       term has been acted on. Lookups are answered for {@code max-lag} from that time, so a
 *       stalled stream, server or JVM stops the answers without anyone having to notice. Probes go
 *       by the clock and not by the last reply, as PostgreSQL can sit on one until the next.
 *   <li><b>Own writes do not wait for the stream.</b> The guard adds the keys that it can read. For
 *       the others, lookups pass until a probe sent after their transaction has been proven.
 *   <li><b>No key leaves a filter.</b> This process may delete a row whose key is still on its way;
 *       a counting filter would then take the count of another key.
 * </ol>
 */
public final class Feed implements Peers {
  private static final String NO_LOG =
      "writers = any needs the change log of PostgreSQL, MySQL or MariaDB; if only this process"
          + " writes, set writers = this-jvm";

  /** A probe may take three quarters of {@code max-lag} before a lookup has to pass. */
  private static final int PROBES_PER_LAG = 4;

  private static final String CLOSED = "Bloomgate has been shut down";
  private static final long LEAST_PAUSE = MILLISECONDS.toNanos(1);
  private static final long SECOND = SECONDS.toNanos(1);
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(25);
  private static final long LAST_RETRY = SECONDS.toNanos(2);

  private final ChangeLog.Source source;
  private final Connector connector;
  private final Settings settings;
  private final Followers followers;
  private final Background threads;

  private final Semaphore probeWanted = new Semaphore(0);

  /** Keeps the next stream from starting while the terms of the last are being ended. */
  private final Object failing = new Object();

  private volatile @Nullable ChangeLog log;
  private volatile boolean closed;
  private boolean started;
  private volatile @Nullable Thread prober;

  private Feed(
      ChangeLog.Source source,
      String label,
      Connector connector,
      Settings settings,
      Runnable onRedefinition) {
    this.source = source;
    this.connector = connector;
    this.settings = settings;
    followers = new Followers(onRedefinition);
    threads = new Background("feed " + label);
  }

  /**
   * Opens nothing until a guard has found its column.
   *
   * @param source null for a database without a change log, whose guards are then refused
   * @param onRedefinition told when the catalog has changed
   */
  public static Peers on(
      ChangeLog.@Nullable Source source,
      String label,
      Connector connector,
      Settings settings,
      Runnable onRedefinition) {
    return source == null
        ? new RefusedPeers(NO_LOG)
        : new Feed(source, label, connector, settings, onRedefinition);
  }

  @Override
  public Seat join(String column, Runnable onChange) {
    return new FedSeat(onChange);
  }

  /** The log carries this process's writes to its peers, so nobody has to be waited for. */
  @Override
  public void admitWrite() {}

  public synchronized void follow(Follower follower) {
    followers.add(follower);
    if (!started && !closed) {
      started = true;
      threads.start(this::run);
    }
    probeSoon();
  }

  public void probeSoon() {
    if (probeWanted.availablePermits() == 0) {
      probeWanted.release();
    }
  }

  private void run() {
    prober = Thread.currentThread();
    long retry = FIRST_RETRY;
    while (!closed) {
      long start = System.nanoTime();
      ChangeLog attempt = source.create(connector, settings, followers);
      log = attempt;
      try {
        keepProbing(attempt);
        fail(attempt, new Gap(closed ? CLOSED : "mode was off"));
      } catch (SQLException | IOException | RuntimeException | Error e) {
        fail(attempt, e);
      }
      attempt.disconnect();
      attempt.close();
      retry =
          System.nanoTime() - start > 5 * SECOND ? FIRST_RETRY : Math.min(2 * retry, LAST_RETRY);
      for (long end = System.nanoTime() + retry; !closed && end - System.nanoTime() > 0; ) {
        LockSupport.parkNanos(end - System.nanoTime());
      }
      while (!closed && isOff()) {
        LockSupport.parkNanos(SECOND / 4);
      }
    }
  }

  /** No peer relies on this stream, so guards that are off give up its slot and its probes. */
  private boolean isOff() {
    return followers.all().stream().allMatch(Follower::isOff);
  }

  private void keepProbing(ChangeLog attempt) throws SQLException, IOException {
    long pause = Math.min(settings.maxLag().toNanos() / PROBES_PER_LAG, SECOND);
    while (!closed && !attempt.isClosed() && !isOff()) {
      for (Follower follower : followers.all()) {
        if (follower.awaitsTerm()) {
          admit(follower, attempt);
        }
      }
      probeWanted.drainPermits();
      long sentAt = System.nanoTime();
      if (attempt.isStreaming()) {
        long mark = attempt.probe();
        // A mark that was read on another server proves nothing about this stream.
        attempt.verify();
        attempt.probes.sent(sentAt, mark);
      } else {
        attempt.verify();
      }
      // Without a floor, a run of opaque writes would keep a server's core busy with probes.
      LockSupport.parkNanos(sentAt + LEAST_PAUSE - System.nanoTime());
      try {
        long left = sentAt + pause - System.nanoTime();
        boolean unused = probeWanted.tryAcquire(left, NANOSECONDS);
      } catch (InterruptedException e) {
        throw new Gap("the feed's thread was interrupted");
      }
    }
  }

  private void admit(Follower follower, ChangeLog attempt) throws SQLException, IOException {
    long ends = follower.ends();
    if (!attempt.isStreaming()) {
      if (isRefused(follower, attempt)) {
        return;
      }
      attempt.start();
      threads.start(() -> read(attempt));
    }
    String definition = attempt.definitionOf(follower.column());
    if (!isRefused(follower, attempt) && !attempt.isClosed()) {
      follower.beginTerm(ends, definition);
    } else if (followers.all().stream()
        .allMatch(other -> other.isOff() || other.refusal() != null)) {
      throw new Gap(
          "no guard can use the change log"); // Ending the stream frees its replication slot.
    }
  }

  private boolean isRefused(Follower follower, ChangeLog attempt) throws SQLException {
    List<Finding> findings =
        source.findings(
            attempt.control(),
            settings,
            Collections.singleton(follower.column()),
            attempt.isStreaming());
    follower.refuse(
        findings.isEmpty()
            ? null
            : findings.stream().map(Finding::toString).collect(joining(" Also, ")));
    return !findings.isEmpty();
  }

  private void read(ChangeLog attempt) {
    try {
      attempt.read();
    } catch (SQLException | IOException | RuntimeException | Error e) {
      fail(attempt, e);
    }
  }

  /** Ends every term, unless this stream has failed before and they belong to the next. */
  public void fail(ChangeLog attempt, Throwable cause) {
    synchronized (failing) {
      if (!attempt.markClosed()) {
        return;
      }
      String reason =
          cause instanceof Gap
              ? String.valueOf(cause.getMessage())
              : "the change log could not be read: " + attempt.explain(cause);
      for (Follower follower : followers.all()) {
        follower.endTerm(reason + "; the filter is rebuilt once the log is followed again");
        if (!(cause instanceof Gap)) {
          // An earlier refusal may have been fixed. That cannot be checked now, so it is lifted.
          follower.refuse(attempt.wasDenied() ? reason : null);
        }
      }
    }
    attempt.disconnect();
    probeSoon();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      LockSupport.unpark(prober);
    }
    ChangeLog last = log;
    if (last != null) {
      fail(last, new Gap(CLOSED));
    }
    threads.close(5_000, true);
  }

  /** Adds to a follower what a build needs: a filter that the stream feeds. */
  private final class FedSeat extends Follower implements Seat {
    FedSeat(Runnable onChange) {
      super(settings.maxLag().toNanos(), Feed.this::probeSoon, followers::detachAll, onChange);
    }

    @Override
    public @Nullable KeySet open(BuildContext build) throws SQLException {
      if (turnTo(build.column())) {
        // This table was inspected before anyone watched it for DDL, so the build must start over.
        follow(this);
        return null;
      }
      KeySet keys = build.inHeap();
      return keys == null ? null : new FedFilter(this, build.column(), keys, followers::detach);
    }

    @Override
    public boolean fill(KeySet keys, BuildContext build) throws SQLException {
      long begun = term();
      ChangeLog stream = log;
      if (begun == 0 || stream == null || !stream.isStreaming()) {
        return false;
      }
      try {
        if (!stream.join((FedFilter) keys, build, () -> build.isOvertaken() || term() != begun)) {
          return false;
        }
      } catch (Gap gap) {
        fail(stream, gap);
        return false;
      }
      build.scanInto(keys);
      return true;
    }
  }
}
