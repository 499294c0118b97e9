package io.bloomgate.database;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.filter.MemoryBudget;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.runtime.Background;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** What the engines of one copy of Bloomgate have in common. */
public final class SharedResources {
  public final BlindSpots blindSpots;
  public final Dialect.Finder dialects;
  public final Peers.Source rosters;

  /** Held while logins come and go, and never while a database is being asked. */
  public final ReentrantLock enrolling = new ReentrantLock();

  /** Orders snapshots against filters. */
  public final AtomicLong clock = new AtomicLong();

  private volatile Background background = new Background("worker");

  private final Map<Long, MemoryBudget> budgets = new ConcurrentHashMap<>();

  private final Map<Path, Recorder> recorders = new ConcurrentHashMap<>();

  public SharedResources(Dialect.Finder dialects, Peers.Source rosters, BlindSpots blindSpots) {
    this.dialects = dialects;
    this.rosters = rosters;
    this.blindSpots = blindSpots;
  }

  public Background background() {
    return background;
  }

  public MemoryBudget budget(long bytes) {
    return budgets.computeIfAbsent(bytes, MemoryBudget::new);
  }

  public Recorder recorder(Path directory) {
    return recorders.computeIfAbsent(directory, Recorder::open);
  }

  /** Saves the recordings, runs the action that stops the engines, and then ends their threads. */
  public void shutDown(Runnable stopEngines) {
    recorders.values().forEach(Recorder::close);
    recorders.clear();
    stopEngines.run();
    Background stopped = background;
    background = new Background("worker");
    stopped.close(5_000, false);
    budgets.clear();
  }
}
