package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.runtime.Log;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The databases that this copy of Bloomgate has seen, each keyed by the identity that its server
 * reports. A URL is not a server: names, virtual addresses and proxies move, and the old server
 * often lives on.
 */
public final class Engines {
  /** A connection's engine, and the login on which it has been counted. */
  public static final class Enrolment {
    public final Engine engine;
    public final Login login;

    public Enrolment(Engine engine, Login login) {
      this.engine = engine;
      this.login = login;
      login.sessions.incrementAndGet();
      login.lastUsed = System.nanoTime();
      engine.connections.incrementAndGet();
    }
  }

  public final SharedResources shared;
  public final XaBranches branches;
  private final Runnable onRetired;
  private final Map<String, Engine> byIdentity = new ConcurrentHashMap<>();
  private volatile boolean identificationFailing;

  /**
   * @param onRetired told when some endpoint may have been retired, so that references to it can be
   *     dropped
   */
  public Engines(Dialect.Finder dialects, Peers.Source rosters, Runnable onRetired) {
    this.onRetired = onRetired;
    BlindSpots blindSpots =
        new BlindSpots(
            () -> byIdentity.values().stream().flatMap(engine -> engine.schema.guards().stream()),
            () -> byIdentity.values().forEach(engine -> engine.builds.retryNow()));
    shared = new SharedResources(dialects, rosters, blindSpots);
    branches = new XaBranches(blindSpots);
  }

  /** The application has just connected through this source, so its password is good. */
  public void connectedBy(Endpoint endpoint, ConnectionSource latest) {
    Engine engine = byIdentity.get(endpoint.latestServer);
    if (endpoint.credentials.replace(latest) && engine != null) {
      // At once, because the password may be a token that expires within minutes.
      engine.builds.retryNow();
    }
  }

  /**
   * Closes Bloomgate's own connections if they may be why the application's was refused. Returns
   * whether the application should try again.
   */
  public boolean giveWay(Endpoint endpoint, SQLException refusal) {
    Engine engine = byIdentity.get(endpoint.latestServer);
    return engine != null && engine.own.giveWay(refusal);
  }

  /** Counts a new connection on the endpoint's login for that server. Null if there is none yet. */
  public @Nullable Enrolment rejoin(Endpoint endpoint, String identity) {
    shared.enrolling.lock();
    try {
      Engine engine = byIdentity.get(identity);
      Login login = engine == null ? null : engine.logins.of(endpoint);
      return engine == null || login == null ? null : admit(engine, login);
    } finally {
      shared.enrolling.unlock();
    }
  }

  /**
   * As {@link #rejoin}, but makes the engine and the login if need be.
   *
   * @param schemas the schema in which each guarded table is believed to be
   */
  public Enrolment enrol(
      Endpoint endpoint, ConnectionProfile profile, Function<GuardTarget, String> schemas) {
    shared.enrolling.lock();
    try {
      Engine engine = byIdentity.computeIfAbsent(profile.identity, identity -> newEngine(profile));
      Login login = engine.logins.of(endpoint);
      if (login != null) {
        return admit(engine, login);
      }
      login = new Login(endpoint, profile);
      engine.guards.add(login, schemas);
      if (!engine.tended) {
        engine.tended = true;
        keepTending(engine);
      }
      Enrolment enrolment = admit(engine, login);
      engine.start(login);
      return enrolment;
    } finally {
      shared.enrolling.unlock();
    }
  }

  /** An engine that is known under no identity, and so gets no guard and no housekeeping. */
  public Engine newEngine(ConnectionProfile profile) {
    return new Engine(shared, profile, this::reached);
  }

  private Enrolment admit(Engine engine, Login login) {
    identificationFailing = false;
    reached(engine, login);
    return new Enrolment(engine, login);
  }

  /** A connection through the login's endpoint has just reached the login's server. */
  private void reached(Engine engine, Login login) {
    shared.enrolling.lock();
    try {
      Endpoint endpoint = login.endpoint;
      if (login.isRetired() || (login.isLatest() && !endpoint.retired && !engine.superseded)) {
        return;
      }
      engine.superseded = false;
      Engine before = byIdentity.get(endpoint.latestServer);
      if (before != null && before != engine) {
        before.supersede(engine);
      }
      if (!login.isLatest() && !endpoint.latestServer.isEmpty()) {
        login.pace.resume();
        engine.builds.retryNow();
      }
      engine.beans.registerMissing();
      endpoint.latestServer = engine.identity;
      endpoint.retired = false;
    } finally {
      shared.enrolling.unlock();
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
  private void keepTending(Engine engine) {
    shared
        .background()
        .later(
            SECONDS.toNanos(1),
            () -> {
              try {
                if (engine.tend()) {
                  onRetired.run();
                }
              } finally {
                if (!releaseIfUnused(engine)) {
                  keepTending(engine);
                }
              }
            });
  }

  /**
   * Returns whether the engine has no login. It stays registered while it has sessions, so that a
   * later login finds their pending writes.
   */
  private boolean releaseIfUnused(Engine engine) {
    shared.enrolling.lock();
    try {
      engine.tended &= !engine.logins.all().isEmpty();
      if (!engine.tended && !engine.isInUse()) {
        byIdentity.remove(engine.identity, engine);
      }
      return !engine.tended;
    } finally {
      shared.enrolling.unlock();
    }
  }

  /** Stops every thread, connection and MBean. */
  public void shutdown() {
    shared.shutDown(
        () -> {
          for (Engine engine : byIdentity.values()) {
            engine.clear();
            engine.tended = false;
            releaseIfUnused(engine);
          }
        });
  }
}
