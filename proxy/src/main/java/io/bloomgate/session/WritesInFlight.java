package io.bloomgate.session;

import io.bloomgate.build.PendingWrites;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's pending writes, and how many of its statements have yet to return. Not
 * thread-safe, except that the writes are taken only once.
 */
public final class WritesInFlight {
  private volatile @Nullable PendingWrites held;
  private long sent;
  private long returned;

  public void sent() {
    sent++;
  }

  public void returned() {
    returned++;
  }

  /** Identifies the statements so far, or is negative while one is under way. */
  public long mark() {
    return sent == returned ? sent : -1;
  }

  /** Whether no statement was under way at that mark, and none has been sent since. */
  public boolean isAt(long mark) {
    return mark == sent;
  }

  public PendingWrites held(Supplier<PendingWrites> ifNone) {
    PendingWrites open = held;
    if (open == null) {
      open = ifNone.get();
      held = open;
    }
    return open;
  }

  public @Nullable PendingWrites peek() {
    return held;
  }

  /** Hands the writes to the caller, who must end them. */
  public synchronized @Nullable PendingWrites take() {
    PendingWrites taken = held;
    held = null;
    return taken;
  }

  public boolean hasDefinitions() {
    PendingWrites open = held;
    return open != null && open.hasDefinitions();
  }

  /** The deletes so far may have been undone. */
  public void keepDeletedKeys() {
    PendingWrites open = held;
    if (open != null) {
      open.keepDeletedKeys();
    }
  }
}
