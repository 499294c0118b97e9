package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.config.GuardSettings;
import io.bloomgate.dialect.Column;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Scan;
import io.bloomgate.filter.KeyFilter;
import java.sql.Connection;
import java.sql.SQLException;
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
final class Build {
  enum Result {
    PUBLISHED,
    /** Something was in the way that will pass. */
    POSTPONED,
    /** The guard's status says why. */
    FAILED
  }

  private static final int MIN_KEYS = 1024;
  private static final long PROGRESS_INTERVAL = SECONDS.toNanos(10);

  private final Guard guard;
  private final Engine engine;
  private final int attempt;
  private final long start = System.nanoTime();
  private long version;
  private long scanNanos;
  private long lastProgress = start;
  private volatile long estimate;
  private volatile long rows;
  private volatile boolean cancelled;
  private volatile @Nullable Scan scan;

  Build(Guard guard, int attempt) {
    this.guard = guard;
    this.engine = guard.engine;
    this.attempt = attempt;
  }

  Result run(boolean isRebuild) throws SQLException {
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
    try {
      Schema schema = engine.inspector.inspect();
      if (schema == null || !schema.columns.containsKey(guard)) {
        return Result.POSTPONED;
      }
      Column column = schema.columns.get(guard);
      List<Login> logins = engine.roll.loginsOf(guard);
      if (column == null || logins.isEmpty()) {
        return Result.FAILED;
      }
      // Not every account may read the table, so each failure moves on to the next.
      Login login = logins.get(attempt % logins.size());
      return engine.withConnection(
          login, (own, dialect) -> fill(own, dialect, schema, column, term, isRebuild));
    } catch (SQLException e) {
      if (isOvertaken()) {
        return Result.POSTPONED;
      }
      throw e;
    } finally {
      scanNanos = System.nanoTime() - start;
    }
  }

  private Result fill(
      Connection own, Dialect dialect, Schema schema, Column column, long term, boolean isRebuild)
      throws SQLException {
    Scan reader = dialect.scan(own, column);
    scan = reader;
    if (isOvertaken()) {
      return Result.POSTPONED;
    }
    estimate = dialect.estimateRows(own, column);
    KeyFilter keys = allocate();
    if (keys == null) {
      return guard.version() == version ? Result.FAILED : Result.POSTPONED;
    }
    Generation next = new Generation(engine.tick(), keys, column, term);
    try {
      if (!guard.begin(next, version)
          || !carryHeldKeys(schema, next)
          || !awaitPreparedTransactions(own, dialect)) {
        return Result.POSTPONED;
      }
      reader.run((batch, count) -> add(keys, batch, count));
      guard.announcer.built(next, System.nanoTime() - start);
      if (engine.engines.blindSpot() != null || !guard.publish(next)) {
        return Result.POSTPONED;
      }
      guard.counts.rebuilds.inc(isRebuild ? 1 : 0);
      return Result.PUBLISHED;
    } finally {
      guard.abandon(next);
    }
  }

  private @Nullable KeyFilter allocate() {
    GuardSettings settings = guard.settings;
    long size =
        settings.expectedKeys() > 0 && settings.expectedKeys() >= estimate
            ? settings.expectedKeys()
            : Math.max(MIN_KEYS, estimate + estimate / 4);
    double rate = settings.falsePositiveRate();
    KeyFilter keys = KeyFilter.create(size, rate, settings.counting(), guard.budget);
    if (keys == null) {
      boolean roomToGain = guard.current() != null;
      guard.fail(
          Status.suspended(
              roomToGain
                  ? "max-memory has no room for two filters, so the old one made way for the new"
                  : "the filter needs "
                      + Announcer.memory(KeyFilter.bytesFor(size, rate, settings.counting()))
                      + ", which max-memory or the heap does not leave; raise max-memory or"
                      + " false-positive-rate"));
      version = roomToGain ? version : guard.version();
    }
    return keys;
  }

  /** Returns false if some open transaction has written what cannot be carried over. */
  private boolean carryHeldKeys(Schema schema, @Nullable Generation into) {
    if (!schema.columns.containsKey(guard)) {
      return true;
    }
    for (Writes open : engine.openWrites) {
      if (!open.carry(guard, schema, into)) {
        guard.waitingFor("an open transaction whose keys are not all known; commit it");
        return false;
      }
    }
    return true;
  }

  /** A prepared transaction can outlive its session, and commit at any time. */
  private boolean awaitPreparedTransactions(Connection own, Dialect dialect) throws SQLException {
    Set<String> older = new HashSet<>(dialect.preparedTransactions(own));
    for (int polls = 1; !older.isEmpty(); polls++) {
      if (isOvertaken()) {
        return false;
      }
      if (polls == 20) {
        guard.waitingFor("a prepared (XA) transaction to end; commit or roll it back");
      }
      LockSupport.parkNanos(SECONDS.toNanos(1) / 20);
      older.retainAll(dialect.preparedTransactions(own));
    }
    return true;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // only the scanning thread writes it
  private void add(KeyFilter keys, long[] batch, int count) throws SQLException {
    if (isOvertaken()) {
      throw new SQLException("The build was overtaken");
    }
    keys.addAll(batch, count);
    rows += count;
    if (System.nanoTime() - lastProgress > PROGRESS_INTERVAL) {
      lastProgress = System.nanoTime();
      guard.announcer.progress(rows, progress());
    }
  }

  private boolean isOvertaken() {
    return cancelled || guard.version() != version;
  }

  void cancel() {
    cancelled = true;
    Scan reader = scan;
    if (reader != null) {
      reader.cancel();
    }
  }

  double progress() {
    return Math.min(0.99, (double) rows / Math.max(1, estimate));
  }

  /** How long the database was kept busy. */
  long scanNanos() {
    return scanNanos;
  }
}
