package io.bloomgate.build;

import io.bloomgate.guard.KeySet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Where a column's filter lives, and how it is filled. By default it is in the heap, and scanned
 * into.
 */
public interface FilterSource {
  /** The filter that a build is to fill, or null if there can be none now. */
  default @Nullable KeySet open(BuildContext build) throws SQLException {
    return build.inHeap();
  }

  /**
   * Makes the filter complete. It already takes this process's writes, and has the keys of its open
   * transactions. Returns false to have the build tried again.
   */
  default boolean fill(KeySet keys, BuildContext build) throws SQLException {
    build.scanInto(keys);
    return true;
  }

  /**
   * Offers a guard's open transactions to filters that peers build. Run the result to withdraw
   * them.
   */
  default Runnable attach(OwnWrites writes) {
    return () -> {};
  }
}
