package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.dialect.Catalog;
import io.bloomgate.dialect.Column;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.metrics.Log;
import io.bloomgate.sql.Syntax;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Everything about one database, however many URLs and accounts lead to it. */
final class Engine {
  interface Work<T> {
    T run(Connection own, Dialect dialect) throws SQLException;
  }

  final Engines engines;
  final Set<Writes> openWrites = ConcurrentHashMap.newKeySet();
  final Inspector inspector = new Inspector(this);
  final Measurements measurements = new Measurements(this);
  final Logins logins = new Logins(this);
  final Doubts doubts = new Doubts();

  private final String label;
  private final Map<Syntax, Statements> statements = new ConcurrentHashMap<>();
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private final AtomicLong clock = new AtomicLong();
  private final AtomicBoolean faultLogged = new AtomicBoolean();

  /** Shared by our own connections, so that the application's last close can wait them out. */
  private final ReentrantReadWriteLock ownConnections = new ReentrantReadWriteLock();

  private volatile String identity;
  private volatile Schema schema = new Schema();
  private volatile long redefinitions;
  private int openRedefinitions;
  private volatile @Nullable Session lastClosing;
  private List<Guard> pausedForClose = Collections.emptyList();
  private @Nullable WeakReference<Object> incarnation;
  private volatile BooleanSupplier isOpen = () -> true;

  Engine(Engines engines, Facts facts) {
    this.engines = engines;
    this.identity = facts.identity;
    this.label = facts.label;
  }

  String identity() {
    return identity;
  }

  /** The logins now reach a server that has restarted, or taken over. */
  void becomes(String newIdentity) {
    identity = newIdentity;
    replaced("the server has restarted or failed over");
  }

  private void replaced(String reason) {
    redefinitionBegins();
    schema.guards.forEach(guard -> guard.invalidate(reason));
    redefinitionEnds();
  }

  String label() {
    return label;
  }

  String label(Guard guard) {
    return guard.namespace.isEmpty() ? label : label + "/" + guard.namespace;
  }

  /** Orders snapshots against filters. */
  long clock() {
    return clock.get();
  }

  long tick() {
    return clock.incrementAndGet();
  }

  Statements statementsIn(Syntax syntax) {
    return statements.computeIfAbsent(syntax, Statements::new);
  }

  void forgetStatements() {
    statements.values().forEach(Statements::clear);
  }

  Schema schema() {
    return schema;
  }

  synchronized void update(UnaryOperator<Schema> change) {
    schema = change.apply(schema);
  }

  List<Column> columns() {
    return schema.columns.values().stream().filter(Objects::nonNull).collect(toList());
  }

  void discardAnswers() {
    update(Schema::withoutAnswers);
  }

  synchronized void redefinitionBegins() {
    openRedefinitions++;
    forget();
  }

  void redefinitionEnds() {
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

  long redefinitions() {
    return redefinitions;
  }

  synchronized boolean isBeingRedefined() {
    return openRedefinitions > 0;
  }

  /** Returns null, and keeps nothing, if DDL has overlapped the inspection. */
  synchronized @Nullable Schema inspected(
      long since, Map<Guard, @Nullable Column> columns, List<Catalog> read, Set<String> harmless) {
    if (since != redefinitions || openRedefinitions > 0 || read.isEmpty()) {
      return null;
    }
    schema = schema.inspected(columns, read, harmless);
    return schema;
  }

  /** Runs on a connection of our own, once that is known to reach this very database. */
  <T> T withConnection(Login login, Work<T> work) throws SQLException {
    Lock lock = ownConnections.readLock();
    lock.lock();
    try {
      if (!mayConnect() || login.isRetired()) {
        throw new SQLException("The database is closed", "08003");
      }
      try (Connection own = login.connect()) {
        Facts facts = engines.identify(login, own, true);
        if (login.engine != this || facts.dialect == null) {
          throw new SQLException("The login now reaches another database", "08000");
        }
        own.setAutoCommit(true);
        return work.run(own, facts.dialect);
      }
    } finally {
      lock.unlock();
    }
  }

  void admitWrite() {
    logins.admitWrite();
  }

  /** A connection of ours must not open a database that the application has closed. */
  boolean mayConnect() {
    return lastClosing == null && isOpen.getAsBoolean();
  }

  void sessionOpened(Session session, Facts facts) {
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
  void sessionClosing(Session session) {
    if (!session.facts.closesWithLastConnection()) {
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

  void sessionClosed(Session session) {
    session.login.lastUsed = System.nanoTime();
    session.login.sessions.decrementAndGet();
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

  boolean hasSessions() {
    return !sessions.isEmpty();
  }

  /** Housekeeping, about once a second. */
  void tend() {
    logins.tend();
    doubts.resolve();
    inspector.complete();
    for (Guard guard : schema.guards) {
      Generation current = guard.current();
      if (current != null && current.keys.isOutgrown()) {
        guard.builder.renew();
      }
      guard.changed();
    }
    measurements.tend();
  }

  void fault(String what, Throwable cause) {
    if (faultLogged.compareAndSet(false, true)) {
      Log.error(what, cause);
    }
  }
}
