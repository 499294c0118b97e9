package io.bloomgate.session;

import io.bloomgate.build.PendingWrites;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's pending writes, and how many of its statements have yet to return. Not
 * thread-safe.
 */
final class WritesInFlight {
  private @Nullable PendingWrites held;
  private long sent;
  private long returned;

  void sent() {
    sent++;
  }

  void returned() {
    returned++;
  }

  /** Identifies the statements so far, or is negative while one is under way. */
  long mark() {
    return sent == returned ? sent : -1;
  }

  /** Whether no statement was under way at that mark, and none has been sent since. */
  boolean isAt(long mark) {
    return mark == sent;
  }

  PendingWrites held(Supplier<PendingWrites> ifNone) {
    if (held == null) {
      held = ifNone.get();
    }
    return held;
  }

  @Nullable PendingWrites peek() {
    return held;
  }

  /** Hands the writes to the caller, who must end them. */
  @Nullable PendingWrites take() {
    PendingWrites taken = held;
    held = null;
    return taken;
  }

  boolean hasDefinitions() {
    return held != null && held.hasDefinitions();
  }

  /** The deletes so far may have been undone. */
  void keepDeletedKeys() {
    if (held != null) {
      held.keepDeletedKeys();
    }
  }
}
