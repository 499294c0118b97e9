package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.metrics.Log;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.Statements;
import io.bloomgate.runtime.Background;
import io.bloomgate.session.Session;
import io.bloomgate.sql.Syntax;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything about one database of one running server, however many URLs and accounts lead to it.
 */
public final class Engine {
  public static final String MOVED =
      "the URL now leads to another server, or the server has restarted; answers resume on the"
          + " application's new connections";

  public final Engines engines;
  public final Set<PendingWrites> openWrites = ConcurrentHashMap.newKeySet();
  public final Inspector inspector = new Inspector(this);
  public final Measurements measurements = new Measurements(this);
  public final Logins logins = new Logins(this);
  public final UnconfirmedTransactions doubts = new UnconfirmedTransactions(this);
  public final OwnConnections own = new OwnConnections(this);
  public final GuardBeans beans = new GuardBeans(this);
  public final String identity;
  public final @Nullable Dialect dialect;

  /** False for the stand-in of a connection that did not tell which database it reached. */
  public final boolean isIdentified;

  /** Whether an endpoint has moved on to another server, and none has led here since. */
  public volatile boolean superseded;

  /** The application's connections, counted from before their sessions exist. */
  private final AtomicInteger connections = new AtomicInteger();

  private final String label;
  private final Map<Syntax, Statements> statements = new ConcurrentHashMap<>();
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean faultLogged = new AtomicBoolean();

  /** Shared by our own connections, so that the application's last close can wait them out. */
  private final ReentrantReadWriteLock ownConnections = new ReentrantReadWriteLock();

  private volatile GuardedSchema schema = new GuardedSchema();
  private volatile long redefinitions;
  private int openRedefinitions;
  private volatile @Nullable Session lastClosing;
  private List<Guard> pausedForClose = Collections.emptyList();
  private @Nullable WeakReference<Object> incarnation;
  private volatile BooleanSupplier isOpen = () -> true;

  public Engine(Engines engines, ConnectionProfile facts) {
    this.engines = engines;
    this.identity = facts.identity;
    this.label = facts.label;
    this.dialect = facts.dialect;
    this.isIdentified = facts.isIdentified();
  }

  /**
   * An endpoint now leads to another server. Rows written there may be replicated to this one, so
   * the filters here would lack them after a failback.
   */
  public void supersede(Engine successor) {
    superseded = true;
    replaced(MOVED);
    beans.handOver(successor.beans);
  }

  /** The cause of failed builds may have gone. */
  public void retryBuilds() {
    for (Guard guard : schema.guards) {
      guard.builder.retryNow();
      guard.changed();
    }
  }

  private void replaced(String reason) {
    redefinitionBegins();
    schema.guards.forEach(guard -> guard.invalidate(reason));
    redefinitionEnds();
  }

  public String label() {
    return label;
  }

  public String label(Guard guard) {
    return guard.namespace.isEmpty() ? label : label + "/" + guard.namespace;
  }

  /** Orders snapshots against filters. */
  public long clock() {
    return engines.clock.get();
  }

  public long tick() {
    return engines.clock.incrementAndGet();
  }

  public Statements statementsIn(Syntax syntax) {
    return statements.computeIfAbsent(syntax, Statements::new);
  }

  public void forgetStatements() {
    statements.values().forEach(Statements::clear);
  }

  public GuardedSchema schema() {
    return schema;
  }

  public synchronized void update(UnaryOperator<GuardedSchema> change) {
    schema = change.apply(schema);
  }

  public List<Column> columns() {
    return schema.columns.values().stream().filter(Objects::nonNull).collect(toList());
  }

  public void discardAnswers() {
    update(GuardedSchema::withoutAnswers);
  }

  public synchronized void redefinitionBegins() {
    openRedefinitions++;
    forget();
  }

  public void redefinitionEnds() {
    synchronized (this) {
      openRedefinitions--;
      forget();
    }
    schema.guards.forEach(guard -> guard.builder.retryNow());
    inspector.complete();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written under the monitor only
  private void forget() {
    redefinitions++;
    schema = schema.forgotten();
  }

  public long redefinitions() {
    return redefinitions;
  }

  public synchronized boolean isBeingRedefined() {
    return openRedefinitions > 0;
  }

  /** Returns null, and keeps nothing, if DDL has overlapped the inspection. */
  public synchronized @Nullable GuardedSchema inspected(
      long since, Map<Guard, @Nullable Column> columns, List<Catalog> read, Set<String> harmless) {
    if (since != redefinitions || openRedefinitions > 0 || read.isEmpty()) {
      return null;
    }
    schema = schema.inspected(columns, read, harmless);
    return schema;
  }

  /** To be held while a connection of ours is open. */
  public Lock ownUse() {
    return ownConnections.readLock();
  }

  public void admitWrite() {
    logins.admitWrite();
  }

  /** A connection of ours must not open a database that the application has closed. */
  public boolean mayConnect() {
    return lastClosing == null && isOpen.getAsBoolean();
  }

  public void count(Login login) {
    connections.incrementAndGet();
    login.sessions.incrementAndGet();
    login.lastUsed = System.nanoTime();
  }

  /** Whether the application has a connection here, or a commit that may still land. */
  public boolean isInUse() {
    return connections.get() > 0 || !doubts.isEmpty();
  }

  public void sessionOpened(Session session, ConnectionProfile facts) {
    Object now = facts.dialect == null ? null : facts.dialect.incarnation(session.raw);
    boolean replaced;
    synchronized (this) {
      replaced =
          incarnation != null
              && (now != null
                  ? now != incarnation.get()
                  : sessions.isEmpty() && facts.closesWithLastConnection() && facts.isInMemory());
      WeakReference<Object> database = new WeakReference<>(now);
      Dialect dialect = facts.dialect;
      if (dialect != null && facts.isInProcess() && !facts.isInMemory()) {
        isOpen = now == null ? this::hasSessions : () -> isOpen(dialect, database.get());
      }
      incarnation = database;
      sessions.add(session);
    }
    if (replaced) {
      replaced("the database was closed and opened again");
    }
  }

  private static boolean isOpen(Dialect dialect, @Nullable Object database) {
    return database != null && dialect.isOpen(database);
  }

  /** An H2 database ends with the application's last connection, not later with one of ours. */
  public void sessionClosing(Session session) {
    if (!session.login.facts().closesWithLastConnection()) {
      return;
    }
    List<Guard> guards = schema.guards;
    synchronized (this) {
      if (!sessions.remove(session) || !sessions.isEmpty() || lastClosing != null) {
        return;
      }
      lastClosing = session;
      pausedForClose = guards;
    }
    guards.forEach(guard -> guard.builder.pause());
    try {
      if (ownConnections.writeLock().tryLock(5, SECONDS)) {
        ownConnections.writeLock().unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public void sessionClosed(Session session) {
    session.login.lastUsed = System.nanoTime();
    session.login.sessions.decrementAndGet();
    connections.decrementAndGet();
    List<Guard> paused;
    synchronized (this) {
      sessions.remove(session);
      if (lastClosing != session) {
        return;
      }
      lastClosing = null;
      paused = pausedForClose;
    }
    paused.forEach(guard -> guard.builder.unpause());
  }

  private boolean hasSessions() {
    return !sessions.isEmpty();
  }

  /** Housekeeping, about once a second. */
  public void tend() {
    Background.restartTimers();
    logins.tend();
    inspector.complete();
    for (Guard guard : schema.guards) {
      Generation current = guard.current();
      if (current != null && current.keys.isOutgrown()) {
        guard.builder.renew();
      }
      guard.changed();
    }
    logins.recheckRefused();
    measurements.tend();
  }

  public void fault(String what, Throwable cause) {
    if (faultLogged.compareAndSet(false, true)) {
      Log.error(what, cause);
    }
  }
}
