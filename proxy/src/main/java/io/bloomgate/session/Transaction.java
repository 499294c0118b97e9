package io.bloomgate.session;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.database.Engine;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.guard.Generation;
import io.bloomgate.route.Shape;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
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
  private static final long NOT_BEGUN = Long.MAX_VALUE;

  private final Session session;

  private volatile boolean autoCommit;
  private volatile boolean explicit;
  private volatile boolean branch;
  private volatile boolean murky;

  /** Whether anything but the plainest case is under way, so that most lookups test one field. */
  private volatile boolean unusual;

  private volatile long begunAt = NOT_BEGUN;
  private volatile boolean snapshot;
  private long idleSince;
  private int isolation;
  private boolean characteristicsSet;
  private boolean failed;
  private boolean tablesLocked;
  private boolean namesChanged;
  private boolean readOnlyAsked;
  private boolean readOnlyByDriver;
  private boolean readOnlyBySql;

  private @Nullable PendingWrites writes;
  private long sent;
  private long returned;

  public Transaction(Session session, boolean autoCommit, long idleSince) {
    this.session = session;
    this.autoCommit = autoCommit;
    this.idleSince = idleSince;
  }

  private boolean isOpen() {
    return !autoCommit || explicit || branch;
  }

  /** Whether a lookup here would do no more than read rows that the filter holds. */
  public boolean allowsAnswer(Generation filter, int sessionIsolation, boolean needsSnapshot) {
    int level = sessionIsolation;
    if (unusual) {
      synchronized (this) {
        level = Math.max(level, isolation);
        if (failed
            || tablesLocked
            || (characteristicsSet && !isOpen())
            || (writes != null && writes.hasDefinitions())) {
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
    if (session.family() == Syntax.Family.POSTGRESQL && !acceptsQueries()) {
      return false;
    }
    return level < Connection.TRANSACTION_REPEATABLE_READ
        || (filter.completeSince() <= begunBy(NOT_BEGUN) && (snapshot || !needsSnapshot));
  }

  /**
   * The earliest time at which the snapshot may have been taken. Except on MySQL, a query of the
   * driver's own takes it too, as for {@code getSchema}, and only PostgreSQL's driver tells.
   */
  private long begunBy(long otherwise) {
    if (begunAt != NOT_BEGUN) {
      return begunAt;
    }
    boolean unseen =
        !autoCommit
            && session.family() != Syntax.Family.MYSQL
            && status(false) != TransactionStatus.IDLE;
    return unseen ? idleSince : otherwise;
  }

  public boolean acceptsQueries() {
    return status(false) != TransactionStatus.FAILED;
  }

  /** Whether the server itself will refuse every write. */
  public synchronized boolean isReadOnly() {
    return !characteristicsSet
        && (readOnlyBySql
            || (readOnlyByDriver && !autoCommit && !explicit && session.enforcesReadOnly()));
  }

  /** Something is about to reach the server, and may take the snapshot. */
  public void touch() {
    if (begunAt == NOT_BEGUN && (isOpen() || murky)) {
      begunAt = begunBy(session.engine.clock());
    }
  }

  /** A statement that is no plain read is about to be sent; {@link #returned} must follow. */
  public synchronized PendingWrites sending() {
    sent++;
    return writes();
  }

  public synchronized PendingWrites writes() {
    if (writes == null) {
      writes = new PendingWrites(session.engine);
      session.engine.openWrites.add(writes);
    }
    return writes;
  }

  public synchronized boolean hasWrites() {
    return writes != null;
  }

  /** The connection is now on another server, and the old one has not said how this ended. */
  public void leaveServer(Engine old, long backendId, long connectedAt) {
    PendingWrites orphan;
    synchronized (this) {
      orphan = writes;
      writes = null;
    }
    if (orphan != null) {
      old.doubts.add(orphan, backendId, connectedAt);
    }
    expectUnseenControl();
  }

  /** Called before the statement is sent, since it may take effect even if it then fails. */
  public synchronized void expectUnseenControl() {
    murky = true;
    unusual = true;
    keepDeletedKeys();
  }

  public synchronized void namesChanged() {
    namesChanged = true;
    // Whatever changed may be the default, and this transaction keeps the level it began with.
    if (isOpen()) {
      isolation = Math.max(isolation, session.isolation());
      unusual = true;
    }
  }

  /** Applies a statement's control. Returns whether it ended the transaction. */
  public synchronized boolean apply(Control control, boolean succeeded) {
    unusual = true;
    switch (control.kind) {
      case BEGIN:
        readOnlyBySql = control.readOnly && succeeded && !isOpen();
        explicit = true;
        characteristicsSet |= control.readWrite;
        isolation = Math.max(isolation, control.isolation);
        tablesLocked &= !succeeded;
        return false;
      case SET_TRANSACTION:
        isolation = Math.max(isolation, control.isolation);
        characteristicsSet = true;
        return false;
      case SESSION:
        readOnlyByDriver &= session.family() != Syntax.Family.MYSQL;
        characteristicsSet |= isOpen();
        return false;
      case AUTOCOMMIT_OFF:
        autoCommit = false;
        return false;
      case AUTOCOMMIT_ON:
        boolean commits = succeeded && !autoCommit;
        autoCommit |= succeeded;
        explicit &= !commits;
        return commits;
      case LOCK_TABLES:
      case UNLOCK_TABLES:
        tablesLocked = control.kind == Control.Kind.LOCK_TABLES || (tablesLocked && !succeeded);
        return false;
      case ROLLBACK_TO_SAVEPOINT:
        if (succeeded) {
          rolledBackToSavepoint();
        }
        return false;
      case COMMIT:
      case ROLLBACK:
        explicit &= !succeeded;
        return succeeded;
    }
    return false;
  }

  public void snapshotTaken() {
    if (!snapshot && isOpen()) {
      snapshot = true;
    }
  }

  public void readReturned(Shape shape) {
    if (shape.takesSnapshot) {
      snapshotTaken();
    }
    if (murky) {
      settle(false, false, shape.plan.lookup != null);
    }
  }

  /**
   * @param ends whether the statement was itself the end of the transaction
   */
  public void returned(boolean ends) {
    boolean alone;
    synchronized (this) {
      alone = ++returned == sent;
    }
    if (ends && alone) {
      end();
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
    PendingWrites orphan = null;
    synchronized (this) {
      returned += wasSending ? 1 : 0;
      keepDeletedKeys();
      if (isOpen() && session.family() == Syntax.Family.POSTGRESQL) {
        failed = true;
        unusual = true;
      }
      if (unconfirmed && returned == sent) {
        orphan = writes;
        writes = null;
      }
    }
    if (orphan != null) {
      session.abandon(orphan);
    } else if (!unconfirmed) {
      settle(true, false, false);
    }
  }

  /**
   * A call's error may never reach {@link #failed}. On MySQL it could be a deadlock, which undoes
   * the deletes so far and lets the commit succeed.
   */
  public void mayFailUnseen() {
    if (session.family() == Syntax.Family.MYSQL) {
      keepDeletedKeys();
    }
  }

  private synchronized void keepDeletedKeys() {
    if (writes != null) {
      writes.keepDeletedKeys();
    }
  }

  /** Ends the transaction if the last statement did, as under auto-commit. */
  private void settle(boolean afterFailure, boolean committed, boolean readTable) {
    long mark = mark();
    TransactionStatus status = murky ? status(afterFailure) : TransactionStatus.UNKNOWN;
    synchronized (this) {
      if (status == TransactionStatus.IDLE) {
        explicit = false;
      } else if (status != TransactionStatus.UNKNOWN) {
        explicit |= autoCommit;
      }
      if (mark != sent || branch || (isOpen() && status != TransactionStatus.IDLE)) {
        return;
      }
      committed &= autoCommit;
    }
    // MySQL keeps what SET TRANSACTION said until a statement really opens one.
    end(mark, committed, readTable || session.family() != Syntax.Family.MYSQL);
  }

  private TransactionStatus status(boolean afterFailure) {
    Dialect dialect = session.dialect;
    return dialect == null ? TransactionStatus.UNKNOWN : dialect.status(session.raw, afterFailure);
  }

  /** Identifies the writes so far, or is negative while one is under way. */
  private synchronized long mark() {
    return sent == returned ? sent : -1;
  }

  /** A commit or rollback is about to be sent. Pass the result to {@link #ended}. */
  public long ending() {
    PendingWrites open;
    synchronized (this) {
      open = writes;
    }
    if (open != null && open.admitCommit()) {
      // PostgreSQL turns the commit of an aborted transaction into a silent rollback.
      if (session.family() == Syntax.Family.POSTGRESQL && status(false) != TransactionStatus.OPEN) {
        open.keepDeletedKeys();
      }
    }
    return mark();
  }

  public void ended(long mark, boolean committed) {
    explicit = false;
    if (murky && status(false) == TransactionStatus.OPEN) {
      explicit = autoCommit;
    } else {
      end(mark, committed, true);
    }
  }

  /** A commit or rollback threw, which may or may not have ended the transaction. */
  public void endFailed(Throwable failure) {
    expectUnseenControl();
    failed(failure, false);
  }

  private void end() {
    end(mark(), false, true);
  }

  private void end(long mark, boolean committed, boolean wholly) {
    PendingWrites released;
    boolean stale;
    synchronized (this) {
      if (mark != sent) {
        return;
      }
      released = writes;
      writes = null;
      stale = namesChanged;
      if (begunAt != NOT_BEGUN || unusual || !autoCommit) {
        begunAt = NOT_BEGUN;
        snapshot = false;
        idleSince = session.engine.clock();
        failed = false;
        namesChanged = false;
        readOnlyBySql = false;
        isolation = wholly ? 0 : isolation;
        characteristicsSet &= !wholly;
        unusual = tablesLocked || characteristicsSet;
      }
    }
    if (stale) {
      // SET LOCAL, a rollback and ON COMMIT DROP all change the names back.
      session.forgetNames();
    }
    if (released != null) {
      // A process that was paused may have lost its seat, and peers must know before this returns.
      released.admitCommit();
      released.end(committed);
      session.writesEnded();
    }
  }

  public synchronized void rolledBackToSavepoint() {
    failed = false;
    keepDeletedKeys();
    if (namesChanged) {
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
      idleSince = session.engine.clock();
    }
  }

  public synchronized void readOnlySet(boolean on) {
    // MySQL applies it to the next transaction, not to one that is already open. A driver that is
    // told the same twice may send nothing, though SQL has changed the session in between.
    readOnlyByDriver = on && begunAt == NOT_BEGUN && (readOnlyByDriver || !readOnlyAsked);
    readOnlyAsked = on;
  }

  /** An open transaction keeps the level it began with. */
  public synchronized void isolationChanging() {
    if (begunAt != NOT_BEGUN) {
      isolation = Math.max(isolation, session.isolation());
      unusual = true;
    }
  }

  /**
   * A pool has handed out the physical connection again, after a reset of the vendor's choosing.
   */
  public synchronized void handedOut(boolean autoCommitNow) {
    autoCommit = autoCommitNow;
    readOnlyByDriver = false;
    expectUnseenControl();
  }

  /** The connection now works for an XA branch, which only its manager can end. */
  public void branchStarted() {
    expectUnseenControl();
    branch = true;
    touch();
  }

  /** The connection has left the branch, whose writes stay held under its name. */
  public void branchLeft(String xid) {
    PendingWrites left;
    synchronized (this) {
      branch = false;
      explicit = false;
      left = writes;
      writes = null;
    }
    session.engine.engines.branches.hold(xid, left);
    end();
  }

  /** The server rolls back what a closed connection leaves open, unless a write is under way. */
  public void closed() {
    PendingWrites running = null;
    synchronized (this) {
      if (sent != returned) {
        running = writes;
        writes = null;
      }
    }
    if (running != null) {
      session.abandon(running);
    }
    end();
  }
}
