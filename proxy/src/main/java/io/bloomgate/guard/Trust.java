package io.bloomgate.guard;

import org.jspecify.annotations.Nullable;

/**
 * Whether a filter may be believed now, given who else writes its column. No method blocks or
 * throws.
 */
public interface Trust {
  /**
   * Zero while keys may be arriving unseen. Otherwise a number that stays the same for as long as
   * none has, so a filter begun in one term is complete only in that term. Every answered lookup
   * calls this.
   */
  long term();

  /** As {@link #term()}, for a caller that has just read {@link System#nanoTime}. */
  default long termAt(long now) {
    return term();
  }

  /** False while keys may be late, though none is lost: lookups pass, and the filter is kept. */
  default boolean isCaughtUp() {
    return true;
  }

  /** Why the term is zero or it is not caught up, and what to do about it. */
  String doubt();

  /** Whether the first poll of the roster is still under way. */
  boolean isJoining();

  /** What must be changed before this column can be guarded, or null. */
  default @Nullable String refusal() {
    return null;
  }

  /** Runs the action, or drops it, once the filter has every key that is committed by now. */
  default void whenCaughtUp(Runnable action) {
    action.run();
  }

  /** Whether the guard is off, so that the seat should hold only what peers rely on. */
  default void setOff(boolean off) {}

  /** How far behind other writers the filter may be. */
  default double lagMillis() {
    return 0;
  }
}
