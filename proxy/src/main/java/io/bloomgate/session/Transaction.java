package io.bloomgate.session;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.dialect.Trait;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.sql.Control;
import java.sql.Connection;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the transactions of one connection, to know when their writes may be released and whether
 * a lookup in them may be answered.
 *
 * <p>Releasing too early lets a rebuild miss a row that commits later. So an end counts only once
 * the server has confirmed it, and after SQL that could have opened a transaction unseen, the
 * driver's own record of the server's state has the last word. Some applications share a connection
 * between threads, so an end also releases nothing if a write overlapped it.
 */
public final class Transaction {
  /** The connection whose transactions these are. */
  public interface Owner {
    boolean has(Trait trait);

    /** The driver's record of the transaction. */
    TransactionStatus status(boolean afterFailure);

    /** The session's default isolation level. */
    int isolation();

    /** Whether {@code setReadOnly(true)} makes the server refuse writes. */
    boolean enforcesReadOnly();

    /** The clock that orders snapshots against filters. */
    long clock();

    PendingWrites beginWrites();

    /** Whether a failure leaves it open what the server did, or will yet do. */
    boolean lostBy(Throwable failure);

    /** The server has not confirmed the end of these writes, and the connection cannot ask it. */
    void abandon(PendingWrites writes);

    /** The schema, role or mode may have changed. */
    void forgetNames();

    /** A transaction that wrote has ended, perhaps on a server that the driver reconnected to. */
    void writesEnded();

    /** The server has confirmed a commit. This may wait, so it is called with no lock held. */
    void committed(boolean mayHaveAddedKeys);
  }

  /** Who has opened the transaction. */
  private enum Opener {
    /** The driver, which opens it with the first statement if auto-commit is off. */
    DRIVER,
    BEGIN_STATEMENT,
    XA_BRANCH
  }

  /** What has happened on the connection, where that is more than plain statements and commits. */
  private enum Event {
    /** An error has aborted the transaction. */
    ABORTED,
    TABLES_LOCKED,
    /** The schema, role or mode was set, and the end of the transaction may set it back. */
    NAMES_CHANGED
  }

  private static final long NOT_BEGUN = Long.MAX_VALUE;

  private final Owner session;
  private final Characteristics characteristics = new Characteristics();
  private final Set<Event> events = EnumSet.noneOf(Event.class);
  private final WritesInFlight writes;
  private volatile boolean autoCommit;

  /**
   * Some drivers then skip a call that their own flag makes seem needless, and differ from the
   * server.
   */
  private volatile boolean autoCommitSetBySql;

  private volatile Opener opener = Opener.DRIVER;

  /**
   * Whether SQL may have begun or ended a transaction, so that the driver must be asked from now
   * on.
   */
  private volatile boolean statusUnknown;

  /**
   * False while there are no events, characteristics or DDL to consider, so that most lookups take
   * no lock.
   */
  private volatile boolean needsCheck;

  /** When this transaction first reached the server, by the owner's clock. */
  private volatile long begunAt = NOT_BEGUN;

  private long idleSince;

  /** pgjdbc begins the transaction of a COPY or a large object without READ ONLY. */
  private volatile boolean begunOutsideJdbc;

  /** Whether a table has been read, so that the snapshot is certainly taken. */
  private volatile boolean snapshot;

  Transaction(Owner session, WritesInFlight writes, boolean autoCommit, long idleSince) {
    this.session = session;
    this.writes = writes;
    this.autoCommit = autoCommit;
    this.idleSince = idleSince;
  }

  boolean isOpen() {
    return !autoCommit || opener != Opener.DRIVER;
  }

  /** Only its manager ends an XA branch. */
  private void setBegunBySql(boolean begun) {
    if (opener != Opener.XA_BRANCH) {
      opener = begun ? Opener.BEGIN_STATEMENT : Opener.DRIVER;
    }
  }

  /**
   * Whether a lookup here would do no more than read rows that the filter holds.
   *
   * @param completeSince since when no key has left the filter
   */
  public boolean allowsAnswer(long completeSince, int sessionIsolation, boolean needsSnapshot) {
    int level = sessionIsolation;
    if (needsCheck) {
      synchronized (this) {
        level = Math.max(level, characteristics.isolation());
        if (events.contains(Event.ABORTED)
            || events.contains(Event.TABLES_LOCKED)
            || (characteristics.isOverridden() && !isOpen())
            || writes.hasDefinitions()) {
          return false;
        }
      }
    }
    if (level >= Connection.TRANSACTION_SERIALIZABLE) {
      return false;
    }
    if (!isOpen()) {
      return true;
    }
    // Cursors, large objects and the driver's own queries abort transactions too.
    if (session.has(Trait.ERROR_ABORTS_TRANSACTION) && !acceptsQueries()) {
      return false;
    }
    return level < Connection.TRANSACTION_REPEATABLE_READ
        || (completeSince <= begunBy(NOT_BEGUN) && (snapshot || !needsSnapshot));
  }

  /**
   * The earliest time at which the snapshot may have been taken, perhaps by the driver's own query.
   */
  private long begunBy(long otherwise) {
    if (begunAt != NOT_BEGUN) {
      return begunAt;
    }
    boolean unseen =
        !autoCommit
            && session.has(Trait.DRIVER_QUERY_TAKES_SNAPSHOT)
            && session.status(false) != TransactionStatus.IDLE;
    return unseen ? idleSince : otherwise;
  }

  public boolean acceptsQueries() {
    return session.status(false) != TransactionStatus.FAILED;
  }

  /**
   * Whether the server has nothing that a commit would end or undo.
   *
   * @param driversAutoCommit differs from ours if SQL has set it and the driver has not noticed
   */
  boolean isIdle(boolean driversAutoCommit) {
    return !autoCommitSetBySql
        && autoCommit == driversAutoCommit
        && opener == Opener.DRIVER
        && begunAt == NOT_BEGUN
        && !needsCheck
        && !hasWrites()
        && session.status(false) != TransactionStatus.OPEN;
  }

  /** Whether the server itself will refuse every write. */
  public synchronized boolean isReadOnly() {
    noteUnseenBeginning();
    return characteristics.isReadOnly(
        !begunOutsideJdbc
            && !autoCommit
            && opener != Opener.BEGIN_STATEMENT
            && session.enforcesReadOnly());
  }

  /** Something is about to reach the server, and may take the snapshot. */
  public void touch() {
    if (begunAt == NOT_BEGUN && (isOpen() || statusUnknown)) {
      noteUnseenBeginning();
      begunAt = begunBy(session.clock());
    }
  }

  private void noteUnseenBeginning() {
    if (begunAt == NOT_BEGUN
        && !autoCommit
        && session.has(Trait.ANY_QUERY_BEGINS_TRANSACTION)
        && session.status(false) != TransactionStatus.IDLE) {
      begunOutsideJdbc = true;
    }
  }

  /** A statement is about to be sent through the driver's own API. */
  public void touchOutsideJdbc() {
    if (!autoCommit) {
      begunOutsideJdbc = true;
    }
  }

  /** A statement that is no plain read is about to be sent; {@link #returned} must follow. */
  public synchronized PendingWrites sending() {
    writes.sent();
    return writes();
  }

  public synchronized PendingWrites writes() {
    return writes.held(session::beginWrites);
  }

  public synchronized boolean hasWrites() {
    return writes.peek() != null;
  }

  /** The driver has reconnected to another server, and the old one never confirmed the end. */
  public void leaveServer() {
    PendingWrites orphan;
    synchronized (this) {
      orphan = writes.take();
    }
    abandon(orphan);
    expectUnseenControl();
  }

  private void abandon(@Nullable PendingWrites orphan) {
    if (orphan != null) {
      session.abandon(orphan);
    }
  }

  /** Called before the statement is sent, since it may take effect even if it then fails. */
  public synchronized void expectUnseenControl() {
    statusUnknown = true;
    needsCheck = true;
    writes.keepDeletedKeys();
  }

  public synchronized void namesChanged() {
    events.add(Event.NAMES_CHANGED);
    // The statement may change the default isolation, but an open transaction keeps its level.
    if (isOpen()) {
      keepIsolation();
    }
  }

  private void keepIsolation() {
    characteristics.mayHaveIsolation(session.isolation());
    needsCheck = true;
  }

  /** Applies a statement's control. Returns whether it ended the transaction. */
  public synchronized boolean apply(Control control, boolean succeeded) {
    needsCheck = true;
    switch (control.kind) {
      case BEGIN:
        characteristics.begunBySql(control.readOnly && succeeded && !isOpen());
        characteristics.mayHaveIsolation(control.isolation);
        if (control.readWrite) {
          characteristics.override();
        }
        setBegunBySql(true);
        unlockTablesIf(succeeded);
        return false;
      case SET_TRANSACTION:
        characteristics.mayHaveIsolation(control.isolation);
        characteristics.override();
        return false;
      case SESSION:
        if (session.has(Trait.READ_ONLY_IS_A_VARIABLE)) {
          characteristics.doubtDriver();
        }
        if (isOpen()) {
          characteristics.override();
        }
        return false;
      case AUTOCOMMIT_OFF:
        autoCommitSetBySql = true;
        autoCommit = false;
        return false;
      case AUTOCOMMIT_ON:
        autoCommitSetBySql = true;
        boolean commits = succeeded && !autoCommit;
        if (commits) {
          autoCommit = true;
          setBegunBySql(false);
        }
        return commits;
      case LOCK_TABLES:
        events.add(Event.TABLES_LOCKED);
        return false;
      case UNLOCK_TABLES:
        unlockTablesIf(succeeded);
        return false;
      case ROLLBACK_TO_SAVEPOINT:
        if (succeeded) {
          rolledBackToSavepoint();
        }
        return false;
      case COMMIT:
      case ROLLBACK:
        if (succeeded) {
          setBegunBySql(false);
        }
        return succeeded;
    }
    return false;
  }

  private void unlockTablesIf(boolean succeeded) {
    if (succeeded) {
      events.remove(Event.TABLES_LOCKED);
    }
  }

  public void snapshotTaken() {
    if (!snapshot && isOpen()) {
      snapshot = true;
    }
  }

  public void readReturned(boolean tookSnapshot, boolean readTable) {
    if (tookSnapshot) {
      snapshotTaken();
    }
    if (statusUnknown) {
      settle(false, false, readTable);
    }
  }

  /**
   * A statement has returned without an error.
   *
   * @param ends whether the statement was itself the end of the transaction
   */
  public void returned(boolean ends) {
    long mark;
    synchronized (this) {
      writes.returned();
      mark = writes.mark();
    }
    if (ends && mark >= 0) {
      end(mark, false, true);
    } else {
      settle(false, true, false);
    }
  }

  /**
   * Some call on the connection threw.
   *
   * @param wasSending whether {@link #sending} was called for the statement
   */
  public void failed(Throwable failure, boolean wasSending) {
    boolean unconfirmed = session.lostBy(failure);
    PendingWrites orphan;
    synchronized (this) {
      if (wasSending) {
        writes.returned();
      }
      writes.keepDeletedKeys();
      if (isOpen() && session.has(Trait.ERROR_ABORTS_TRANSACTION)) {
        events.add(Event.ABORTED);
        needsCheck = true;
      }
      orphan = unconfirmed && writes.mark() >= 0 ? writes.take() : null;
    }
    abandon(orphan);
    if (!unconfirmed) {
      settle(true, false, false);
    }
  }

  /**
   * A call's error may never reach {@link #failed}. On MySQL it could be a deadlock, which undoes
   * the deletes so far and lets the commit succeed.
   */
  public void mayFailUnseen() {
    if (session.has(Trait.ERROR_MAY_UNDO_TRANSACTION)) {
      synchronized (this) {
        writes.keepDeletedKeys();
      }
    }
  }

  /** Ends the transaction if the last statement did, as under auto-commit. */
  private void settle(boolean afterFailure, boolean committed, boolean readTable) {
    long mark = mark();
    TransactionStatus status =
        statusUnknown ? session.status(afterFailure) : TransactionStatus.UNKNOWN;
    synchronized (this) {
      if (status == TransactionStatus.IDLE) {
        setBegunBySql(false);
      } else if (status != TransactionStatus.UNKNOWN && autoCommit) {
        setBegunBySql(true);
      }
      if (!writes.isAt(mark)
          || opener == Opener.XA_BRANCH
          || (isOpen() && status != TransactionStatus.IDLE)) {
        return;
      }
      committed &= autoCommit;
    }
    end(mark, committed, readTable || !session.has(Trait.SET_TRANSACTION_WAITS_FOR_TABLE));
  }

  private synchronized long mark() {
    return writes.mark();
  }

  /** A commit or rollback is about to be sent. Pass the result to {@link #ended}. */
  public long ending() {
    PendingWrites open;
    synchronized (this) {
      open = writes.peek();
    }
    // PostgreSQL turns the commit of an aborted transaction into a silent rollback.
    if (open != null
        && open.admitCommit()
        && session.has(Trait.ERROR_ABORTS_TRANSACTION)
        && session.status(false) != TransactionStatus.OPEN) {
      open.keepDeletedKeys();
    }
    return mark();
  }

  public void ended(long mark, boolean committed) {
    boolean mayHaveAddedKeys = mayAddKeys();
    boolean stillOpen = statusUnknown && session.status(false) == TransactionStatus.OPEN;
    setBegunBySql(stillOpen && autoCommit);
    if (!stillOpen) {
      end(mark, committed, true);
    }
    if (committed) {
      session.committed(mayHaveAddedKeys);
    }
  }

  private synchronized boolean mayAddKeys() {
    PendingWrites open = writes.peek();
    return open != null && open.mayAddKeys();
  }

  /** A commit or rollback threw, which may or may not have ended the transaction. */
  public void endFailed(Throwable failure) {
    expectUnseenControl();
    failed(failure, false);
  }

  /**
   * @param wholly false if the server keeps what SET TRANSACTION said for the next transaction
   */
  private void end(long mark, boolean committed, boolean wholly) {
    PendingWrites released;
    boolean stale;
    synchronized (this) {
      if (!writes.isAt(mark)) {
        return;
      }
      released = writes.take();
      stale = events.remove(Event.NAMES_CHANGED);
      if (begunAt != NOT_BEGUN || needsCheck || !autoCommit) {
        begunAt = NOT_BEGUN;
        begunOutsideJdbc = false;
        snapshot = false;
        idleSince = session.clock();
        events.remove(Event.ABORTED);
        characteristics.ended(wholly);
        needsCheck = events.contains(Event.TABLES_LOCKED) || characteristics.isOverridden();
      }
    }
    if (stale) {
      // SET LOCAL, a rollback and ON COMMIT DROP all change the names back.
      session.forgetNames();
    }
    if (released != null) {
      // After a long pause the lease may have lapsed. Peers must know before the commit returns.
      released.admitCommit();
      released.end(committed);
      session.writesEnded();
    }
  }

  public synchronized void rolledBackToSavepoint() {
    events.remove(Event.ABORTED);
    writes.keepDeletedKeys();
    if (events.contains(Event.NAMES_CHANGED)) {
      session.forgetNames();
    }
  }

  public void autoCommitSet(long mark, boolean on) {
    boolean commits = on && !autoCommit;
    boolean opens = autoCommit && !on;
    autoCommit = on;
    if (commits) {
      ended(mark, true);
    } else if (opens && begunAt == NOT_BEGUN) {
      idleSince = session.clock();
    }
  }

  public synchronized void readOnlySet(boolean on) {
    characteristics.readOnlySet(on, begunAt != NOT_BEGUN);
  }

  /** An open transaction keeps the level it began with. */
  public synchronized void isolationChanging() {
    if (begunAt != NOT_BEGUN) {
      keepIsolation();
    }
  }

  /** A pool has handed out the physical connection again, and may have reset it. */
  public synchronized void handedOut(boolean autoCommitNow) {
    autoCommit = autoCommitNow;
    characteristics.doubtDriver();
    expectUnseenControl();
  }

  /** The connection now works for an XA branch, which only its manager can end. */
  public void branchStarted() {
    expectUnseenControl();
    opener = Opener.XA_BRANCH;
    touch();
  }

  /**
   * The connection has left its XA branch.
   *
   * @param holder keeps the branch's writes, if there are any, until the manager has ended it
   */
  public void branchLeft(Consumer<@Nullable PendingWrites> holder) {
    PendingWrites left;
    synchronized (this) {
      opener = Opener.DRIVER;
      left = writes.take();
    }
    holder.accept(left);
    end(mark(), false, true);
  }

  /** The server rolls back what a closed connection leaves open, unless a write is under way. */
  public void closed() {
    PendingWrites running;
    synchronized (this) {
      running = writes.mark() < 0 ? writes.take() : null;
    }
    abandon(running);
    end(mark(), false, true);
  }
}
