package io.bloomgate.dialect;

import io.bloomgate.catalog.Column;
import io.bloomgate.filter.KeyHash;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;

/** What all scans share: the passes, the batches, and stopping. */
public abstract class StreamingScan implements Scan {
  /** Rows in a batch and in a fetch: few enough for long keys in a small heap. */
  public static final int BATCH = 4096;

  public final Connection own;
  public final Column column;

  private final long[] keys;
  private int count;
  private final Runnable disconnect;
  private boolean uncommittedToo;
  private volatile boolean cancelled;
  private volatile boolean running;

  public StreamingScan(Connection own, Column column, Runnable disconnect) {
    this.own = own;
    this.column = column;
    keys = new long[BATCH * column.keys.size()];
    this.disconnect = disconnect;
  }

  /**
   * Begins the transaction of one pass, with auto-commit off. A wait for a lock must be short: a
   * server that waits does not notice a closed socket.
   *
   * @param dirty whether to read uncommitted rows; otherwise the whole pass reads one snapshot
   */
  public abstract void begin(Statement statement, boolean dirty) throws SQLException;

  /**
   * Hands the rows of one part of the table to {@link #drain}. Parts count from 0, and a number
   * means the same range of rows in every pass. Returns whether another part follows.
   */
  public abstract boolean stream(Statement statement, int part, Batches sink) throws SQLException;

  @Override
  public final void includeUncommitted() {
    uncommittedToo = true;
  }

  @Override
  public final void run(Batches sink) throws SQLException {
    boolean complete = false;
    running = true;
    try {
      checkCancelled();
      own.setAutoCommit(true); // Ends any transaction, whose snapshot would lack newer rows.
      own.setAutoCommit(false);
      Statement statement = Sql.statement(own);
      // Uncommitted rows first: one that is committed meanwhile is in the snapshot afterwards.
      List<Long> sums = uncommittedToo ? readUncommitted(statement, sink) : Collections.emptyList();
      readCommitted(statement, sums, sink);
      running = false;
      checkCancelled();
      statement.close();
      own.setAutoCommit(true);
      complete = true;
    } catch (SQLException | RuntimeException e) {
      checkCancelled(); // A driver whose socket is closed under it may throw anything.
      throw e;
    } finally {
      if (!complete) {
        abandon();
      }
    }
  }

  /** Returns a checksum of each part. */
  private List<Long> readUncommitted(Statement statement, Batches sink) throws SQLException {
    List<Long> sums = new ArrayList<>();
    begin(statement, true);
    for (boolean more = true; more; ) {
      Checksum keysRead = new Checksum(sink);
      more = stream(statement, sums.size(), keysRead);
      sums.add(keysRead.sum);
    }
    Sql.rollBack(own);
    return sums;
  }

  /**
   * The uncommitted pass misses a row whose DELETE is later rolled back, so this one is needed too.
   * It skips a part that has not changed: a counting filter never forgets a key that it got twice.
   */
  private void readCommitted(Statement statement, List<Long> sums, Batches sink)
      throws SQLException {
    begin(statement, false);
    boolean more = true;
    for (int part = 0; more; part++) {
      if (part < sums.size()) {
        Checksum keysRead = new Checksum((batch, size) -> sink.accept(batch, 0));
        more = stream(statement, part, keysRead);
        if (keysRead.sum == sums.get(part)) {
          continue;
        }
      }
      more = stream(statement, part, sink);
    }
    Sql.rollBack(own);
  }

  private static final class Checksum implements Batches {
    private final Batches next;
    long sum;

    Checksum(Batches next) {
      this.next = next;
    }

    @Override
    public void accept(long[] batch, int count) throws SQLException {
      for (int i = 0; i < count; i++) {
        sum += KeyHash.of(batch[i]);
      }
      next.accept(batch, count);
    }
  }

  /** Sends no cancel request: that logs in again, perhaps with an old password or elsewhere. */
  @Override
  public final void cancel() {
    cancelled = true;
    if (running) {
      disconnect.run();
    }
  }

  /** Reads a result to its end and returns the number of rows. */
  public final long drain(ResultSet rows, Batches sink) throws SQLException {
    LongConsumer batch = key -> keys[count++] = key;
    long total = 0;
    for (; rows.next(); total++) {
      // After the fetch, not before: the server now stands idle, and leaves a core for the sink.
      if (total % BATCH == 0 && total > 0) {
        handOver(sink);
      }
      readKeys(rows, batch);
    }
    handOver(sink);
    rows.close(); // Not closed on failure: MySQL's drivers would first read all remaining rows.
    return total;
  }

  private void handOver(Batches sink) throws SQLException {
    checkCancelled();
    sink.accept(keys, count);
    count = 0;
  }

  protected void readKeys(ResultSet row, LongConsumer sink) throws SQLException {
    column.keysOf(row, sink);
  }

  private void checkCancelled() throws SQLException {
    if (cancelled) {
      throw new SQLException("The scan of " + column + " was cancelled", "57014");
    }
  }

  private void abandon() {
    running = false;
    disconnect.run();
    try {
      own.close();
    } catch (SQLException | RuntimeException ignored) {
      // The failure that ended the scan is the one to report.
    }
  }
}
