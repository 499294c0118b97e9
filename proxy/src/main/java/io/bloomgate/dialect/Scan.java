package io.bloomgate.dialect;

import java.sql.SQLException;

/** One pass over the keys of a column. */
public interface Scan {
  /** Receives keys. The array is used again for the next batch, and a batch may be empty. */
  @FunctionalInterface
  interface Batches {
    void accept(long[] keys, int count) throws SQLException;
  }

  /**
   * Streams the column in a fresh transaction and in bounded memory. Returns only after the last
   * committed row; if it throws, the connection is closed.
   */
  void run(Batches sink) throws SQLException;

  /**
   * Makes {@link #run} also read the rows that are not committed yet, at the cost of a second pass.
   * For when transactions that have already written cannot be waited for.
   */
  void includeUncommitted();

  /**
   * Makes {@link #run} throw promptly and give up its locks. For any thread, at any time. It may
   * wait for the network.
   */
  void cancel();
}
