package io.bloomgate.guard;

/** A guard's filter, wherever it lives. No method throws. */
public interface KeySet extends KeySink {
  /** Whether it certainly holds none of these keys. False if that cannot be told. */
  boolean lacksAll(long first, long[] others);

  /** Forgets one row's key, if it is a filter that can. */
  default void remove(long key) {}

  long keys();

  long sizeInBytes();

  double estimatedFalsePositiveRate();

  /** The guard is about to answer from it. Called under the guard's monitor. */
  default void built() {}

  /** Whether a rebuild would give one that is quicker, or that fits its keys better. */
  boolean isOutgrown();

  /** Whether it needs to grow and may not. */
  default boolean isStarved() {
    return false;
  }

  /** The guard no longer uses it. May be called twice, and under the guard's monitor. */
  void release();

  /** What a filter says of some keys. */
  enum Verdict {
    ABSENT,
    MAYBE,
    /**
     * It cannot say: another process has written rows whose keys are not in it yet, for instance.
     */
    UNKNOWN
  }

  /**
   * As {@link #lacksAll}, for a lookup.
   *
   * @param highestId the highest generated id that the lookup could find
   * @param extra whether these are {@link RowKey#isExtra extra} keys
   */
  default Verdict ask(long first, long[] others, long highestId, boolean extra) {
    return lacksAll(first, others) ? Verdict.ABSENT : Verdict.MAYBE;
  }

  /**
   * Whether other processes read rows back into it, so that it may lack a key which any open
   * snapshot sees.
   */
  default boolean isReadBackByPeers() {
    return false;
  }
}
