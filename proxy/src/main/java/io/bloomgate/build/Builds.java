package io.bloomgate.build;

import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.runtime.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The builds of all the guards of one database. A guard that has been removed is ignored. */
public final class Builds {
  private final Map<Guard, GuardBuilds> byGuard = new ConcurrentHashMap<>();
  private volatile BuildQueue queue = new BuildQueue();

  public void add(Guard guard, DatabaseAccess database) {
    byGuard.put(guard, new GuardBuilds(guard, database));
  }

  public void remove(Guard guard) {
    tell(guard, BuildScheduler::stop);
    byGuard.remove(guard);
    if (byGuard.isEmpty()) {
      // A shutdown discards workers that have not started, and they would keep their places.
      queue = new BuildQueue();
    }
  }

  /** From now on the guard's filters come from this source. */
  public void use(Guard guard, FilterSource source) {
    GuardBuilds builds = byGuard.get(guard);
    if (builds != null) {
      builds.detach.run();
      builds.source = source;
      builds.detach = source.attach(new OwnWrites(guard, builds.database));
    }
  }

  public void tell(Guard guard, Consumer<BuildScheduler> request) {
    GuardBuilds builds = byGuard.get(guard);
    if (builds != null) {
      request.accept(builds.scheduler);
    }
  }

  public double progress(Guard guard) {
    GuardBuilds builds = byGuard.get(guard);
    return builds == null ? 0 : builds.scheduler.progress();
  }

  /** The cause of failed builds may have gone. */
  public void retryNow() {
    for (GuardBuilds builds : byGuard.values()) {
      builds.scheduler.retryNow();
      builds.guard.changed();
    }
  }

  /** Stops the scans, and starts none until the result is run. */
  public Runnable pause() {
    List<GuardBuilds> paused = new ArrayList<>(byGuard.values());
    paused.forEach(builds -> builds.scheduler.pause());
    return () -> paused.forEach(builds -> builds.scheduler.unpause());
  }

  private final class GuardBuilds implements BuildScheduler.Target {
    final Guard guard;
    final DatabaseAccess database;
    final BuildScheduler scheduler = new BuildScheduler(this, System::nanoTime);
    volatile FilterSource source = new FilterSource() {};
    volatile Runnable detach = () -> {};
    volatile BuildQueue.Ticket ticket;

    GuardBuilds(Guard guard, DatabaseAccess database) {
      this.guard = guard;
      this.database = database;
      ticket = queue.new Ticket(guard);
    }

    @Override
    public boolean canBuild() {
      return guard.canBuild() && database.mayConnect();
    }

    @Override
    public boolean hasCompleteFilter() {
      Generation current = guard.current();
      return current != null && guard.isComplete(current);
    }

    @Override
    public BuildScheduler.Attempt newAttempt(int failures) {
      return new Build(guard, database, () -> source, failures, ticket);
    }

    @Override
    public void attemptEnded() {
      guard.changed();
    }

    @Override
    public Runnable later(long nanos, Runnable task) {
      Background threads = database.background();
      return threads.inOrder(
          nanos,
          () -> {
            BuildQueue.Ticket place = queue.new Ticket(guard);
            place.enter(
                () -> {
                  ticket = place;
                  task.run();
                },
                threads);
          });
    }
  }
}
