package io.bloomgate.jdbc;

import io.bloomgate.database.XaBranches;
import io.bloomgate.jdbc.forward.Castable;
import io.bloomgate.session.CommitWait;
import java.sql.SQLException;
import java.util.Arrays;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Follows XA branches, whose writes are held past the prepare until their outcome is confirmed. */
final class GuardedXaResource extends Castable implements XAResource {
  final XAResource raw;
  private final GuardedPooledConnection connection;
  private final XaBranches branches;
  private final CommitWait commitWait;

  GuardedXaResource(
      XAResource raw,
      GuardedPooledConnection connection,
      XaBranches branches,
      CommitWait commitWait) {
    this.commitWait = commitWait;
    this.raw = raw;
    this.connection = connection;
    this.branches = branches;
  }

  @Override
  public Class<?> get() {
    return raw.getClass();
  }

  @Override
  protected Object expose(String call) throws SQLException {
    connection.expose(call);
    return raw;
  }

  private static String name(Xid xid) {
    return xid == null
        ? ""
        : xid.getFormatId()
            + Arrays.toString(xid.getGlobalTransactionId())
            + Arrays.toString(xid.getBranchQualifier());
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    raw.start(xid, flags);
    branches.started(name(xid));
    connection.branchStarted();
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    try {
      raw.end(xid, flags);
    } finally {
      connection.branchLeft(name(xid));
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    try {
      int vote = raw.prepare(xid);
      if (vote == XA_RDONLY) {
        branches.ended(name(xid));
      }
      return vote;
    } catch (XAException e) {
      throw endedIfConfirmed(xid, e);
    }
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    boolean mayAddKeys = branches.mayAddKeys(name(xid));
    Runnable returned = branches.committing(name(xid));
    try {
      raw.commit(xid, onePhase);
      branches.ended(name(xid));
    } catch (XAException e) {
      throw endedIfConfirmed(xid, e);
    } finally {
      returned.run();
    }
    if (mayAddKeys) {
      commitWait.run();
    }
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    try {
      raw.rollback(xid);
      branches.ended(name(xid));
    } catch (XAException e) {
      throw endedIfConfirmed(xid, e);
    }
  }

  private XAException endedIfConfirmed(Xid xid, XAException failure) {
    int code = failure.errorCode;
    if (code == XAException.XAER_NOTA
        || (code >= XAException.XA_RBBASE && code <= XAException.XA_RBEND)) {
      branches.ended(name(xid));
    }
    return failure;
  }

  @Override
  public void forget(Xid xid) throws XAException {
    raw.forget(xid);
    branches.ended(name(xid));
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return raw.recover(flags);
  }

  @Override
  public boolean isSameRM(XAResource other) throws XAException {
    return raw.isSameRM(
        other instanceof GuardedXaResource ? ((GuardedXaResource) other).raw : other);
  }

  @Override
  public int getTransactionTimeout() throws XAException {
    return raw.getTransactionTimeout();
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    return raw.setTransactionTimeout(seconds);
  }

  @Override
  public String toString() {
    return raw.toString();
  }
}
