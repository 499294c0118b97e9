package io.bloomgate.guard;

/**
 * Passes this process's writes to a column on to peers or a shared filter. The defaults describe a
 * process that writes alone. No method throws.
 */
public interface WriteListener {
  /**
   * These keys are about to be sent to the database. Returns true if it has stored them itself, and
   * false to have them added to the guard's filters.
   */
  default boolean record(long[] keys, int count) {
    return false;
  }

  /** Whether other processes answer from the same filter, and so need every write of this one. */
  default boolean isShared() {
    return false;
  }

  /** Whether rows reach the filter however they were written, so that it outlives opaque writes. */
  default boolean seesEveryWrite() {
    return false;
  }

  /** A write whose keys are unknown is about to be sent. Several may be open at once. */
  default void opaqueWriteBegins() {}

  /** The transaction of one such write has ended. */
  default void opaqueWriteEnded() {}

  /**
   * Whether everyone who answers from the filter would wait for rows that this process has yet to
   * read back.
   */
  default boolean allowsReadBack() {
    return true;
  }

  /** The rows are about to be written, or more of them. */
  default void readBackBegins(ReadBack rows) {}

  /** Their keys have been added. */
  default void readBackEnded(ReadBack rows) {}
}
