package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Failure;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.OwnConnectionException;
import io.bloomgate.dialect.Server;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Sql;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Bloomgate's own connections to one server. Each checks that it has reached that server, has a
 * timeout, and is closed if the application runs out of connections.
 */
public final class OwnConnections implements Connector {
  /** Hears what these connections find out about the server. */
  public interface Listener {
    /** The login's URL leads to this server, and its lookups may be answered. */
    void reached(Login login);

    /** Rows may now arrive unseen, for this reason. */
    void invalidate(String reason);

    /** A login's refusal has come or gone. */
    void refusalChanged();

    /** The server counts so many sessions of the application's account in this database. */
    void sessionsCounted(long sessions);
  }

  public static final String MOVED =
      "the URL now leads to another server, or the server has restarted; answers resume on the"
          + " application's new connections";

  private enum Use {
    ONE_TASK,
    ROSTER,
    FEED
  }

  /** The network timeout. It grows if slow queries keep running into it. */
  private static final int SILENCE_MILLIS = 15_000;

  /**
   * After this long the server ends a roster's session whose link has died, and frees its locks.
   */
  private static final long LEAST_IDLE_SECONDS = 30;

  public static final long REVIEW_EVERY = SECONDS.toNanos(2);

  private static final String NO_ROOM = Failure.TOO_MANY_CONNECTIONS.explanation;

  private final ConnectionProfile server;
  private final Logins logins;
  private final DatabaseLifetime lifetime;
  private final SharedResources shared;
  private final Listener listener;
  private final Map<Connection, Tracked> open =
      Collections.synchronizedMap(new IdentityHashMap<>());
  private final AtomicInteger loggingIn = new AtomicInteger();
  private volatile long lastClosed = System.nanoTime() - MINUTES.toNanos(1);

  /** How many inspections or scans in a row have run into the network timeout. */
  private final AtomicInteger timeouts = new AtomicInteger();

  public OwnConnections(
      ConnectionProfile server,
      Logins logins,
      DatabaseLifetime lifetime,
      SharedResources shared,
      Listener listener) {
    this.server = server;
    this.logins = logins;
    this.lifetime = lifetime;
    this.shared = shared;
    this.listener = listener;
  }

  public boolean mayConnect() {
    return lifetime.mayConnect();
  }

  /** Runs the work on a new connection. */
  public <T> T run(Login login, OwnConnection.Work<T> work) throws SQLException {
    Lock lock = lifetime.ownUse();
    lock.lock();
    try {
      Tracked own = open(login, Collections.emptyMap(), Use.ONE_TASK);
      try {
        T result = work.run(own);
        own.checkSameSocket();
        return result;
      } catch (SQLException e) {
        if (own.dialect.control().classify(e) == Failure.SILENCE) {
          timeouts.incrementAndGet();
        }
        throw e;
      } finally {
        close(own.jdbc);
      }
    } finally {
      lock.unlock();
    }
  }

  /** A build has succeeded, so the next timeout is more likely a dead link than a slow query. */
  public void buildSucceeded() {
    timeouts.set(0);
  }

  @Override
  public Connection open() throws SQLException {
    return open(Collections.emptyMap(), Use.ROSTER);
  }

  @Override
  public Connection open(Map<String, String> changes) throws SQLException {
    return open(changes, Use.FEED);
  }

  private Connection open(Map<String, String> changes, Use use) throws SQLException {
    SQLException first = null;
    for (Login login : logins.latestFirst()) {
      try {
        return open(login, changes, use).jdbc;
      } catch (SQLException e) {
        first = first != null ? first : e;
      }
    }
    throw first != null ? first : new OwnConnectionException("Bloomgate has been shut down");
  }

  private Tracked open(Login login, Map<String, String> changes, Use use) throws SQLException {
    if (!lifetime.mayConnect() || login.isRetired() || login.isUndeployed()) {
      throw new OwnConnectionException("the application has closed the database");
    }
    login.pace.takeTurn();
    Dialect dialect = requireNonNull(login.profile().dialect);
    Connection jdbc = null;
    loggingIn.incrementAndGet();
    try {
      jdbc = logIn(login, login.endpoint.directUrl, changes, dialect);
      // A dialect remembers what its account was denied, and feed.user is another account.
      Tracked own =
          new Tracked(
              jdbc,
              login,
              changes.isEmpty() ? dialect : requireNonNull(shared.dialects.dialectOf(jdbc)),
              use != Use.ONE_TASK,
              changes.isEmpty());
      open.put(jdbc, own);
      admit(own, changes, use);
      login.pace.resume();
      return own;
    } catch (SQLException | RuntimeException | Error e) {
      if (jdbc != null) {
        close(jdbc);
      }
      if (e instanceof SQLException
          && dialect.control().classify((SQLException) e) == Failure.TOO_MANY_CONNECTIONS) {
        login.pace.pause((SQLException) e);
      }
      throw e;
    } finally {
      loggingIn.decrementAndGet();
    }
  }

  /** Opens a connection by the application's own URL, on which nothing may be set. */
  Connection openThroughPooler(Login login) throws SQLException {
    Dialect dialect = requireNonNull(login.profile().dialect);
    Connection jdbc = logIn(login, null, Collections.emptyMap(), dialect);
    open.put(jdbc, new Tracked(jdbc, login, dialect, true, true));
    return jdbc;
  }

  /** How many there are, those that are logging in included. */
  int count() {
    return open.size() + loggingIn.get();
  }

  private Connection logIn(
      Login login, @Nullable String url, Map<String, String> changes, Dialect dialect)
      throws SQLException {
    Executor thread = login.profile().isInProcess() ? Runnable::run : shared.background()::now;
    Connection jdbc =
        login.endpoint.credentials.logIn(
            url, changes, dialect, thread, refusal -> logins.shareRefusal(login, refusal));
    try {
      // The second timeout in a row doubles the limit, so that a huge catalog is read in the end.
      int doublings = Math.min(Math.max(0, timeouts.get() - 1), 6);
      Sql.limitSilence(jdbc, SILENCE_MILLIS << doublings);
      jdbc.setAutoCommit(true);
      return jdbc;
    } catch (SQLException | RuntimeException e) {
      OwnConnection.closeQuietly(jdbc);
      throw e;
    }
  }

  /** Decides whether a new connection may be used. Sets nothing on it before that is known. */
  private void admit(Tracked own, Map<String, String> changes, Use use) throws SQLException {
    Login login = own.login;
    SessionState state = own.dialect.session(own.jdbc, Collections.emptyList());
    if (!state.identity.equals(server.identity)) {
      throw login.pace.pause(elsewhere(login));
    }
    if (login.mayMoveSessions()
        && login.movesSessions(
            own.dialect
                .control()
                .movesBetweenSessions(
                    own.jdbc,
                    () -> logIn(login, login.endpoint.directUrl, changes, own.dialect)))) {
      listener.refusalChanged();
    }
    if (own.likeTheApplications) {
      learn(
          login,
          ConnectionProfile.read(own.dialect, own.jdbc, login.endpoint.url, state)
              .ofOwn(own.jdbc, login.profile()));
    }
    String unfit = login.whyNoOwnConnections();
    if (unfit != null) {
      throw login.pace.pauseFor(25, new OwnConnectionException(unfit));
    }
    if (use == Use.ROSTER) {
      own.reviewedAt -= REVIEW_EVERY;
    }
    checkPlace(own, use == Use.ROSTER);
    if (login.endpoint.varies) {
      own.restore = own.dialect.control().savedSettings(own.jdbc);
    }
    if (own.lasting) {
      long seconds = Math.max(LEAST_IDLE_SECONDS, login.settings.lease().toMillis() / 1000);
      own.dialect.control().limitIdleTime(own.jdbc, (int) Math.min(seconds, 86_400));
    }
    if (login.refusal() == null) {
      listener.reached(login);
    }
  }

  private void learn(Login login, ConnectionProfile now) {
    boolean wasStandby = login.profile().isStandby();
    boolean changed = login.learn(now);
    if (now.isStandby() && !wasStandby) {
      // Rows now arrive by replication, and no filter would hear of them.
      listener.invalidate(String.valueOf(now.refusal()));
    } else if (changed) {
      listener.refusalChanged();
    }
  }

  private static OwnConnectionException elsewhere(Login login) {
    if (login.pooler != null && login.isLatest()) {
      return new OwnConnectionException(PoolerWatch.DISAGREES, true);
    }
    return new OwnConnectionException(
        login.endpoint.varies && login.isLatest()
            ? "the data source routes Bloomgate to another database; wrap each of its targets, or"
                + " after a failover let the application connect again"
            : MOVED,
        true);
  }

  /** Throws if the connection takes a place that the application may need, or follows a standby. */
  private void checkPlace(Tracked own, boolean indispensable) throws SQLException {
    long spare = indispensable ? 1 : own.dialect.control().spareConnections(own.jdbc);
    // A scan may take the last spare connection, since it gives that up on demand. A roster or a
    // feed must leave one free.
    long passing = all().stream().filter(other -> !other.lasting).count();
    if (own.lasting ? spare + passing < 1 : spare < 0) {
      throw own.login.pace.pause(new OwnConnectionException(NO_ROOM));
    }
    if (!own.likeTheApplications || own.login.isRetired()) {
      Server server = own.dialect.server(own.jdbc, own.login.endpoint.url);
      if (server.standby) {
        throw new OwnConnectionException(String.valueOf(server.refusal));
      }
    }
  }

  @Override
  public void verify(Connection jdbc, boolean indispensable) throws SQLException {
    Tracked own = open.get(jdbc);
    if (own == null) {
      throw new OwnConnectionException(NO_ROOM);
    }
    if (System.nanoTime() - own.reviewedAt > REVIEW_EVERY) {
      own.reviewedAt = System.nanoTime();
      // A server can be promoted, or become a replica, without dropping a connection.
      if (own.likeTheApplications) {
        learn(
            own.login, own.login.profile().with(own.dialect.server(jdbc, own.login.endpoint.url)));
      }
      checkPlace(own, indispensable);
      // A pooler's server connections say nothing of its clients.
      if (own.likeTheApplications
          && own.login.pooler == null
          && own.login.settings.writers() != Writers.ANY) {
        // Beside a peer, its sessions cannot be told from those of a stranger.
        listener.sessionsCounted(indispensable ? 0 : own.dialect.control().sessionsOfAccount(jdbc));
      }
    }
    own.checkSameSocket();
  }

  @Override
  public Background sharedThreads() {
    return shared.background();
  }

  @Override
  public void close(Connection jdbc) {
    Tracked own = open.remove(jdbc);
    lastClosed = System.nanoTime();
    if (own != null) {
      own.close();
    } else {
      OwnConnection.closeQuietly(jdbc);
    }
  }

  @Override
  public void disconnect(Connection jdbc) {
    Tracked own = open.remove(jdbc);
    lastClosed = System.nanoTime();
    if (own != null) {
      own.disconnect.run();
    }
  }

  /** Cuts every connection, without waiting for the network. */
  public void disconnectAll() {
    for (Tracked own : all()) {
      shared.background().now(() -> disconnect(own.jdbc));
    }
  }

  private List<Tracked> all() {
    synchronized (open) {
      return new ArrayList<>(open.values());
    }
  }

  /**
   * Closes these connections if they may be why the application's was refused. Returns whether it
   * did.
   */
  public boolean giveWay(SQLException refusal) {
    Dialect dialect = server.dialect;
    // The server goes on counting a connection for a moment after it was closed.
    boolean inTheWay =
        !open.isEmpty()
            || loggingIn.get() > 0
            || System.nanoTime() - lastClosed < SECONDS.toNanos(1);
    if (dialect == null
        || !inTheWay
        || dialect.control().classify(refusal) != Failure.TOO_MANY_CONNECTIONS) {
      return false;
    }
    logins.all().forEach(login -> login.pace.pauseFor(5, new OwnConnectionException(NO_ROOM)));
    if (all().stream().anyMatch(own -> own.lasting)) {
      // Stop answering before the roster's lock is freed, or a peer could start to write unnoticed.
      listener.invalidate(NO_ROOM);
    }
    disconnectAll();
    return true;
  }

  @Override
  public String explain(Throwable failure) {
    Dialect dialect = server.dialect;
    if (failure instanceof OwnConnectionException) {
      return String.valueOf(failure.getMessage());
    }
    return dialect != null && failure instanceof SQLException
        ? dialect.control().classify((SQLException) failure).explanation
            + " ("
            + Log.describe(failure)
            + ")"
            + (logins.all().stream().anyMatch(login -> login.pooler != null)
                ? "; check direct-url too"
                : "")
        : "it failed with " + Log.describe(failure) + ", and is tried again";
  }

  @Override
  public boolean isDenial(SQLException failure) {
    Dialect dialect = server.dialect;
    Failure kind = dialect == null ? Failure.OTHER : dialect.control().classify(failure);
    return kind == Failure.PASSWORD || kind == Failure.DENIED;
  }

  /** An open connection, with what it takes to review and close it. */
  private static final class Tracked extends OwnConnection {
    final Login login;

    /** Whether a roster or a feed keeps it; otherwise it ends with one inspection or scan. */
    final boolean lasting;

    /**
     * Whether it has the application's account and database, so that it shows what the login sees.
     */
    final boolean likeTheApplications;

    final Runnable disconnect;

    /** Puts back the session's settings. The application's data source may be a pool after all. */
    @Nullable String restore;

    long reviewedAt = System.nanoTime();

    Tracked(
        Connection jdbc,
        Login login,
        Dialect dialect,
        boolean lasting,
        boolean likeTheApplications) {
      super(jdbc, dialect);
      this.login = login;
      this.lasting = lasting;
      this.likeTheApplications = likeTheApplications;
      disconnect = dialect.control().disconnector(jdbc);
    }

    void close() {
      try {
        if (restore != null && !jdbc.isClosed()) {
          Sql.execute(jdbc, restore);
        }
      } catch (SQLException | RuntimeException e) {
        // The session is broken, and its settings have gone with it.
      }
      closeQuietly(jdbc);
    }
  }
}
