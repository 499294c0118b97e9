package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.metrics.Log;
import io.bloomgate.sql.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The logins of one database, and what they bring with them: guards and roster seats. */
public final class Logins {
  /** A container may undeploy an application in a way that cannot be seen. */
  private static final long DISPOSABLE_IDLE_LIMIT = DAYS.toNanos(1);

  private final Engine engine;
  private final List<Login> logins = new CopyOnWriteArrayList<>();
  private final ReentrantLock changing = new ReentrantLock();

  private final Map<Guard, String> seats = new HashMap<>();
  private volatile @Nullable Peers peers;
  private @Nullable Writers writers;
  private boolean tended;

  public Logins(Engine engine) {
    this.engine = engine;
  }

  public List<Login> all() {
    return new ArrayList<>(logins);
  }

  /** The one that the application used last comes first: its password is the likeliest to work. */
  public List<Login> latestFirst() {
    Map<Login, Long> idle = new HashMap<>();
    long now = System.nanoTime();
    logins.forEach(login -> idle.put(login, now - login.lastUsed));
    return idle.keySet().stream().sorted(Comparator.comparing(idle::get)).collect(toList());
  }

  public @Nullable Login of(Endpoint endpoint) {
    return logins.stream().filter(login -> login.endpoint == endpoint).findAny().orElse(null);
  }

  public List<Login> of(Guard guard) {
    return latestFirst().stream()
        .filter(login -> login.uses(guard) && login.refusal() == null)
        .collect(toList());
  }

  /** Why no login of the guard can be answered on, or null if one can. */
  public @Nullable String refusalOf(Guard guard) {
    String refusal = null;
    for (Login login : logins) {
      if (login.uses(guard) && (refusal = login.refusal()) == null) {
        break;
      }
    }
    return refusal;
  }

  /**
   * On a standby too: it can be promoted under an open connection, whose writes peers must expect.
   */
  public static boolean joinsRoster(ConnectionProfile facts, GuardTarget subject) {
    return facts.dialect != null
        && (facts.refusal() == null || facts.isStandby())
        && subject.refusal == null;
  }

  /** Makes the login's guards and takes their seats. {@link #start} must follow. */
  public void add(Login login, Function<GuardTarget, String> schemas) {
    ConnectionProfile facts = login.facts();
    Settings settings = login.settings;
    List<Guard> used = new ArrayList<>();
    changing.lock();
    try {
      logins.add(login);
      if (!tended) {
        tended = true;
        engine.engines.keepTending(engine);
      }
      engine.measurements.start(settings);
      for (GuardSettings wanted : settings.guards()) {
        GuardTarget subject = new GuardTarget(wanted, facts.syntax());
        boolean joins = joinsRoster(facts, subject) && login.whyNoOwnConnections() == null;
        String schema = schemas.apply(subject);
        String database = wanted.database();
        Guard guard = null;
        if (database == null || login.endpoint.url.contains(database)) {
          guard = guardFor(wanted, subject, namespace(facts, schema), login);
        }
        if (guard != null) {
          used.add(guard);
        }
        if (joins && guard != null && !seats.containsKey(guard)) {
          seat(guard, schema);
        } else if (joins) {
          // It does not answer here, but a peer that spells the URL otherwise may.
          peers(login).join(subject.seatIn(schema), () -> {});
        }
      }
      login.use(used.toArray(new Guard[0]));
    } finally {
      changing.unlock();
    }
  }

  public void start(Login login) {
    if (login.facts().dialect != null && !engine.schema().guards.isEmpty()) {
      engine.inspector.hurry();
    }
    engine.doubts.restart();
    engine.schema().guards.forEach(Guard::changed);
  }

  private static String namespace(ConnectionProfile facts, String schema) {
    if (facts.syntax().family != Syntax.Family.MYSQL || facts.state == null) {
      return "";
    }
    List<String> path = facts.state.path;
    return !schema.isEmpty() || path.isEmpty() ? schema : path.get(0);
  }

  private @Nullable Guard guardFor(
      GuardSettings wanted, GuardTarget subject, String namespace, Login login) {
    List<Guard> guards = new ArrayList<>(engine.schema().guards);
    for (Guard guard : guards) {
      if (guard.settings.name().equalsIgnoreCase(wanted.name())
          && guard.namespace.equals(namespace)) {
        if (guard.subject.isSameAs(subject)) {
          return guard;
        }
        Log.warn(
            "guard "
                + wanted.name()
                + " already guards "
                + guard.subject
                + " on "
                + engine.label(guard)
                + "; give the other one a name of its own");
        return null;
      }
    }
    Guard guard = new Guard(engine, wanted, subject, namespace, login);
    guards.add(guard);
    engine.update(schema -> schema.withGuards(guards));

    return guard;
  }

  /** Joins the roster for the guard's column, now known or believed to be in this schema. */
  public void seat(Guard guard, String schema) {
    String name = guard.subject.seatIn(schema);
    changing.lock();
    try {
      if (engine.schema().guards.contains(guard) && !name.equals(seats.put(guard, name))) {
        guard.sit(peers(ownerOf(guard)).join(name, guard::changed));
      }
    } finally {
      changing.unlock();
    }
  }

  /** While a login is being added, it is the last one and has no guards yet. */
  private Login ownerOf(Guard guard) {
    return logins.stream()
        .filter(login -> login.uses(guard))
        .findFirst()
        .orElse(logins.get(logins.size() - 1));
  }

  /** The first login with a guard chooses how the database's writers are followed. */
  public boolean agreesOn(Settings settings) {
    Writers wanted = settings.writers() == null ? Writers.THIS_JVM : settings.writers();
    writers = writers == null ? wanted : writers;
    return writers == wanted;
  }

  private Peers peers(Login login) {
    Peers known = peers;
    if (known == null) {
      known =
          engine.engines.rosters.on(
              login.facts().syntax().family,
              engine.identity,
              engine.label(),
              engine.own,
              login.settings,
              this::reconsider);
      peers = known;
    }
    return known;
  }

  /**
   * Someone else has changed the catalog. Writes go unread until the next inspection, which only a
   * filter that sees every write can outlive.
   */
  private void reconsider() {
    engine.redefinitionBegins();
    engine.redefinitionEnds();
  }

  public void admitWrite() {
    Peers known = peers;
    if (known != null) {
      known.admitWrite();
    }
  }

  /** Lets go of logins that are no longer used, where holding on to them would leak. */
  public void tend() {
    for (Login login : logins) {
      if (isObsolete(login)) {
        retire(login);
      }
    }
  }

  /**
   * Idleness alone is no cause: the next request would find no filter, and the table is scanned.
   */
  private boolean isObsolete(Login login) {
    ConnectionProfile facts = login.facts();
    boolean databaseClosed =
        facts.closesWithLastConnection() && (facts.isInProcess() || facts.isInMemory());
    boolean covered = logins.stream().anyMatch(other -> other != login && other.covers(login));
    return (engine.superseded && !engine.isInUse())
        || login.isUndeployed()
        || (login.isIdle() && (covered || databaseClosed))
        || (login.isIdleFor(DISPOSABLE_IDLE_LIMIT) && login.endpoint.isDisposable());
  }

  private void retire(Login login) {
    Peers left;
    engine.engines.enrolling.lock();
    try {
      if (!isObsolete(login)) {
        return; // The application has connected just now.
      }
      left = remove(login);
    } finally {
      engine.engines.enrolling.unlock();
    }
    engine.engines.onRetired.run();
    close(left);
  }

  /** Reads the facts of refused logins again, since a standby gets promoted and a quota raised. */
  public void recheckRefused() {
    for (Login login : logins) {
      try {
        if (login.takeRecheck() && engine.own.run(login, own -> login.refusal() == null)) {
          engine.inspector.hurry();
        }
      } catch (SQLException e) {
        // The refusal stands.
      }
    }
  }

  public boolean continuesTending() {
    changing.lock();
    try {
      tended &= !logins.isEmpty();
      return tended;
    } finally {
      changing.unlock();
    }
  }

  /** Returns the peers that the caller must close, once it holds no lock. */
  private @Nullable Peers remove(Login login) {
    changing.lock();
    try {
      login.retire();
      logins.remove(login);
      List<Guard> kept = new ArrayList<>();
      for (Guard guard : engine.schema().guards) {
        if (logins.stream().anyMatch(other -> other.uses(guard))) {
          kept.add(guard);
        } else {
          remove(guard);
        }
      }
      ClassLoader loader = login.endpoint.sourceType.getClassLoader();
      if (kept.size() == engine.schema().guards.size()
          && logins.stream()
              .anyMatch(
                  other ->
                      !login.endpoint.isDisposable()
                          || other.endpoint.sourceType.getClassLoader() == loader)) {
        return null;
      }
      // The roster's connection and the learned answers may have come from its driver.
      Peers left = takePeers();
      engine.forgetStatements();
      for (Guard guard : kept) {
        String seat = seats.get(guard);
        if (seat != null) {
          guard.sit(peers(ownerOf(guard)).join(seat, guard::changed));
        }
      }
      engine.update(schema -> schema.withGuards(kept).forgotten());
      return left;
    } finally {
      changing.unlock();
    }
  }

  /** Stops all that runs for this database. Its open sessions still report their writes. */
  public void clear() {
    Peers left;
    changing.lock();
    try {
      logins.forEach(Login::retire);
      logins.clear();
      tended = false;
      writers = null;
      engine.forgetStatements();
      engine.measurements.stop();
      engine.schema().guards.forEach(this::remove);
      engine.update(schema -> schema.withGuards(Collections.emptyList()).forgotten());
      left = takePeers();
    } finally {
      changing.unlock();
    }
    close(left);
    engine.own.disconnectAll();
  }

  private void remove(Guard guard) {
    guard.builder.stop();
    guard.invalidate("Bloomgate was shut down");
    seats.remove(guard);
    engine.beans.unregister(guard);
  }

  private @Nullable Peers takePeers() {
    Peers known = peers;
    peers = null;
    return known;
  }

  /** This waits for the network, so no application thread may be waiting for a lock of ours. */
  private static void close(@Nullable Peers left) {
    if (left != null) {
      left.close();
    }
  }
}
