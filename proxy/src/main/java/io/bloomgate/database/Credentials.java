package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.dialect.ConnectionControl;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Failure;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.dialect.OwnConnectionException;
import io.bloomgate.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Logs in for Bloomgate with the credentials that last worked for the application.
 *
 * <p>A server locks an account after a few wrong passwords. So our logins take turns, and a
 * password that was refused is not sent again until the application has connected with success.
 */
public final class Credentials {
  public static final int LOGIN_SECONDS = 10;

  /** A data source takes no timeout from us, so a silent login can keep its thread for good. */
  private static final int MOST_STUCK_LOGINS = 8;

  private final ReentrantLock turn = new ReentrantLock();
  private final AtomicInteger stuck = new AtomicInteger();

  /** The refusal that has stopped logins, keyed by whether they use {@code feed.user}. */
  private final Map<Boolean, SQLException> refusals = new HashMap<>();

  private ConnectionSource source;
  private long attempt;

  /** When the application last connected with them. */
  public volatile long workedAt = System.nanoTime();

  public Credentials(ConnectionSource source) {
    this.source = source;
  }

  /** Takes credentials that have just worked. Returns whether that lifts a refusal. */
  public synchronized boolean replace(ConnectionSource latest) {
    source = latest;
    workedAt = System.nanoTime();
    return allowAgain();
  }

  /** The server has refused the same account's password through another URL. */
  public synchronized void refuse(SQLException refusal) {
    refusals.putIfAbsent(false, refusal);
  }

  /** Returns whether there was a refusal to lift. */
  public synchronized boolean allowAgain() {
    attempt++;
    boolean lifted = !refusals.isEmpty();
    refusals.clear();
    return lifted;
  }

  /**
   * Opens a connection with the application's account.
   *
   * @param url where to log in, or null for where the application does
   * @param thread runs the login, so that the caller can stop waiting for it
   * @param onRefused told when the server has refused the application's password just now
   */
  public Connection logIn(
      @Nullable String url,
      Map<String, String> changes,
      Dialect dialect,
      Executor thread,
      Consumer<SQLException> onRefused)
      throws SQLException {
    try {
      if (!turn.tryLock(LOGIN_SECONDS + 2, SECONDS)) {
        throw silence();
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
    try {
      return logInAlone(url, changes, dialect, thread, onRefused);
    } finally {
      turn.unlock();
    }
  }

  private Connection logInAlone(
      @Nullable String url,
      Map<String, String> changes,
      Dialect dialect,
      Executor thread,
      Consumer<SQLException> onRefused)
      throws SQLException {
    boolean forFeed = changes.containsKey("user") || changes.containsKey("password");
    ConnectionSource latest;
    long thisAttempt;
    synchronized (this) {
      SQLException refusal = refusals.get(forFeed);
      if (refusal != null) {
        throw refusal;
      }
      latest = url == null ? source : source.at(url);
      thisAttempt = attempt;
    }
    try {
      return within(
          () -> latest.open(changes, dialect.control().connectLimits(LOGIN_SECONDS)), thread);
    } catch (SQLException e) {
      boolean wrongPassword = dialect.control().classify(e) == Failure.PASSWORD;
      synchronized (this) {
        // If the application has connected meanwhile, the next login has another password.
        if (thisAttempt != attempt || !(wrongPassword || stuck.get() >= MOST_STUCK_LOGINS)) {
          throw e;
        }
        refusals.put(forFeed, e);
      }
      if (wrongPassword && !forFeed) {
        onRefused.accept(e);
      }
      throw e;
    }
  }

  private Connection within(ConnectionControl.Opener opener, Executor thread) throws SQLException {
    CompletableFuture<Connection> login = new CompletableFuture<>();
    stuck.incrementAndGet();
    thread.execute(() -> open(opener, login));
    try {
      return login.get(LOGIN_SECONDS + 1, SECONDS);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw cause instanceof SQLException
          ? (SQLException) cause
          : new OwnConnectionException(
              "the driver or data source threw "
                  + Log.describe(requireNonNull(cause))
                  + "; it is tried again");
    } catch (TimeoutException e) {
      throw abandon(login, silence());
    } catch (InterruptedException e) {
      throw abandon(login, interrupted());
    }
  }

  private void open(ConnectionControl.Opener opener, CompletableFuture<Connection> login) {
    try {
      login.complete(opener.open());
    } catch (SQLException | RuntimeException | Error e) {
      login.completeExceptionally(e);
    } finally {
      stuck.decrementAndGet();
    }
  }

  /** Gives up on a login, and closes its connection if that arrives later. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to hear of a failure.
  private static SQLException abandon(CompletableFuture<Connection> login, SQLException why) {
    login.thenAccept(OwnConnection::closeQuietly);
    return why;
  }

  private static SQLException silence() {
    return new OwnConnectionException(
        "the server did not reply to a login in time; it is tried again, so check the network");
  }

  private static SQLException interrupted() {
    Thread.currentThread().interrupt();
    return new OwnConnectionException("Bloomgate has been shut down");
  }
}
