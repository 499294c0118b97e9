package io.bloomgate.database;

import io.bloomgate.build.PendingWrites;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The writes of XA branches. Any connection may commit a branch, long after the one that wrote it.
 */
public final class XaBranches {
  private final BlindSpots blindSpots;
  private final Map<String, List<PendingWrites>> open = new HashMap<>();

  public XaBranches(BlindSpots blindSpots) {
    this.blindSpots = blindSpots;
  }

  public synchronized void hold(String xid, @Nullable PendingWrites writes) {
    List<PendingWrites> held = open.computeIfAbsent(xid, id -> new ArrayList<>());
    if (writes != null) {
      held.add(writes);
    }
  }

  /**
   * Registers the branch even if it never writes. The commit of an unknown branch suspends every
   * guard.
   */
  public void started(String xid) {
    hold(xid, null);
  }

  /** Whether the branch may have given a guarded column a key, as one of an earlier run may. */
  public synchronized boolean mayAddKeys(String xid) {
    List<PendingWrites> held = open.get(xid);
    return held == null || held.stream().anyMatch(PendingWrites::mayAddKeys);
  }

  /** A commit is about to be sent. Run the result once it has returned, however it went. */
  public Runnable committing(String xid) {
    List<PendingWrites> held;
    synchronized (this) {
      held = open.containsKey(xid) ? new ArrayList<>(open.get(xid)) : null;
    }
    if (held == null) {
      return blindSpots.add("an XA transaction from an earlier run was committed");
    }
    held.forEach(PendingWrites::admitCommit);
    return () -> {};
  }

  /** The server has confirmed that the branch is over. */
  public void ended(String xid) {
    List<PendingWrites> held;
    synchronized (this) {
      held = open.remove(xid);
    }
    if (held != null) {
      held.forEach(writes -> writes.end(false));
    }
  }
}
