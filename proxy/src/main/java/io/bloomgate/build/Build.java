package io.bloomgate.build;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.BuildScheduler.Result;
import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.OwnConnectionException;
import io.bloomgate.dialect.Scan;
import io.bloomgate.filter.KeyFilter;
import io.bloomgate.filter.Sizing;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.HeapKeys;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.KeySink;
import io.bloomgate.guard.StateLogger;
import io.bloomgate.guard.Status;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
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
public final class Build implements BuildContext, BuildScheduler.Attempt {

  /**
   * The most that time outside the scan adds to a build's cost. Any more was spent waiting or
   * loading classes, and did not load the server.
   */
  private static final long MAX_OVERHEAD = MILLISECONDS.toNanos(25);

  /** A build that has waited this long for someone's transaction no longer holds up the others. */
  private static final long LONG_WAIT = SECONDS.toNanos(1);

  private static final long PROGRESS_INTERVAL = SECONDS.toNanos(10);

  private final Guard guard;
  private final DatabaseAccess database;
  private final Supplier<FilterSource> source;
  private final int attempt;
  private final BuildQueue.Ticket ticket;
  private final long start = System.nanoTime();

  private @Nullable OwnConnection own;
  private @Nullable Column column;
  private boolean noRoom;
  private boolean uncommittedToo;
  private long connectedAt;
  private long lastBatch;
  private long version;
  private long cost;
  private long lastProgress = start;
  private volatile long estimate;
  private volatile long rows;
  private volatile boolean cancelled;
  private volatile @Nullable Scan scan;

  Build(
      Guard guard,
      DatabaseAccess database,
      Supplier<FilterSource> source,
      int attempt,
      BuildQueue.Ticket ticket) {
    this.ticket = ticket;

    this.guard = guard;
    this.database = database;
    this.source = source;
    this.attempt = attempt;
  }

  @Override
  public Result run(boolean isRebuild) {
    try {
      return tryToBuild(isRebuild);
    } catch (SQLException e) {
      boolean elsewhere =
          e instanceof OwnConnectionException && ((OwnConnectionException) e).elsewhere;
      String cause = database.explain(e);
      failed(elsewhere ? cause : guard.target + " could not be read: " + cause, elsewhere);
    } catch (RuntimeException | Error e) {
      if (attempt == 0) {
        Log.error("a build failed", e);
      }
      failed("the build failed (" + Log.describe(e) + "); it is tried again", false);
    }
    return Result.FAILED;
  }

  /**
   * @param elsewhere whether the build reached another server, so that this one may be a replica
   *     now
   */
  private void failed(String reason, boolean elsewhere) {
    Generation current = guard.current();
    if (elsewhere || current == null || !guard.isComplete(current)) {
      guard.fail(Status.buildFailed(reason));
    } else if (attempt == 0) {
      Log.warn("guard " + guard.settings.name() + " keeps its filter, because " + reason);
    }
  }

  private Result tryToBuild(boolean isRebuild) throws SQLException {
    version = guard.version();
    long term = guard.term();
    String blindSpot = database.blindSpot();
    if (blindSpot != null) {
      guard.fail(Status.suspended(blindSpot));
      return Result.FAILED;
    }
    // Waiting for a transaction costs the database nothing.
    if (term == 0 || !database.mayConnect() || !carryHeldKeys(database.schema(), null)) {
      return Result.POSTPONED;
    }
    if (!database.hasLoginFor(guard)) {
      return Result.FAILED; // Every login is refused, and the guard already shows why.
    }
    try {
      GuardedSchema schema = database.inspectSince(ticket.after(version, term));
      if (schema == null || !schema.columns.containsKey(guard)) {
        return Result.POSTPONED;
      }
      column = schema.columns.get(guard);
      if (column == null) {
        return Result.FAILED;
      }
      Result result =
          database.connected(
              guard,
              attempt,
              connection -> {
                connectedAt = System.nanoTime();
                own = connection;
                return fill(schema, term, isRebuild);
              });
      return result == null ? Result.FAILED : result;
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
    FilterSource seat = source.get();
    KeySet keys = isOvertaken() ? null : seat.open(this);
    if (keys == null) {
      return noRoom ? Result.FAILED : Result.POSTPONED;
    }
    Generation next = new Generation(guard.tick(), keys, column(), term);
    try {
      if (!guard.begin(next, version) || !carryHeldKeys(schema, keys) || !seat.fill(keys, this)) {
        return Result.POSTPONED;
      }
      requireNonNull(own).checkSameSocket();
      guard.stateLogger.built(next, System.nanoTime() - start);
      if (database.blindSpot() != null || !guard.publish(next, isRebuild)) {
        return Result.POSTPONED;
      }
      database.buildSucceeded();
      return Result.PUBLISHED;
    } finally {
      guard.abandon(next);
    }
  }

  @Override
  public Connection connection() {
    return requireNonNull(own).jdbc;
  }

  private Dialect dialect() {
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
  public long capacity() throws SQLException {
    estimate = dialect().estimateRows(connection(), column());
    guard.estimatedRows = estimate;
    return capacity(guard.settings, estimate, column());
  }

  public static long capacity(GuardSettings settings, long tableRows, Column column) {
    // Two encodings of one column mostly give one key, and two different keys do not.
    long each = column.keys.stream().map(key -> key.parts).distinct().count();
    long rows = tableRows * each;
    long configured = settings.expectedKeys() * each;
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
  public void scanInto(KeySink keys) throws SQLException {
    Scan reader = dialect().scan(connection(), column());
    scan = reader;
    if (!awaitPreparedTransactions() || uncommittedToo) {
      reader.includeUncommitted();
    }
    long begun = System.nanoTime();
    lastBatch = begun;
    try (BatchAdder adder = new BatchAdder(keys, database.background()::now)) {
      reader.run((batch, count) -> add(adder, batch, count));
    } finally {
      // Count only up to the last batch: waiting on a dead link costs the server nothing, and must
      // not delay a retry.
      cost += lastBatch - begun;
    }
    // Rule out a reconnect before a filter in Redis is marked as built.
    requireNonNull(own).checkSameSocket();
  }

  /** Returns false if an open transaction has written keys that are not all known. */
  private boolean carryHeldKeys(GuardedSchema schema, @Nullable KeySink into) {
    if (!schema.columns.containsKey(guard) || database.carryPendingWrites(guard, schema, into)) {
      return true;
    }
    guard.waitingFor("an open transaction whose keys are not all known; commit it");
    return false;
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
  private void add(BatchAdder adder, long[] batch, int count) throws SQLException {
    checkWanted();
    if (count > 0) {
      adder.add(batch, count);
      rows += count;
    }
    lastBatch = System.nanoTime();
    if (lastBatch - lastProgress > PROGRESS_INTERVAL) {
      lastProgress = lastBatch;
      guard.stateLogger.progress(rows, progress());
    }
  }

  @Override
  public void waitingFor(String what) {
    guard.waitingFor(what);
  }

  @Override
  public boolean isOvertaken() {
    if (scan == null && own != null && System.nanoTime() - connectedAt > LONG_WAIT) {
      ticket.leave();
    }
    return cancelled || guard.version() != version;
  }

  @Override
  public void cancel() {
    cancelled = true;
    Scan reader = scan;
    if (reader != null) {
      // The caller is the application's thread, which must not wait for our socket.
      database.background().now(reader::cancel);
    }
  }

  @Override
  public double progress() {
    return Math.min(0.99, (double) rows / Math.max(1, estimate));
  }

  @Override
  public long cost() {
    return cost;
  }
}
