package io.bloomgate.database;

import static java.util.Objects.requireNonNull;

import io.bloomgate.build.Builds;
import io.bloomgate.build.DatabaseAccess;
import io.bloomgate.build.PendingWrites;
import io.bloomgate.guard.Guard;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.Statements;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * One database of one running server, however many URLs and accounts lead to it. It joins the parts
 * that serve that database.
 */
public final class Engine {
  public static final String UNIDENTIFIED =
      "a connection did not tell which database it reached, so it may write to any; see the log";

  public final String identity;

  /** False for the placeholder engine of a connection whose database could not be identified. */
  public final boolean isIdentified;

  public final CurrentSchema schema = new CurrentSchema(this::redefined);
  public final Builds builds = new Builds();
  public final DatabaseLifetime lifetime = new DatabaseLifetime(builds);
  public final Guards guards;
  public final Inspector inspector;
  public final Measurements measurements;
  public final UnconfirmedTransactions unconfirmed;
  public final Logins logins = new Logins();
  public final OwnConnections own;
  public final GuardBeans beans;

  /** The application's connections, counted from before their sessions exist. */
  public final AtomicInteger connections = new AtomicInteger();

  /** Whether an endpoint has moved on to another server, and none has led here since. */
  public volatile boolean superseded;

  /** Whether its housekeeping is scheduled. */
  public volatile boolean tended;

  private final SharedResources shared;
  private final ConnectionProfile server;
  private final Seats seats;
  private final OtherClients otherClients = new OtherClients();
  private final OpenTransactions transactions;
  private final Map<Syntax, Statements> statements = new ConcurrentHashMap<>();
  private final AtomicBoolean faultLogged = new AtomicBoolean();

  /**
   * @param onReached told when a connection of ours has reached this server through a login
   */
  public Engine(
      SharedResources shared, ConnectionProfile server, BiConsumer<Engine, Login> onReached) {
    this.shared = shared;
    this.server = server;
    identity = server.identity;
    isIdentified = server.isIdentified();
    own =
        new OwnConnections(
            server,
            logins,
            lifetime,
            shared,
            new OwnConnections.Listener() {
              @Override
              public void reached(Login login) {
                onReached.accept(Engine.this, login);
              }

              @Override
              public void invalidate(String reason) {
                schema.invalidate(reason);
              }

              @Override
              public void refusalChanged() {
                builds.retryNow();
              }

              @Override
              public void sessionsCounted(long sessions) {
                otherClients.counted(sessions - connections.get() - own.count());
              }
            });
    seats = new Seats(this::peersOf, logins, builds);
    transactions =
        new OpenTransactions(
            schema, seats, () -> isIdentified ? () -> {} : shared.blindSpots.add(UNIDENTIFIED));
    inspector = new Inspector(schema, logins, own, seats, shared);
    measurements = new Measurements(server.label, schema, own, shared);
    beans = new GuardBeans(schema, measurements);
    unconfirmed = new UnconfirmedTransactions(logins, own, shared);
    DatabaseAccess access = new BuildAccess(schema, logins, own, inspector, transactions, shared);
    guards =
        new Guards(
            server,
            shared,
            schema,
            logins,
            seats,
            new GuardOwner(
                schema,
                logins,
                builds,
                access,
                beans,
                measurements,
                otherClients,
                login -> new RowReader(login, own, schema, shared)));
  }

  private Peers peersOf(Login login) {
    // After another process's DDL, keys cannot be read from writes until the next inspection. Only
    // a filter that is fed by a change log survives that.
    Runnable onRedefinition =
        () -> {
          schema.redefinitionBegins();
          schema.redefinitionEnds();
        };
    return shared.rosters.on(
        requireNonNull(server.dialect),
        identity,
        server.label,
        own,
        login.settings,
        onRedefinition);
  }

  private void redefined() {
    builds.retryNow();
    inspector.complete();
  }

  private void poolerMoved(Login login) {
    // Rows that are written on the other server may be replicated to this one.
    schema.invalidate(OwnConnections.MOVED);
    login.judge();
    builds.retryNow();
  }

  /** A login has been added. */
  public void start(Login added) {
    PoolerWatch pooler = added.pooler;
    if (pooler != null && !added.settings.guards().isEmpty()) {
      shared.background().start(() -> PoolerPoll.run(added, pooler, own, () -> poolerMoved(added)));
    }
    logins.all().forEach(login -> measurements.start(login.settings));
    if (server.dialect != null && !schema.guards().isEmpty()) {
      inspector.loginAdded();
    }
    unconfirmed.restart();
    schema.guards().forEach(Guard::changed);
  }

  /**
   * An endpoint now leads to another server. Rows written there may be replicated to this one, so
   * the filters here would lack them after a failback.
   */
  public void supersede(Engine successor) {
    superseded = true;
    schema.replaced(OwnConnections.MOVED);
    beans.handOver(successor.beans);
  }

  public Statements statementsIn(Syntax syntax) {
    return statements.computeIfAbsent(syntax, mode -> new Statements(mode, server.traits()));
  }

  /** Starts to hold what a transaction writes, until that is ended. */
  public PendingWrites beginWrites() {
    return transactions.begin();
  }

  /** See {@link Peers#admitWrite}. */
  public void admitWrite() {
    seats.admitWrite();
  }

  /** Whether the application has a connection here, or a commit that may still take effect. */
  public boolean isInUse() {
    return connections.get() > 0 || !unconfirmed.isEmpty();
  }

  /** The application has a new connection, for which {@code session} stands until it is closed. */
  public void opened(DatabaseLifetime.Member session, Connection raw, ConnectionProfile profile) {
    if (lifetime.opened(
        session, profile, profile.dialect == null ? null : profile.dialect.incarnation(raw))) {
      schema.replaced("the database was closed and opened again");
    }
  }

  public void closed(DatabaseLifetime.Member session, Login login) {
    login.lastUsed = System.nanoTime();
    login.sessions.decrementAndGet();
    connections.decrementAndGet();
    lifetime.closed(session);
  }

  /** Housekeeping, about once a second. Returns whether a login was retired. */
  public boolean tend() {
    Background.restartTimers();
    lifetime.endCollected();
    boolean retired = false;
    for (Login login : logins.all()) {
      guards.followMode(login);
      retired |= isObsolete(login) && retire(login);
    }
    inspector.complete();
    schema.guards().forEach(Guard::tend);
    inspector.recheckRefusedLogins();
    measurements.tend();
    return retired;
  }

  private boolean isObsolete(Login login) {
    return (superseded && !isInUse()) || logins.isObsolete(login);
  }

  private boolean retire(Login login) {
    Runnable closePeers = () -> {};
    shared.enrolling.lock();
    try {
      if (!isObsolete(login)) {
        return false; // The application has connected just now.
      }
      if (guards.remove(login)) {
        closePeers = forgetDriver();
      }
    } finally {
      shared.enrolling.unlock();
    }
    closePeers.run();
    return true;
  }

  /** The roster's connection and the learned answers would keep a driver's class loader alive. */
  private Runnable forgetDriver() {
    statements.values().forEach(Statements::clear);
    return seats.reconnect();
  }

  /** Stops all that runs for this database. Its open sessions still report their writes. */
  public void clear() {
    Runnable closePeers;
    shared.enrolling.lock();
    try {
      measurements.stop();
      guards.clear();
      closePeers = forgetDriver();
    } finally {
      shared.enrolling.unlock();
    }
    closePeers.run();
    own.disconnectAll();
  }

  public void fault(String what, Throwable cause) {
    if (faultLogged.compareAndSet(false, true)) {
      Log.error(what, cause);
    }
  }

  /**
   * Whether another transaction may be running a statement that leads to an object which DDL is
   * about to change.
   */
  public boolean isRewiringRaced(PendingWrites own) {
    return transactions.reaching(schema.get()).stream().anyMatch(writes -> !writes.equals(own));
  }
}
