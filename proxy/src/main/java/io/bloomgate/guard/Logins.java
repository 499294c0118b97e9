package io.bloomgate.guard;

import static java.util.stream.Collectors.toList;

import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.metrics.Log;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The logins of one database, and what they bring with them: guards, MBeans and roster seats. */
final class Logins {
  private final Engine engine;
  private final List<Login> logins = new CopyOnWriteArrayList<>();
  private final ReentrantLock changing = new ReentrantLock();
  private final Map<Guard, GuardBean> beans = new HashMap<>();
  private final Map<Guard, String> seats = new HashMap<>();
  private volatile @Nullable Peers peers;
  private @Nullable Writers writers;
  private boolean tended;

  Logins(Engine engine) {
    this.engine = engine;
  }

  List<Login> all() {
    return new ArrayList<>(logins);
  }

  List<Login> of(Guard guard) {
    return logins.stream()
        .filter(login -> login.uses(guard) && login.facts().refusal() == null)
        .collect(toList());
  }

  /** Why no login of the guard can be answered on, or null if one can. */
  @Nullable String refusalOf(Guard guard) {
    String refusal = null;
    for (Login login : logins) {
      if (login.uses(guard) && (refusal = login.facts().refusal()) == null) {
        break;
      }
    }
    return refusal;
  }

  /**
   * @param connection any of the login's, for finding the guarded tables' schemas
   */
  void add(Login login, Connection connection) throws SQLException {
    Facts facts = login.facts();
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
        Subject subject = new Subject(wanted, facts.syntax());
        boolean joins = facts.dialect != null && facts.refusal() == null && subject.refusal == null;
        String schema = joins ? subject.schemaIn(connection, facts) : "";
        String database = wanted.database();
        Guard guard = null;
        if (database == null || login.url.contains(database)) {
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
    if (facts.dialect != null && !engine.schema().guards.isEmpty()) {
      engine.inspector.hurry();
    }
    used.forEach(Guard::changed);
  }

  private static String namespace(Facts facts, String schema) {
    if (facts.syntax().family != Syntax.Family.MYSQL || facts.state == null) {
      return "";
    }
    List<String> path = facts.state.path;
    return !schema.isEmpty() || path.isEmpty() ? schema : path.get(0);
  }

  private @Nullable Guard guardFor(
      GuardSettings wanted, Subject subject, String namespace, Login login) {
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
    beans.put(guard, GuardBean.register(guard));
    engine.measurements.watch(guard);
    return guard;
  }

  /** Joins the roster for the guard's column, now known or believed to be in this schema. */
  void seat(Guard guard, String schema) {
    String name = guard.subject.seatIn(schema);
    changing.lock();
    try {
      if (beans.containsKey(guard) && !name.equals(seats.put(guard, name))) {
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
  boolean agreesOn(Settings settings) {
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
              engine.identity(),
              engine.label(),
              new AnyLogin(),
              login.settings,
              login.settings.writers() == Writers.ANY
                  ? this::reconsider
                  : () -> logins.forEach(Login::expire));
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

  /** Connects by the first login that works. */
  private final class AnyLogin implements Connector {
    @Override
    public Connection open() throws SQLException {
      return open(Collections.emptyMap());
    }

    @Override
    public Connection open(Map<String, String> changes) throws SQLException {
      SQLException failure = new SQLException("No login is left", "08003");
      for (Login login : logins) {
        try {
          return login.connect(changes);
        } catch (SQLException e) {
          failure = e;
        }
      }
      throw failure;
    }
  }

  void admitWrite() {
    Peers known = peers;
    if (known != null) {
      known.admitWrite();
    }
  }

  /** Lets go of logins that are no longer used, where holding on to them would leak. */
  void tend() {
    for (Login login : logins) {
      boolean superseded = logins.stream().anyMatch(other -> other != login && other.covers(login));
      if (login.isUndeployed()
          || (login.isIdle()
              && (superseded
                  || login.isDisposable()
                  || login.facts().closesWithLastConnection()))) {
        login.retire();
        engine.engines.onRetired.run();
        remove(login);
      }
    }
  }

  boolean continuesTending() {
    changing.lock();
    try {
      tended &= !logins.isEmpty();
      return tended;
    } finally {
      changing.unlock();
    }
  }

  /** The login is retired, or now reaches another database. */
  void remove(Login login) {
    changing.lock();
    try {
      logins.remove(login);
      // The roster's connection and the learned answers may have come from its driver.
      closePeers();
      engine.forgetStatements();
      List<Guard> kept = new ArrayList<>();
      for (Guard guard : engine.schema().guards) {
        if (logins.stream().anyMatch(other -> other.uses(guard))) {
          kept.add(guard);
          String seat = seats.get(guard);
          if (seat != null) {
            guard.sit(peers(ownerOf(guard)).join(seat, guard::changed));
          }
        } else {
          remove(guard);
        }
      }
      engine.update(schema -> schema.withGuards(kept).forgotten());
    } finally {
      changing.unlock();
    }
  }

  /** Stops all that runs for this database. Its open sessions still report their writes. */
  void clear() {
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
      closePeers();
    } finally {
      changing.unlock();
    }
  }

  private void remove(Guard guard) {
    guard.builder.stop();
    guard.invalidate("Bloomgate was shut down");
    seats.remove(guard);
    GuardBean bean = beans.remove(guard);
    if (bean != null) {
      bean.unregister();
    }
  }

  private void closePeers() {
    Peers known = peers;
    peers = null;
    if (known != null) {
      known.close();
    }
  }
}
