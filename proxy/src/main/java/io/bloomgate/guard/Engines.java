package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.filter.MemoryBudget;
import io.bloomgate.metrics.Log;
import io.bloomgate.metrics.Recorder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The databases that this copy of Bloomgate has seen, each known by what it says it is. */
public final class Engines {
  public final Branches branches = new Branches(this);

  final Background background = new Background();
  final Peers.Source rosters;
  final Runnable onRetired;

  private final Map<String, Engine> byIdentity = new HashMap<>();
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

  /** Starts following a connection that the application has just opened. Never throws. */
  public Session open(Login login, Connection raw) {
    login.sessions.incrementAndGet();
    try {
      Session session = login.varies ? askItself(login, raw) : likeTheOthers(login, raw);
      session.engine.sessionOpened(session, session.facts);
      return session;
    } catch (SQLException | RuntimeException | LinkageError e) {
      Log.error("a connection's database could not be identified", e);
    }
    Facts none = new Facts("unidentified");
    Session session = new Session(new Engine(this, none), login, none, raw);
    session.onClose(
        addBlindSpot("a connection is open whose database could not be identified; see the log"));
    return session;
  }

  private Session askItself(Login login, Connection raw) throws SQLException {
    login.identifying.lock();
    try {
      Facts facts = identify(login, raw, false);
      return new Session(requireNonNull(login.engine), login, facts, raw);
    } finally {
      login.identifying.unlock();
    }
  }

  private Session likeTheOthers(Login login, Connection raw) throws SQLException {
    login.identifying.lock();
    try {
      if (login.needsIdentifying()) {
        try (Connection own = login.connect()) {
          identify(login, own, true);
        } catch (SQLException e) {
          // Ours was refused. The application has not used its own yet, and its writes must count.
          identify(login, raw, false);
        }
      }
      return new Session(requireNonNull(login.engine), login, login.facts(), raw);
    } finally {
      login.identifying.unlock();
    }
  }

  /** Asks a connection of the login which database it reaches, and enrols the login there. */
  Facts identify(Login login, Connection connection, boolean own) throws SQLException {
    Facts last = login.engine == null ? null : login.facts();
    Facts facts = Facts.read(connection, login.url, own, last == null ? null : last.dialect);
    boolean moved = last == null || !last.identity.equals(facts.identity);
    if (last != null && moved) {
      if (own && login.varies) {
        throw new SQLException("The source gave Bloomgate another database", Login.ELSEWHERE);
      }
      // It may have been upgraded, too.
      facts = Facts.read(connection, login.url, own, null);
    }
    login.identifying.lock();
    try {
      Engine before = login.engine;
      Engine engine = engineFor(facts, before, before == null ? null : login.facts().identity);
      // One tenant's schema must not become the one in which the guards' tables are sought.
      if (moved || own || !login.varies) {
        login.identified(facts, engine.redefinitions());
      }
      if (engine != before && !login.isRetired()) {
        if (before != null) {
          before.logins.remove(login);
        }
        engine.logins.add(login, connection);
        facts.endTransaction(connection);
      }
      login.engine = engine;
      return facts;
    } finally {
      login.identifying.unlock();
    }
  }

  private Engine engineFor(Facts facts, @Nullable Engine before, @Nullable String identityBefore) {
    Engine engine;
    synchronized (this) {
      engine = byIdentity.get(facts.identity);
      if (engine != null) {
        return engine;
      }
      boolean follows = before != null && byIdentity.remove(identityBefore, before);
      engine = follows && before != null ? before : new Engine(this, facts);
      byIdentity.put(facts.identity, engine);
    }
    if (engine == before) {
      engine.becomes(facts.identity);
    }
    return engine;
  }

  /** Runs a database's housekeeping for as long as it has a login. */
  void keepTending(Engine engine) {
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
  private synchronized void release(Engine engine) {
    if (!engine.hasSessions() && engine.logins.all().isEmpty()) {
      byIdentity.remove(engine.identity(), engine);
    }
  }

  private synchronized List<Engine> all() {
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

  @Nullable String blindSpot() {
    return blindSpots.stream().findFirst().orElse(null);
  }

  MemoryBudget budget(long bytes) {
    return budgets.computeIfAbsent(bytes, MemoryBudget::new);
  }

  Recorder recorder(Path directory) {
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
    background.stop();
    budgets.clear();
  }
}
