package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Failure;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.OwnConnectionException;
import io.bloomgate.dialect.Server;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Sql;
import io.bloomgate.metrics.Log;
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

/**
 * Bloomgate's own connections to one server. They are guests there: each proves that it has reached
 * that server, waits only so long, and gives way to the application.
 */
public final class OwnConnections implements Connector {
  public interface Work<T> {
    T run(OwnConnection own) throws SQLException;
  }

  /** The longest silence on a connection, until a slow query has run into it. */
  private static final int SILENCE_MILLIS = 15_000;

  /**
   * After this long the server ends a roster's session whose link has died, and frees its locks.
   */
  private static final long LEAST_IDLE_SECONDS = 30;

  public static final long REVIEW_EVERY = SECONDS.toNanos(2);

  private static final String NO_ROOM = Failure.TOO_MANY_CONNECTIONS.explanation;

  private final Engine engine;
  private final Map<Connection, OwnConnection> open =
      Collections.synchronizedMap(new IdentityHashMap<>());
  private final AtomicInteger loggingIn = new AtomicInteger();
  private volatile long lastClosed = System.nanoTime() - MINUTES.toNanos(1);

  /** How many inspections or scans in a row have run into the limit on silence. */
  private final AtomicInteger timeouts = new AtomicInteger();

  public OwnConnections(Engine engine) {
    this.engine = engine;
  }

  /** Runs the work on a new connection. */
  public <T> T run(Login login, Work<T> work) throws SQLException {
    Lock lock = engine.ownUse();
    lock.lock();
    try {
      OwnConnection own = open(login, Collections.emptyMap(), false);
      try {
        T result = work.run(own);
        own.checkSameSocket();
        return result;
      } catch (SQLException e) {
        if (own.dialect.classify(e) == Failure.SILENCE) {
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

  /** A build has got through, so the next silence is more likely a dead link than a slow query. */
  public void buildSucceeded() {
    timeouts.set(0);
  }

  @Override
  public Connection open() throws SQLException {
    return open(Collections.emptyMap());
  }

  @Override
  public Connection open(Map<String, String> changes) throws SQLException {
    SQLException first = null;
    for (Login login : engine.logins.latestFirst()) {
      try {
        return open(login, changes, true).jdbc;
      } catch (SQLException e) {
        first = first != null ? first : e;
      }
    }
    throw first != null ? first : new OwnConnectionException("Bloomgate has been shut down");
  }

  private OwnConnection open(Login login, Map<String, String> changes, boolean lasting)
      throws SQLException {
    if (!engine.mayConnect() || login.isRetired() || login.isUndeployed()) {
      throw new OwnConnectionException("the application has closed the database");
    }
    login.pace.takeTurn();
    Dialect dialect = requireNonNull(login.facts().dialect);
    Connection jdbc = null;
    loggingIn.incrementAndGet();
    try {
      jdbc = logIn(login, changes, dialect);
      // A dialect remembers what its account was denied, and feed.user is another account.
      OwnConnection own =
          new OwnConnection(
              jdbc,
              login,
              changes.isEmpty() ? dialect : requireNonNull(Dialect.of(jdbc)),
              lasting,
              changes.isEmpty());
      open.put(jdbc, own);
      admit(own, changes);
      login.pace.resume();
      return own;
    } catch (SQLException | RuntimeException | Error e) {
      if (jdbc != null) {
        close(jdbc);
      }
      if (e instanceof SQLException
          && dialect.classify((SQLException) e) == Failure.TOO_MANY_CONNECTIONS) {
        login.pace.pause((SQLException) e);
      }
      throw e;
    } finally {
      loggingIn.decrementAndGet();
    }
  }

  private Connection logIn(Login login, Map<String, String> changes, Dialect dialect)
      throws SQLException {
    Executor thread =
        login.facts().isInProcess() ? Runnable::run : engine.engines.background()::now;
    Connection jdbc = login.endpoint.credentials.logIn(changes, dialect, thread);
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
  private void admit(OwnConnection own, Map<String, String> changes) throws SQLException {
    Login login = own.login;
    SessionState state = own.dialect.session(own.jdbc, Collections.emptyList());
    if (!state.identity.equals(engine.identity)) {
      throw login.pace.pause(elsewhere(login));
    }
    if (login.mayMoveSessions()) {
      login.movesSessions(
          own.dialect.movesBetweenSessions(own.jdbc, () -> logIn(login, changes, own.dialect)));
    }
    if (own.likeTheApplications) {
      login.learn(
          ConnectionProfile.read(own.dialect, own.jdbc, login.endpoint.url, state)
              .ofOwn(own.jdbc, login.facts()));
    }
    String unfit = login.whyNoOwnConnections();
    if (unfit != null) {
      throw login.pace.pauseFor(25, new OwnConnectionException(unfit));
    }
    checkPlace(own);
    if (login.endpoint.varies) {
      own.restore = own.dialect.savedSettings(own.jdbc);
    }
    if (own.lasting) {
      long seconds = Math.max(LEAST_IDLE_SECONDS, login.settings.lease().toMillis() / 1000);
      own.dialect.limitIdleTime(own.jdbc, (int) Math.min(seconds, 86_400));
    }
    if (login.refusal() == null) {
      engine.engines.reached(login);
    }
  }

  private static OwnConnectionException elsewhere(Login login) {
    return new OwnConnectionException(
        login.endpoint.varies && login.endpoint.current == login
            ? "the data source routes Bloomgate to another database; wrap each of its targets, or"
                + " after a failover let the application connect again"
            : Engine.MOVED,
        true);
  }

  /** Throws if the connection takes a place that the application may need, or follows a standby. */
  private void checkPlace(OwnConnection own) throws SQLException {
    long spare = own.dialect.spareConnections(own.jdbc);
    // A scan may take the last connection, and gives it up when asked. What stays leaves one free.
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
  public void verify(Connection jdbc) throws SQLException {
    OwnConnection own = open.get(jdbc);
    if (own == null) {
      throw new OwnConnectionException(NO_ROOM);
    }
    if (System.nanoTime() - own.reviewedAt > REVIEW_EVERY) {
      own.reviewedAt = System.nanoTime();
      // A server can be promoted, or become a replica, without dropping a connection.
      if (own.likeTheApplications) {
        own.login.learn(own.login.facts().with(own.dialect.server(jdbc, own.login.endpoint.url)));
      }
      checkPlace(own);
    }
    own.checkSameSocket();
  }

  @Override
  public void close(Connection jdbc) {
    OwnConnection own = open.remove(jdbc);
    lastClosed = System.nanoTime();
    if (own != null) {
      own.close();
    } else {
      OwnConnection.closeQuietly(jdbc);
    }
  }

  @Override
  public void disconnect(Connection jdbc) {
    OwnConnection own = open.remove(jdbc);
    lastClosed = System.nanoTime();
    if (own != null) {
      own.disconnect.run();
    }
  }

  /** Cuts every connection, without waiting for the network. */
  public void disconnectAll() {
    for (OwnConnection own : all()) {
      engine.engines.background().now(() -> disconnect(own.jdbc));
    }
  }

  private List<OwnConnection> all() {
    synchronized (open) {
      return new ArrayList<>(open.values());
    }
  }

  /** See {@link Endpoint#giveWay}. */
  public boolean giveWay(SQLException refusal) {
    Dialect dialect = engine.dialect;
    // The server goes on counting a connection for a moment after it was closed.
    boolean inTheWay =
        !open.isEmpty()
            || loggingIn.get() > 0
            || System.nanoTime() - lastClosed < SECONDS.toNanos(1);
    if (dialect == null || !inTheWay || dialect.classify(refusal) != Failure.TOO_MANY_CONNECTIONS) {
      return false;
    }
    engine
        .logins
        .all()
        .forEach(login -> login.pace.pauseFor(5, new OwnConnectionException(NO_ROOM)));
    if (all().stream().anyMatch(own -> own.lasting)) {
      // Answers stop before the roster's lock goes, or a peer could start to write unnoticed.
      engine.schema().guards.forEach(guard -> guard.invalidate(NO_ROOM));
    }
    disconnectAll();
    return true;
  }

  @Override
  public String explain(Throwable failure) {
    Dialect dialect = engine.dialect;
    if (failure instanceof OwnConnectionException) {
      return String.valueOf(failure.getMessage());
    }
    return dialect != null && failure instanceof SQLException
        ? dialect.classify((SQLException) failure).explanation + " (" + Log.describe(failure) + ")"
        : "it failed with " + Log.describe(failure) + ", and is tried again";
  }

  @Override
  public boolean isDenial(SQLException failure) {
    Dialect dialect = engine.dialect;
    Failure kind = dialect == null ? Failure.OTHER : dialect.classify(failure);
    return kind == Failure.PASSWORD || kind == Failure.DENIED;
  }
}
