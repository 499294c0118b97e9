package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.filter.MemoryBudget;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.metrics.Log;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.runtime.Background;
import io.bloomgate.session.Session;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The databases that this copy of Bloomgate has seen, each known by what it says it is. A URL is
 * not a server: names, virtual addresses and proxies move, and the old server often lives on.
 */
public final class Engines {
  public final XaBranches branches = new XaBranches(this);

  public final Peers.Source rosters;
  public final Runnable onRetired;

  /** Held while logins come and go, and never while a database is being asked. */
  public final ReentrantLock enrolling = new ReentrantLock();

  /** Orders snapshots against filters. */
  public final AtomicLong clock = new AtomicLong();

  private volatile Background background = new Background("worker");
  private volatile boolean identificationFailing;
  private final Map<String, Engine> byIdentity = new ConcurrentHashMap<>();
  private final Map<Long, MemoryBudget> budgets = new ConcurrentHashMap<>();
  private final Map<Path, Recorder> recorders = new ConcurrentHashMap<>();
  private final List<String> blindSpots = new CopyOnWriteArrayList<>();

  /**
   * @param onRetired told when some login has been retired, and should be let go of
   */
  public Engines(Peers.Source rosters, Runnable onRetired) {
    this.onRetired = onRetired;
    this.rosters = rosters;
  }

  public Background background() {
    return background;
  }

  /** Starts following a connection that the application has just opened. Never throws. */
  public Session open(Endpoint endpoint, Connection raw) {
    Background.restartTimers();
    return new Session(this, endpoint, raw);
  }

  /** Counts a new connection on the endpoint's login for that server. Null if there is none yet. */
  public @Nullable Login rejoin(Endpoint endpoint, String identity) {
    enrolling.lock();
    try {
      Engine engine = byIdentity.get(identity);
      Login login = engine == null ? null : engine.logins.of(endpoint);
      if (login != null) {
        admit(login);
      }
      return login;
    } finally {
      enrolling.unlock();
    }
  }

  /**
   * As {@link #rejoin}, but makes the engine and the login if need be.
   *
   * @param schemas the schema in which each guarded table is believed to be
   */
  public Login enrol(
      Endpoint endpoint, ConnectionProfile facts, Function<GuardTarget, String> schemas) {
    enrolling.lock();
    try {
      Engine engine =
          byIdentity.computeIfAbsent(facts.identity, identity -> new Engine(this, facts));
      Login login = engine.logins.of(endpoint);
      if (login != null) {
        admit(login);
        return login;
      }
      login = new Login(endpoint, engine, facts);
      engine.logins.add(login, schemas);
      admit(login);
      engine.logins.start(login);
      return login;
    } finally {
      enrolling.unlock();
    }
  }

  private void admit(Login login) {
    identificationFailing = false;
    reached(login);
    login.engine.count(login);
  }

  /** A connection through the login's endpoint has just reached the login's server. */
  public void reached(Login login) {
    enrolling.lock();
    try {
      Engine engine = login.engine;
      Login before = login.endpoint.current;
      if (login.isRetired() || (before == login && !engine.superseded)) {
        return;
      }
      engine.superseded = false;
      if (before != null && before.engine != engine) {
        before.engine.supersede(engine);
        login.pace.resume();
        engine.retryBuilds();
      }
      engine.beans.registerMissing();
      login.endpoint.current = login;
    } finally {
      enrolling.unlock();
    }
  }

  public void identificationFailed(Throwable cause) {
    if (!identificationFailing) {
      identificationFailing = true;
      Log.error(
          "a connection did not tell which database it reached, and is asked again when it is used",
          cause);
    }
  }

  /** Runs a database's housekeeping for as long as it has a login. */
  public void keepTending(Engine engine) {
    background.later(
        SECONDS.toNanos(1),
        () -> {
          try {
            engine.tend();
          } finally {
            if (engine.logins.continuesTending()) {
              keepTending(engine);
            } else {
              release(engine);
            }
          }
        });
  }

  /** An engine with sessions stays, so that a later login finds what they are writing. */
  private void release(Engine engine) {
    enrolling.lock();
    try {
      if (!engine.isInUse() && engine.logins.all().isEmpty()) {
        byIdentity.remove(engine.identity, engine);
      }
    } finally {
      enrolling.unlock();
    }
  }

  private List<Engine> all() {
    return new ArrayList<>(byIdentity.values());
  }

  /** Any database may be written unseen, so no guard answers until the result is run. */
  public Runnable addBlindSpot(String reason) {
    blindSpots.add(reason);
    forEachGuard(guard -> guard.invalidate(reason));
    List<Runnable> resumptions = new ArrayList<>();
    forEachGuard(
        guard -> {
          if (guard.seat().isShared()) {
            resumptions.add(guard.suspend(reason));
          }
        });
    return () -> {
      resumptions.forEach(Runnable::run);
      // A build that began before the blind spot did must not be published after it.
      forEachGuard(guard -> guard.invalidate(reason));
      blindSpots.remove(reason);
      forEachGuard(guard -> guard.builder.retryNow());
    };
  }

  private void forEachGuard(Consumer<Guard> action) {
    all().forEach(engine -> engine.schema().guards.forEach(action));
  }

  public @Nullable String blindSpot() {
    return blindSpots.stream().findFirst().orElse(null);
  }

  public MemoryBudget budget(long bytes) {
    return budgets.computeIfAbsent(bytes, MemoryBudget::new);
  }

  public Recorder recorder(Path directory) {
    return recorders.computeIfAbsent(directory, Recorder::open);
  }

  /** Stops every thread, connection and MBean. */
  public void shutdown() {
    recorders.values().forEach(Recorder::close);
    recorders.clear();
    for (Engine engine : all()) {
      engine.logins.clear();
      release(engine);
    }
    Background stopped = background;
    background = new Background("worker");
    stopped.close(5_000, false);
    budgets.clear();
  }
}
