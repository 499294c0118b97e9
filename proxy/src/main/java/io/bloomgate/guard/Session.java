package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.metrics.Series;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection of the application, as the guards see it. A lookup starts at {@link #ask}, and
 * whatever goes to the database goes through {@link #sending}.
 *
 * <p>A session starts out with the names and modes of its login. Once a statement may have changed
 * those they are stale, and are read again the next time that they matter.
 */
public final class Session {
  private static final int H2_SNAPSHOT = 6;

  public final Transaction transaction;

  final Engine engine;
  final Login login;
  final Facts facts;
  final SessionTables tables;
  final @Nullable Dialect dialect;
  final long backendId;
  final long openedAt = System.nanoTime();
  volatile Connection raw;

  private final boolean needsSnapshot;
  private volatile @Nullable Scope scope;
  private volatile Statements statements;
  private volatile Names names = new Names();
  private volatile boolean stale;
  private volatile boolean lost;
  private volatile int isolation;
  private String checkedIdentity;
  private boolean sameDatabase = true;
  private @Nullable Writes escape;
  private @Nullable Runnable onClose;
  private boolean closed;

  Session(Engine engine, Login login, Facts facts, Connection raw) {
    this.engine = engine;
    this.login = login;
    this.facts = facts;
    this.raw = raw;
    tables = new SessionTables(engine);
    dialect = facts.dialect;
    backendId = dialect == null ? -1 : dialect.backendId(raw);
    needsSnapshot = login.settings.passBeforeSnapshot();
    checkedIdentity = facts.identity;
    statements = engine.statementsIn(facts.syntax());
    if (facts.state != null) {
      scope = login.scopeOf(facts.state);
      isolation = facts.state.isolation;
      names.path = facts.state.path;
    }
    transaction = new Transaction(this, facts.autoCommit);
  }

  public Syntax.Family family() {
    return statements.syntax.family;
  }

  /** Reads the text of a prepared statement. */
  public Sql prepare(String text) {
    // On PostgreSQL the question would begin a transaction, which preparing must not.
    return (family() == Syntax.Family.POSTGRESQL ? statements : statementsFor(text)).prepare(text);
  }

  /** Reads the text of a plain statement. */
  public Sql read(String text) {
    return statementsFor(text).read(text);
  }

  private Statements statementsFor(String text) {
    if (stale && statements.syntax.matters(text)) {
      refresh();
    }
    return statements;
  }

  /** A statement keeps these from when it was made. */
  public Names names() {
    return names;
  }

  /** Whether a statement made under those names is known to resolve them as the session does. */
  public boolean resolvesAs(Names then) {
    List<String> path = then.path;
    return then == names
        || family() == Syntax.Family.POSTGRESQL
        || (path != null && !stale && path.equals(names.path));
  }

  /**
   * A bare name counts as every table so called, which is safe whatever the session's schema. If
   * that makes the statement opaque, it is worth knowing which of them the name means here.
   */
  Route route(Sql sql, Names madeUnder) {
    Route general = sql.shape.routeIn(engine.schema());
    Scope known = scope;
    if (general.opaque == null || general.redefines || known == null || tables.mayHaveTemporary()) {
      return general;
    }
    if (stale && (general.within(known).opaque != null || !refresh())) {
      return general;
    }
    return resolvesAs(madeUnder) ? general.within(requireNonNull(scope)) : general;
  }

  private boolean sendsAllOf(Sql sql, Parameters parameters) {
    if (isWide()) {
      return true;
    }
    for (int i = 0; i < requireNonNull(sql.shape.plan.lookup).uses.size(); i++) {
      if (!sends(sql.value(i, parameters))) {
        return false;
      }
    }
    return true;
  }

  private boolean isWide() {
    Scope known = scope;
    return known == null || known.state.widestCodePoint == Character.MAX_CODE_POINT;
  }

  /** Whether the connection's character set carries the value to the server unchanged. */
  boolean sends(@Nullable Object value) {
    Scope known = scope;
    return isWide()
        || !(value instanceof String)
        || ((String) value)
            .codePoints()
            .allMatch(c -> c <= requireNonNull(known).state.widestCodePoint);
  }

  /** A reply learned for this statement, which proves that the database accepts its text. */
  public @Nullable Reply knownReply(Sql sql, int resultType) {
    Scope known = knownScope();
    if (known != null && sql.isLookup()) {
      for (GuardedLookup lookup : route(sql, names).lookups) {
        Generation filter = lookup.guard.current();
        Reply reply = filter == null ? null : lookup.answers.anyReply(filter, known, resultType);
        if (reply != null) {
          return reply;
        }
      }
    }
    return null;
  }

  /**
   * Puts a statement to the guards. Returns null if it is no concern of theirs.
   *
   * @param resultType the type of result set wanted, or zero if the statement cannot be answered
   */
  public @Nullable Question ask(Sql sql, Parameters parameters, int resultType, Names madeUnder) {
    Lookup lookup = sql.shape.plan.lookup;
    if (lookup == null) {
      return null;
    }
    try {
      Route route = route(sql, madeUnder);
      Series series = engine.measurements.seriesOf(login, route, sql, parameters);
      if (route.lookups.length == 0 && series == null) {
        return null;
      }
      Question question = new Question(sql.shape, lookup, series);
      if (stale && route.lookups.length > 0 && !resolvesAs(madeUnder)) {
        refresh();
      }
      question.decide(this, route, sql, parameters, resolvesAs(madeUnder) ? resultType : 0);
      return question;
    } catch (RuntimeException e) {
      engine.fault("a lookup could not be judged, so it went to the database", e);
      return null;
    }
  }

  /** The session's scope, or null if the filter's verdict does not hold for this lookup here. */
  @SuppressWarnings("ReferenceEquality") // an engine replaces its identity only when that changes
  @Nullable Scope scopeForAnswer(
      Sql sql, Parameters parameters, Generation filter, boolean mayQuery) {
    if (lost || facts.refusal() != null) {
      return null;
    }
    if (engine.identity() != checkedIdentity) {
      checkIdentity();
    }
    if (stale && !(mayQuery && transaction.allowsAnswer(filter, 0, needsSnapshot) && refresh())) {
      return null;
    }
    Scope known = scope;
    return known != null
            && known.state.answerable
            && known.state.syntax != null
            && sameDatabase
            && sendsAllOf(sql, parameters)
            && (!sql.modal || sql.syntax.equals(known.state.syntax))
            // A temporary table may stand in for a joined one, with other columns.
            && !(tables.mayHaveTemporary() && sql.shape.plan.reads.size() > 1)
            && transaction.allowsAnswer(filter, isolation, needsSnapshot)
        ? known
        : null;
  }

  private void checkIdentity() {
    checkedIdentity = engine.identity();
    Scope known = scope;
    if (known != null && !known.state.identity.equals(checkedIdentity)) {
      forgetNames();
    }
  }

  @Nullable Scope knownScope() {
    return stale || lost ? null : scope;
  }

  /** Whether, when last seen, the session was in a mode whose statements can be read. */
  boolean isReadable() {
    Scope known = scope;
    return known == null || known.state.syntax != null;
  }

  /** Whether the server will read this text as it was read here. */
  boolean reads(Sql sql) {
    if (stale && !refresh()) {
      return false;
    }
    return isReadable() && (!sql.modal || sql.syntax.equals(statements.syntax));
  }

  /** Asks for the names, on the application's own connection. */
  private boolean refresh() {
    if (dialect == null || lost || !transaction.acceptsQueries()) {
      return false;
    }
    try {
      Names asked = names;
      transaction.touch();
      return learn(dialect.session(raw, engine.columns()), asked);
    } catch (SQLException | RuntimeException e) {
      transaction.failed(e, false);
      return false;
    }
  }

  /** Until this is done, another thread on the connection must still find the names stale. */
  private synchronized boolean learn(SessionState state, Names asked) {
    if (asked != names) {
      return false;
    }
    scope = login.scopeOf(state);
    asked.path = state.path;
    isolation = state.isolation;
    sameDatabase = state.identity.equals(engine.identity());
    if (state.syntax != null) {
      statements = engine.statementsIn(state.syntax);
    }
    stale = false;
    return true;
  }

  public Sending sending(Names madeUnder) {
    return new Sending(this, madeUnder);
  }

  /** The schema, role or mode may have changed, perhaps only until the transaction ends. */
  public void namesChanged() {
    transaction.namesChanged();
    forgetNames();
  }

  synchronized void forgetNames() {
    stale = true;
    names = new Names();
  }

  public void isolationSet(int level) {
    transaction.isolationChanging();
    isolation = level == H2_SNAPSHOT ? Connection.TRANSACTION_REPEATABLE_READ : level;
  }

  int isolation() {
    return isolation;
  }

  boolean enforcesReadOnly() {
    return facts.enforcesReadOnly;
  }

  /** Whether a failure leaves it open what the server did, or will yet do. */
  boolean lostBy(Throwable failure) {
    if (facts.isInProcess()) {
      lost |= isRawClosed();
      return false;
    }
    String state = failure instanceof SQLException ? ((SQLException) failure).getSQLState() : null;
    boolean broken = failure instanceof Error || (state != null && state.startsWith("08"));
    if (broken) {
      // Some drivers reconnect by themselves, into a session that remembers nothing.
      forgetNames();
    }
    lost |= isRawClosed();
    return broken || lost;
  }

  private boolean isRawClosed() {
    try {
      return raw.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /** The application now holds a way to write that cannot be watched, until it closes. */
  public void escape(String call) {
    Writes open;
    synchronized (this) {
      if (escape != null || closed || dialect == null) {
        return;
      }
      open = new Writes(engine);
      escape = open;
    }
    engine.openWrites.add(open);
    engine.admitWrite();
    open.suspendAll(
        "the application called "
            + call
            + ", which lets it write unseen until that connection closes; use a connection outside"
            + " the pool for it");
    lost = true;
  }

  /** A vendor's pool has handed out a new handle on the same physical connection. */
  public void handedOut(Connection handle, boolean reused) throws SQLException {
    raw = handle;
    lost = escape != null;
    transaction.handedOut(handle.getAutoCommit());
    if (reused) {
      forgetNames();
    }
  }

  /** Whether that rolls the transaction back is the vendor's choice, so its writes stay held. */
  public void handedBack() {
    transaction.expectUnseenControl();
  }

  /** Opening the connection ran a script, which may have done anything. */
  public void ranScript() {
    Writes script = new Writes(engine);
    script.suspendAll("a connection ran an INIT script; run it once, from the application");
    script.redefine();
    script.end(false);
    forgetNames();
  }

  void onClose(Runnable action) {
    onClose = action;
  }

  /** Call before the driver's connection is closed, and {@link #closed} after. */
  public void closing() {
    engine.sessionClosing(this);
  }

  public void closed() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    lost = true;
    transaction.closed();
    if (escape != null) {
      // Anything may have been sent through it, DDL included.
      escape.redefine();
      escape.end(false);
    }
    engine.sessionClosed(this);
    if (onClose != null) {
      onClose.run();
    }
  }
}
