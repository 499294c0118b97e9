package io.bloomgate.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What all scans share: the transaction, the batches, and stopping. */
abstract class StreamingScan implements Scan {
  /** Rows in a batch and in a fetch: few enough for long keys in a small heap. */
  static final int BATCH = 4096;

  final Connection own;
  final Column column;

  private final long[] keys = new long[BATCH];
  private volatile boolean cancelled;
  private volatile @Nullable Statement running;

  StreamingScan(Connection own, Column column) {
    this.own = own;
    this.column = column;
  }

  /** Runs the query and hands each result to {@link #drain}. */
  abstract void stream(Statement statement, Batches sink) throws SQLException;

  /**
   * Stops the server's work, from any thread. It takes both steps: a server that waits for a lock
   * does not notice a closed socket, and a cancel is lost between two fetches.
   */
  void interrupt(Statement statement) throws SQLException {
    try {
      statement.cancel();
    } finally {
      own.abort(Runnable::run);
    }
  }

  /** READ UNCOMMITTED would miss a row whose DELETE is later rolled back. */
  int isolation() {
    return Connection.TRANSACTION_READ_COMMITTED;
  }

  @Override
  public final void run(Batches sink) throws SQLException {
    boolean complete = false;
    try {
      checkCancelled();
      own.setAutoCommit(true); // Ends any transaction, whose snapshot would lack newer rows.
      own.setTransactionIsolation(isolation());
      own.setAutoCommit(false);
      Statement statement = Sql.statement(own);
      running = statement;
      checkCancelled();
      stream(statement, sink);
      running = null;
      checkCancelled();
      statement.close();
      own.commit();
      own.setAutoCommit(true);
      complete = true;
    } catch (RuntimeException e) {
      checkCancelled(); // A driver whose socket is closed under it may throw anything.
      throw e;
    } finally {
      if (!complete) {
        abandon();
      }
    }
  }

  @Override
  public final void cancel() {
    cancelled = true;
    stop();
  }

  /** Reads a result to its end and returns the number of rows. */
  final long drain(ResultSet rows, Batches sink) throws SQLException {
    Fold fold = column.fold;
    long total = 0;
    int read;
    do {
      int count = 0;
      for (read = 0; read < BATCH && rows.next(); read++) {
        long key = fold.ofStored(rows);
        if (key != 0) {
          keys[count++] = key;
        }
      }
      checkCancelled();
      if (count > 0) {
        sink.accept(keys, count);
      }
      total += read;
    } while (read == BATCH);
    rows.close(); // Not on failure: MySQL's drivers would first read all remaining rows.
    return total;
  }

  private void checkCancelled() throws SQLException {
    if (cancelled) {
      throw new SQLException("The scan of " + column + " was cancelled", "57014");
    }
  }

  private void stop() {
    Statement statement = running;
    try {
      if (statement != null) {
        interrupt(statement);
      }
    } catch (SQLException | RuntimeException ignored) {
      // The scan has just ended, or will see the flag at its next batch.
    }
  }

  private void abandon() {
    stop();
    running = null;
    try {
      own.close();
    } catch (SQLException | RuntimeException ignored) {
      // The failure that ended the scan is the one to report.
    }
  }
}
