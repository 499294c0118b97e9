package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.bloomgate.config.Settings;
import io.bloomgate.dialect.SessionState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One way in which the application connects: a URL, an account and Bloomgate's settings for it. */
public final class Login {
  /** The SQLState with which a connection of ours to the wrong database is turned down. */
  static final String ELSEWHERE = "08B01";

  private static final long IDLE_LIMIT = MINUTES.toNanos(5);

  final String url;

  /** Whether each connection may reach another schema or database, and has to be asked. */
  final boolean varies;

  public final Settings settings;
  final AtomicInteger sessions = new AtomicInteger();

  /** Held while the database is being asked who it is. */
  final ReentrantLock identifying = new ReentrantLock();

  volatile @Nullable Engine engine;
  volatile long lastUsed = System.nanoTime();

  private final @Nullable ClassLoader loader;
  private final RecentlyUsed<Scope> scopes = new RecentlyUsed<>(1 << 18);
  private volatile Connector connector;
  private volatile @Nullable Facts facts;
  private volatile Guard[] guards = {};
  private volatile long identifiedAt;
  private volatile long identifiedIn = -1;
  private volatile boolean retired;

  /**
   * @param loader that of the driver or data source, which the connector keeps alive
   */
  public Login(
      String url,
      Settings settings,
      Connector connector,
      @Nullable ClassLoader loader,
      boolean varies) {
    this.varies = varies;
    this.url = url;
    this.settings = settings;
    this.connector = connector;
    this.loader = loader;
  }

  /** Passwords rotate, so our connections use the credentials that worked last. */
  public void connectWith(Connector latest) {
    connector = latest;
  }

  Connection connect() throws SQLException {
    if (isUndeployed()) {
      // Its driver can no longer load classes, and Tomcat logs a stack trace at each attempt.
      throw new SQLException("The application has been undeployed", "08003");
    }
    return connector.open();
  }

  Connection connect(Map<String, String> changes) throws SQLException {
    return changes.isEmpty() ? connector.open() : connector.open(changes);
  }

  Facts facts() {
    return requireNonNull(facts);
  }

  void identified(Facts found, long redefinitions) {
    facts = found;
    identifiedAt = System.nanoTime();
    identifiedIn = redefinitions;
  }

  /** An administrator, a failover or our own DDL may have changed what a new connection gets. */
  boolean needsIdentifying() {
    Engine known = engine;
    return known == null
        || (facts().dialect != null
            && (identifiedIn != known.redefinitions()
                || System.nanoTime() - identifiedAt > MINUTES.toNanos(1)));
  }

  void expire() {
    identifiedIn = -1;
  }

  Scope scopeOf(SessionState state) {
    String key =
        Arrays.asList(
                state.identity,
                state.scope,
                state.path,
                state.shadowed,
                state.answerable,
                state.syntax == null
                    ? null
                    : state.syntax.backslashEscapes + "" + state.syntax.ansiQuotes)
            .toString();
    Scope scope = scopes.get(key);
    if (scope == null) {
      scope = new Scope(state);
      scopes.put(key, scope);
    }
    return scope;
  }

  void use(Guard[] configured) {
    guards = configured;
  }

  boolean uses(Guard guard) {
    for (Guard own : guards) {
      if (own == guard) {
        return true;
      }
    }
    return false;
  }

  /** Whether this login, being in use, brings every guard that the other does. */
  boolean covers(Login other) {
    return !isIdle() && Arrays.stream(other.guards).allMatch(this::uses);
  }

  void retire() {
    retired = true;
    guards = new Guard[0];
  }

  public boolean isRetired() {
    return retired;
  }

  boolean isIdle() {
    return sessions.get() == 0 && System.nanoTime() - lastUsed > IDLE_LIMIT;
  }

  /** Whether the driver came with a web application that has been undeployed, as Tomcat tells. */
  boolean isUndeployed() {
    if (sessions.get() > 0 || loader == null || !isDisposable()) {
      return false;
    }
    try {
      String state = String.valueOf(loader.getClass().getMethod("getStateName").invoke(loader));
      return state.startsWith("STOPPED") || state.startsWith("DESTROY");
    } catch (ReflectiveOperationException | RuntimeException e) {
      return false;
    }
  }

  /** Whether holding on to the driver could keep a class loader from being collected. */
  boolean isDisposable() {
    return !Loaders.outlivesUs(loader);
  }
}
