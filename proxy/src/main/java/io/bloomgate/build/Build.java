package io.bloomgate.build;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.database.Engine;
import io.bloomgate.database.Login;
import io.bloomgate.database.Peers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.Scan;
import io.bloomgate.filter.KeyFilter;
import io.bloomgate.filter.Sizing;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.HeapKeys;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.StateLogger;
import io.bloomgate.guard.Status;
import io.bloomgate.route.GuardedSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to make a complete filter while the application keeps writing.
 *
 * <p>A scan misses the rows of transactions that are open when it starts. So the new filter is
 * first made visible to writers, then given the keys that open transactions hold, and only then
 * scanned into. A writer holds a key before it looks for filters; therefore either it sees the new
 * filter, or this build sees its key, or its transaction ended before the scan began. A transaction
 * whose keys are not all held makes the build wait, and an opaque write makes it start again.
 */
public final class Build implements BuildContext {
  public enum Result {
    PUBLISHED,
    /** Something was in the way that will pass. */
    POSTPONED,
    /** The guard's status says why. */
    FAILED
  }

  /**
   * Beyond this, time outside the scan went on waiting or on loading classes, not on the server.
   */
  private static final long MAX_OVERHEAD = MILLISECONDS.toNanos(25);

  private static final long PROGRESS_INTERVAL = SECONDS.toNanos(10);

  private final Guard guard;
  private final Engine engine;
  private final int attempt;
  private final long start = System.nanoTime();
  private final boolean renewal;
  private @Nullable OwnConnection own;
  private @Nullable Column column;
  private boolean noRoom;
  private boolean uncommittedToo;
  private long lastBatch;
  private long version;
  private long cost;
  private long lastProgress = start;
  private volatile long estimate;
  private volatile long rows;
  private volatile boolean cancelled;
  private volatile @Nullable Scan scan;

  public Build(Guard guard, int attempt, boolean renewal) {
    this.renewal = renewal;
    this.guard = guard;
    this.engine = guard.engine;
    this.attempt = attempt;
  }

  public Result run(boolean isRebuild) throws SQLException {
    version = guard.version();
    long term = guard.term();
    String blindSpot = engine.engines.blindSpot();
    if (blindSpot != null) {
      guard.fail(Status.suspended(blindSpot));
      return Result.FAILED;
    }
    // Waiting for a transaction costs the database nothing.
    if (term == 0 || !engine.mayConnect() || !carryHeldKeys(engine.schema(), null)) {
      return Result.POSTPONED;
    }
    if (engine.logins.of(guard).isEmpty()) {
      return Result.FAILED; // The logins' refusal is the guard's reason.
    }
    try {
      GuardedSchema schema = engine.inspector.inspect();
      if (schema == null || !schema.columns.containsKey(guard)) {
        return Result.POSTPONED;
      }
      column = schema.columns.get(guard);
      List<Login> logins = engine.logins.of(guard);
      if (column == null || logins.isEmpty()) {
        return Result.FAILED;
      }
      // Not every account may read the table, so each failure moves on to the next.
      Login login = logins.get(attempt % logins.size());
      return engine.own.run(
          login,
          connection -> {
            own = connection;
            return login.refusal() != null ? Result.FAILED : fill(schema, term, isRebuild);
          });
    } catch (SQLException e) {
      if (cancelled) {
        guard.waitingFor("a pause in the application's DDL, which would queue behind a scan");
      }
      if (isOvertaken()) {
        return Result.POSTPONED;
      }
      throw e;
    } finally {
      cost += Math.min(System.nanoTime() - start - cost, MAX_OVERHEAD);
    }
  }

  private Result fill(GuardedSchema schema, long term, boolean isRebuild) throws SQLException {
    Peers.Seat seat = guard.seat();
    KeySet keys = isOvertaken() ? null : seat.open(this);
    if (keys == null) {
      return noRoom ? Result.FAILED : Result.POSTPONED;
    }
    Generation next = new Generation(engine.tick(), keys, column(), term);
    try {
      if (!guard.begin(next, version) || !carryHeldKeys(schema, next) || !seat.fill(keys, this)) {
        return Result.POSTPONED;
      }
      requireNonNull(own).checkSameSocket();
      guard.announcer.built(next, System.nanoTime() - start);
      if (engine.engines.blindSpot() != null || !guard.publish(next, isRebuild)) {
        return Result.POSTPONED;
      }
      engine.own.buildSucceeded();
      return Result.PUBLISHED;
    } finally {
      guard.abandon(next);
    }
  }

  @Override
  public Connection connection() {
    return requireNonNull(own).jdbc;
  }

  @Override
  public Dialect dialect() {
    return requireNonNull(own).dialect;
  }

  @Override
  public Column column() {
    return requireNonNull(column);
  }

  @Override
  public GuardSettings settings() {
    return guard.settings;
  }

  @Override
  public boolean isRenewal() {
    return renewal;
  }

  @Override
  public long capacity() throws SQLException {
    estimate = dialect().estimateRows(connection(), column());
    return capacity(guard.settings, estimate);
  }

  public static long capacity(GuardSettings settings, long rows) {
    long configured = settings.expectedKeys();
    return configured > 0 && configured >= rows ? configured : Sizing.withRoomToGrow(rows);
  }

  @Override
  public @Nullable KeySet inHeap() throws SQLException {
    long size = capacity();
    double rate = guard.settings.falsePositiveRate();
    boolean counting = guard.settings.counting();
    KeyFilter filter = KeyFilter.create(size, rate, counting, guard.budget);
    if (filter != null) {
      return new HeapKeys(filter);
    }
    noRoom = guard.current() == null;
    guard.fail(
        Status.suspended(
            noRoom
                ? "the filter needs "
                    + StateLogger.memory(KeyFilter.bytesFor(size, rate, counting))
                    + ", which max-memory or the heap does not leave; raise max-memory or"
                    + " false-positive-rate"
                : "max-memory has no room for two filters, so the old one made way for the new"));
    return null;
  }

  @Override
  public void includeUncommitted() {
    uncommittedToo = true;
  }

  @Override
  public void scanInto(KeySet keys) throws SQLException {
    Scan reader = dialect().scan(connection(), column());
    scan = reader;
    if (!awaitPreparedTransactions() || uncommittedToo) {
      reader.includeUncommitted();
    }
    long begun = System.nanoTime();
    lastBatch = begun;
    try (BatchAdder filling = new BatchAdder(keys, engine.engines.background()::now)) {
      reader.run((batch, count) -> add(filling, batch, count));
    } finally {
      // Not until now: the wait on a dead link costs the server nothing, and must not delay a
      // retry.
      cost += lastBatch - begun;
    }
    // Before a filter in Redis is marked as built.
    requireNonNull(own).checkSameSocket();
  }

  /** Returns false if some open transaction has written what cannot be carried over. */
  private boolean carryHeldKeys(GuardedSchema schema, @Nullable Generation into) {
    if (!schema.columns.containsKey(guard)) {
      return true;
    }
    for (PendingWrites open : engine.openWrites) {
      if (!open.carry(guard, schema, into)) {
        guard.waitingFor("an open transaction whose keys are not all known; commit it");
        return false;
      }
    }
    return true;
  }

  /**
   * A prepared transaction can outlive its session, and commit at any time. Returns false if the
   * account may not list them, so that they could not be waited for.
   */
  private boolean awaitPreparedTransactions() throws SQLException {
    Set<String> listed = dialect().preparedTransactions(connection());
    Set<String> older = new HashSet<>(listed == null ? Collections.emptySet() : listed);
    for (int polls = 1; listed != null && !older.isEmpty(); polls++) {
      if (polls == 20) {
        guard.waitingFor("a prepared (XA) transaction to end; commit or roll it back");
      }
      LockSupport.parkNanos(SECONDS.toNanos(1) / (polls < 20 ? 20 : 2));
      checkWanted();
      listed = dialect().preparedTransactions(connection());
      older.retainAll(listed == null ? older : listed);
    }
    checkWanted();
    return listed != null;
  }

  private void checkWanted() throws SQLException {
    if (isOvertaken()) {
      throw new SQLException("The build was overtaken");
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // only the scanning thread writes it
  private void add(BatchAdder filling, long[] batch, int count) throws SQLException {
    checkWanted();
    if (count > 0) {
      filling.add(batch, count);
      rows += count;
    }
    lastBatch = System.nanoTime();
    if (lastBatch - lastProgress > PROGRESS_INTERVAL) {
      lastProgress = lastBatch;
      guard.announcer.progress(rows, progress());
    }
  }

  @Override
  public void waitingFor(String what) {
    guard.waitingFor(what);
  }

  @Override
  public boolean isOvertaken() {
    return cancelled || guard.version() != version;
  }

  public void cancel() {
    cancelled = true;
    Scan reader = scan;
    if (reader != null) {
      // The caller is the application's thread, which must not wait for our socket.
      engine.engines.background().now(reader::cancel);
    }
  }

  public double progress() {
    return Math.min(0.99, (double) rows / Math.max(1, estimate));
  }

  /** How long the database was kept busy. */
  public long cost() {
    return cost;
  }
}
