package io.bloomgate.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.database.ConnectionProfile;
import io.bloomgate.database.Endpoint;
import io.bloomgate.database.Engine;
import io.bloomgate.database.Engines;
import io.bloomgate.database.Identification;
import io.bloomgate.database.Login;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Trait;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.guard.Generation;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Reply;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.route.Statements;
import io.bloomgate.runtime.Background;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * One connection of the application, as the guards see it. A lookup goes through {@code
 * LookupCheck}, and whatever goes to the database is a {@code StatementExecution}.
 *
 * <p>A session starts out with the scope (search path and modes) that it had when it was
 * identified. Once a statement may have changed the scope it is stale, and is read again when it is
 * next needed.
 */
public final class Session implements Transaction.Owner, DeferredCalls.Owner {
  /** A level beyond JDBC's own, which reads one snapshot as REPEATABLE READ does. */
  private static final int TRANSACTION_SNAPSHOT = 6;

  /** Firewalls and load balancers forget idle connections too, and do not say when. */
  private static final long LONGEST_SILENCE = SECONDS.toNanos(30);

  private static final long IDENTIFY_EVERY = SECONDS.toNanos(1);

  private static final String RECONNECTED =
      "the driver reconnected to this server during a write, whose keys it had not been told";

  public final Transaction transaction;

  /** Replaced only when a vendor's pool hands out a new handle. */
  public DeferredCalls deferred;

  /** These change only when the driver reconnects by itself. */
  public Login login;

  public Engine engine;
  public SessionTables tables;
  public @Nullable Dialect dialect;

  public volatile Connection raw;

  private final Engines engines;
  private final Endpoint endpoint;
  private final boolean needsSnapshot;
  private final CommitWait commitWait;
  private final Attachment attachment;
  private Set<Trait> traits;
  private BooleanSupplier identified;
  private long identifyAt;

  private boolean inProcess;

  /** When the server last heard from this connection. See {@link #hasBeenSilentAt}. */
  private long lastContact;

  private long silenceLimit;

  /** The driver encodes text as it did when it connected, whatever SET NAMES says later. */
  private int widestCodePoint;

  private volatile @Nullable Scope scope;
  private volatile Statements statements;
  private volatile SchemaEpoch names = new SchemaEpoch();
  private volatile boolean stale;
  private volatile boolean lost;
  private volatile int isolation;

  /** Keeps it from being collected, and so from counting as dropped, while a handle is in use. */
  @SuppressWarnings("UnusedVariable")
  private @Nullable PooledConnection pooled;

  /** Starts following a connection that the application has just opened. Never throws. */
  public Session(Engines engines, Endpoint endpoint, Connection raw) {
    Background.restartTimers();
    this.engines = engines;
    this.endpoint = endpoint;
    this.raw = raw;
    needsSnapshot = endpoint.settings.passBeforeSnapshot();
    commitWait = new CommitWait(endpoint.settings);
    long before = clock();
    Identification found = Identification.of(raw, endpoint, engines);
    bind(found);
    attachment = new Attachment(engines.shared, raw, found);
    identifyAt = System.nanoTime();
    transaction = new Transaction(this, attachment.writes, isAutoCommit(), before);
    boolean defers =
        endpoint.settings.deferTransactions() && dialect != null && dialect.allowsDeferring(raw);
    deferred = new DeferredCalls(this, transaction, raw, defers);
  }

  private boolean isAutoCommit() {
    try {
      return dialect == null || raw.getAutoCommit();
    } catch (SQLException e) {
      return false;
    }
  }

  /** Attaches this session to the server that the connection has reached. */
  private void bind(Identification found) {
    login = found.login;
    engine = found.engine;
    ConnectionProfile profile = login.profile();
    tables = new SessionTables(engine.schema);
    dialect = profile.dialect;
    traits = profile.traits();
    identified = found.holds;
    lastContact = System.nanoTime();
    inProcess = profile.isInProcess();
    statements = engine.statementsIn(profile.syntax());
    scope = null;
    if (found.state != null) {
      widestCodePoint = found.state.widestCodePoint;
      learn(found.state, names);
    }
  }

  /**
   * Identifies the server again, after a reconnect or a failed identification. Returns whether it
   * is another server now.
   */
  private boolean reidentify() {
    if (attachment.isClosed()
        || Attachment.isClosed(raw)
        || (!engine.isIdentified && System.nanoTime() - identifyAt < 0)) {
      return false;
    }
    Engine before = engine;

    Identification found = Identification.of(raw, endpoint, engines);
    identifyAt = System.nanoTime() + IDENTIFY_EVERY;
    if (found.engine != before) {
      transaction.leaveServer();
    }
    names = new SchemaEpoch();
    bind(found);
    attachment.move(raw, found);
    // The driver may have replayed statements that changed the names, or made temporary tables.
    forgetNames();
    return engine != before;
  }

  /** Notices a reconnect by the driver. Call it before each statement is routed. */
  public void followDriver() {
    if (!identified.getAsBoolean()) {
      boolean wasWriting = transaction.hasWrites();
      if (reidentify() && wasWriting) {
        // The driver may have replayed the transaction there, and it is still open.
        PendingWrites replayed = transaction.writes();
        replayed.expectKeys();
        engine.admitWrite();
        replayed.suspendAll(RECONNECTED);
        replayed.redefine();
      }
    }
  }

  @Override
  public void writesEnded() {
    if (!identified.getAsBoolean() && reidentify()) {
      engine.admitWrite();
      wroteUnseen(RECONNECTED);
    }
  }

  @Override
  public void committed(boolean mayHaveAddedKeys) {
    if (!inProcess && (mayHaveAddedKeys || attachment.hasEscaped())) {
      commitWait.run();
    }
  }

  @Override
  public void abandon(PendingWrites writes) {
    attachment.abandon(writes);
  }

  /** The time, or 0 on an in-process database, which has neither a lease nor a timeout. */
  public long now() {
    return inProcess ? 0 : System.nanoTime();
  }

  /** The server is about to hear from this connection. */
  public void contacted() {
    lastContact = now();
  }

  /**
   * Whether a lookup must go to the database to keep the connection alive. While lookups are
   * answered, the pool sees a busy connection and skips validation, but the server sees an idle one
   * and would close it.
   */
  public boolean hasBeenSilentAt(long now) {
    return !inProcess && now - lastContact > silenceLimit;
  }

  @Override
  public boolean mayDefer() {
    // After a silence they are sent: a transaction without a lookup keeps a connection alive too.
    return !lost
        && login.mayAnswer()
        && login.hasGuardOn()
        && identified.getAsBoolean()
        && !hasBeenSilentAt(now());
  }

  public Set<Trait> traits() {
    return traits;
  }

  @Override
  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether the driver lets a result be read after its statement has been executed again. */
  public boolean keepsResultsOpen() {
    return dialect != null && dialect.keepsResultsOpen(raw);
  }

  @Override
  public TransactionStatus status(boolean afterFailure) {
    return dialect == null ? TransactionStatus.UNKNOWN : dialect.status(raw, afterFailure);
  }

  @Override
  public long clock() {
    return engines.shared.clock.get();
  }

  @Override
  public PendingWrites beginWrites() {
    return engine.beginWrites();
  }

  /** The connection has left an XA branch, whose writes stay held under its name. */
  public void branchLeft(String xid) {
    transaction.branchLeft(writes -> engines.branches.hold(xid, writes));
  }

  /** Reads the text of a prepared statement. */
  public ParsedStatement prepare(String text) {
    // On PostgreSQL, asking for the SQL mode would begin a transaction, which preparing must not.
    return (has(Trait.ANY_QUERY_BEGINS_TRANSACTION) ? statements : statementsFor(text))
        .prepare(text);
  }

  /** Reads the text of a plain statement. */
  public ParsedStatement read(String text) {
    return statementsFor(text).read(text);
  }

  private Statements statementsFor(String text) {
    if (stale && statements.syntax.matters(text)) {
      refresh();
    }
    return statements;
  }

  /** The current epoch. A statement remembers the one in which it was made. */
  @Override
  public SchemaEpoch names() {
    return names;
  }

  /** Whether a statement made in that epoch is known to resolve table names as the session does. */
  public boolean resolvesAs(SchemaEpoch then) {
    List<String> path = then.path;
    return then == names
        || !has(Trait.STATEMENT_KEEPS_ITS_SCHEMA)
        || (path != null && !stale && path.equals(names.path));
  }

  /** As {@link #resolvesAs}, but first refreshes a stale search path from the server. */
  public boolean checkResolvesAs(SchemaEpoch then) {
    return resolvesAs(then) || (stale && refresh() && resolvesAs(then));
  }

  /**
   * Routes a statement. A bare table name counts in every schema, which is always safe. Only if
   * that makes the statement opaque is the name resolved by this session's search path.
   */
  public Route route(ParsedStatement sql, SchemaEpoch madeUnder) {
    Route general = sql.routeIn(engine.schema.get());
    Scope known = scope;
    if (general.opaque == null || general.redefines || known == null || tables.mayHaveTemporary()) {
      return general;
    }
    if (stale && (general.within(known).opaque != null || !refresh())) {
      return general;
    }
    return resolvesAs(madeUnder) ? general.within(requireNonNull(scope)) : general;
  }

  private boolean sendsAllOf(ParsedStatement sql, Parameters parameters) {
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
    return known == null || widest(known) == Character.MAX_CODE_POINT;
  }

  private int widest(Scope known) {
    return Math.min(known.state.widestCodePoint, Math.max(widestCodePoint, 0x7F));
  }

  /** Whether the connection's character set carries the value to the server unchanged. */
  public boolean sends(@Nullable Object value) {
    if (value instanceof List) {
      return ((List<?>) value).stream().allMatch(this::sends);
    }
    Scope known = scope;
    return isWide()
        || !(value instanceof String)
        || ((String) value).codePoints().allMatch(c -> c <= widest(requireNonNull(known)));
  }

  /** A reply learned for this statement, which proves that the database accepts its text. */
  public @Nullable Reply knownReply(ParsedStatement sql, int resultType) {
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

  /** The session's scope, or null if the filter's verdict does not hold for this lookup here. */
  public @Nullable Scope scopeForAnswer(
      ParsedStatement sql, Parameters parameters, Generation filter, boolean mayQuery) {
    if (lost || !login.mayAnswer()) {
      return null;
    }
    if (stale
        && !(mayQuery
            && transaction.allowsAnswer(filter.completeSince(), 0, needsSnapshot)
            && refresh())) {
      return null;
    }
    Scope known = scope;
    return known != null
            && known.state.answerable
            && known.state.syntax != null
            && sendsAllOf(sql, parameters)
            && (!sql.modal || sql.syntax.equals(known.state.syntax))
            // A temporary table with other columns may hide a joined table, and change the reply.
            && !(tables.mayHaveTemporary() && sql.shape.plan.reads.size() > 1)
            && transaction.allowsAnswer(filter.completeSince(), isolation, needsSnapshot)
        ? known
        : null;
  }

  public @Nullable Scope knownScope() {
    return stale || lost ? null : scope;
  }

  /** Whether, when last seen, the session was in a mode whose statements can be read. */
  public boolean isReadable() {
    Scope known = scope;
    return known == null || known.state.syntax != null;
  }

  /** Whether the server will split this text into the same tokens as our lexer did. */
  public boolean reads(ParsedStatement sql) {
    if (stale && !refresh()) {
      return false;
    }
    return isReadable() && (!sql.modal || sql.syntax.equals(statements.syntax));
  }

  /** Reads the session's scope again, on the application's own connection. */
  private boolean refresh() {
    if (dialect == null || lost || !transaction.acceptsQueries()) {
      return false;
    }
    try {
      SchemaEpoch asked = names;
      deferred.send();
      transaction.touch();
      contacted();
      SessionState state = dialect.session(raw, engine.schema.columns());
      if (!state.identity.equals(engine.identity)) {
        identified = () -> false;
        return false;
      }
      return learn(state, asked);
    } catch (SQLException | RuntimeException e) {
      transaction.failed(e, false);
      return false;
    }
  }

  /** Marks the scope as fresh last, so that another thread never uses a half-updated scope. */
  private synchronized boolean learn(SessionState state, SchemaEpoch asked) {
    if (asked != names) {
      return false;
    }
    scope = login.scopeOf(state);
    asked.path = state.path;
    isolation = state.isolation;
    long timeout = MILLISECONDS.toNanos(state.idleTimeoutMillis);
    silenceLimit = timeout == 0 ? LONGEST_SILENCE : Math.min(timeout / 3, LONGEST_SILENCE);
    if (state.syntax != null) {
      statements = engine.statementsIn(state.syntax);
    }
    stale = false;
    return true;
  }

  /** The schema, role or mode may have changed, perhaps only until the transaction ends. */
  public void namesChanged() {
    transaction.namesChanged();
    forgetNames();
  }

  @Override
  public synchronized void forgetNames() {
    stale = true;
    names = new SchemaEpoch();
  }

  public void isolationSet(int level) {
    transaction.isolationChanging();
    isolation = level == TRANSACTION_SNAPSHOT ? Connection.TRANSACTION_REPEATABLE_READ : level;
  }

  @Override
  public int isolation() {
    return isolation;
  }

  @Override
  public boolean enforcesReadOnly() {
    return login.profile().enforcesReadOnly();
  }

  @Override
  public boolean lostBy(Throwable failure) {
    if (inProcess) {
      lost |= Attachment.isClosed(raw);
      return false;
    }
    String state = failure instanceof SQLException ? ((SQLException) failure).getSQLState() : null;
    boolean broken = failure instanceof Error || (state != null && state.startsWith("08"));
    if (broken) {
      // Some drivers reconnect by themselves, into a session that remembers nothing.
      forgetNames();
    }
    lost |= Attachment.isClosed(raw);
    return broken || lost;
  }

  /**
   * The application holds a driver object that can write unseen, so guards stay suspended until
   * this connection closes.
   */
  public void escape(String call) {
    if (dialect != null) {
      attachment.escape(call);
      lost = true;
    }
  }

  /** A vendor's pool has handed out a new handle on the same physical connection. */
  public void handedOut(PooledConnection physical, Connection handle, boolean reused)
      throws SQLException {
    pooled = physical;
    attachment.belongsTo(physical);
    raw = handle;
    // The pool and an XA manager change the same settings, and not through us.
    deferred = new DeferredCalls(this, transaction, handle, false);
    lost = attachment.hasEscaped();
    transaction.handedOut(handle.getAutoCommit());
    if (reused) {
      forgetNames();
    }
  }

  /** The handle is back in a vendor's pool. The pool may not roll back, so the writes stay held. */
  public void handedBack() {
    transaction.expectUnseenControl();
  }

  /** Opening the connection ran a script, which may have done anything. */
  public void ranScript() {
    wroteUnseen("a connection ran an INIT script; run it once, from the application");
  }

  private void wroteUnseen(String reason) {
    PendingWrites unseen = engine.beginWrites();
    unseen.suspendAll(reason);
    unseen.redefine();
    unseen.end(false);
    forgetNames();
  }

  /** Call before the driver's connection is closed, and {@link #closed} after. */
  public void closing() {
    attachment.closing();
  }

  public void closed() {
    lost = true;
    deferred.closed();
    if (attachment.markClosed()) {
      transaction.closed();
      attachment.release();
    }
  }

  /** See {@link SessionState#plainCase}. */
  boolean hasPlainCase() {
    Scope known = scope;
    return known != null && known.state.plainCase;
  }
}
