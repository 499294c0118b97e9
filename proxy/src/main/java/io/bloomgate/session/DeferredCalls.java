package io.bloomgate.session;

import io.bloomgate.dialect.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the driver in the calls that frame a transaction, so that a transaction whose
 * lookups are all answered costs no round trip. Whatever else may reach the server calls {@link
 * #send} first, which tells the driver their net effect.
 *
 * <p>A call is held only if it can neither fail nor commit anything. So the server must have no
 * transaction open, and the driver must have accepted the same call before. That was on this
 * connection, and since the last SQL that could have changed the setting behind the driver's back.
 */
public final class DeferredCalls {
  /** The connection whose calls these are. */
  interface Owner {
    boolean has(Trait trait);

    /** Changes whenever SQL or a reconnect may have changed a setting. */
    SchemaEpoch names();

    /** Whether calls may be held back now. */
    boolean mayDefer();
  }

  private interface Setter {
    void set(Connection raw, int value) throws SQLException;
  }

  private interface End {
    void run(Connection raw) throws SQLException;
  }

  /** One of the connection's three settings. A flag is 0 or 1. */
  private static final class Setting {
    final Setter setter;
    volatile int wanted;
    int sent;

    /** A bit for each value that the driver has accepted. */
    volatile int accepted;

    Setting(Setter setter) {
      this.setter = setter;
    }

    void is(int value) {
      wanted = value;
      sent = value;
    }

    void send(Connection raw) throws SQLException {
      if (wanted != sent) {
        setter.set(raw, wanted);
        sent = wanted;
      }
    }
  }

  private final Owner session;
  private final Transaction transaction;
  private final Connection raw;
  private final boolean enabled;
  private final Setting isolation = new Setting(Connection::setTransactionIsolation);
  private final Setting readOnly = new Setting((on, value) -> on.setReadOnly(value == 1));
  private final Setting autoCommit = new Setting((on, value) -> on.setAutoCommit(value == 1));

  /** No monitor, since it is held during round trips. */
  private final Lock lock = new ReentrantLock();

  /** Whether nothing has reached the driver since a call that left no transaction open. */
  private volatile boolean idle;

  /** The epoch in which the accepted values were seen. */
  private volatile @Nullable SchemaEpoch epoch;

  /**
   * @param enabled false to pass every call on at once
   */
  DeferredCalls(Owner session, Transaction transaction, Connection raw, boolean enabled) {
    this.session = session;
    this.transaction = transaction;
    this.raw = raw;
    this.enabled = enabled;
  }

  public void setAutoCommit(boolean on) throws SQLException {
    set(autoCommit, on ? 1 : 0);
  }

  public void setReadOnly(boolean on) throws SQLException {
    set(readOnly, on ? 1 : 0);
  }

  public void setTransactionIsolation(int level) throws SQLException {
    set(isolation, level);
  }

  private void set(Setting setting, int value) throws SQLException {
    if (!enabled) {
      setting.setter.set(raw, value);
      return;
    }
    lock.lock();
    try {
      int bit = value >= 0 && value < Integer.SIZE ? 1 << value : 0;
      if ((setting.accepted & bit) != 0 && mayHold()) {
        setting.wanted = value;
        return;
      }
      boolean wasIdle = idle;
      send();
      boolean leavesNone = wasIdle || (setting == autoCommit && value == 1) || raw.getAutoCommit();
      setting.setter.set(raw, value);
      passed(leavesNone);
      setting.is(value);
      setting.accepted = bit == 0 ? 0 : setting.accepted | bit;
    } finally {
      lock.unlock();
    }
  }

  public void commit() throws SQLException {
    end(Connection::commit);
  }

  public void rollback() throws SQLException {
    end(Connection::rollback);
  }

  private void end(End call) throws SQLException {
    if (!enabled) {
      call.run(raw);
      return;
    }
    lock.lock();
    try {
      // Under auto-commit some drivers throw.
      if (autoCommit.wanted == 1 || !mayHold()) {
        send();
        call.run(raw);
        passed(true);
      }
    } finally {
      lock.unlock();
    }
  }

  /** The driver has carried out a call. */
  private void passed(boolean leavesNoTransaction) {
    if (epoch != session.names()) {
      isolation.accepted = 0;
      readOnly.accepted = 0;
      autoCommit.accepted = 0;
      epoch = session.names();
    }
    try {
      if (leavesNoTransaction && session.mayDefer()) {
        autoCommit.is(raw.getAutoCommit() ? 1 : 0);
        idle = true;
      }
    } catch (SQLException e) {
      // The connection has been closed since, but the call has succeeded.
    }
  }

  private boolean mayHold() throws SQLException {
    return isCurrent() && session.mayDefer() && transaction.isIdle(autoCommit.wanted == 1);
  }

  private boolean isCurrent() throws SQLException {
    return idle && epoch == session.names() && !raw.isClosed();
  }

  public boolean getAutoCommit() throws SQLException {
    return (idle && !raw.isClosed()) ? autoCommit.wanted == 1 : raw.getAutoCommit();
  }

  public boolean isReadOnly() throws SQLException {
    // H2 ignores the setter, and tells whether the database is read-only.
    if (readOnly.accepted != 0 && isCurrent() && session.has(Trait.READ_ONLY_IS_A_VARIABLE)) {
      return readOnly.wanted == 1;
    }
    send();
    return raw.isReadOnly();
  }

  public int getTransactionIsolation() throws SQLException {
    if (isolation.accepted != 0 && isCurrent()) {
      return isolation.wanted;
    }
    send();
    return raw.getTransactionIsolation();
  }

  /**
   * Brings the driver up to date, before a call that may reach the server. If that fails the rest
   * stays due, so that no statement ever runs under other settings than the application's.
   *
   * @return the nanoseconds that it took
   */
  public long send() throws SQLException {
    return idle ? sendNow() : 0;
  }

  /**
   * Call it before what needs no deferred call, but may be a query of the driver's. If that takes a
   * snapshot, the next commit must end it.
   */
  public void beforeDriverQuery() throws SQLException {
    if (session.has(Trait.DRIVER_QUERY_TAKES_SNAPSHOT)) {
      send();
    }
  }

  private long sendNow() throws SQLException {
    long start = System.nanoTime();
    lock.lock();
    try {
      isolation.send(raw);
      readOnly.send(raw);
      autoCommit.send(raw);
      idle = false;
      return System.nanoTime() - start;
    } catch (SQLException | RuntimeException | Error e) {
      doubt();
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** The connection may be broken, so the next call must find out. */
  public void doubt() {
    epoch = null;
  }

  /** Closes the connection, and sends nothing that is held. */
  public void close() throws SQLException {
    // Connector/J then rolls back, which fails on a dead link. The application has asked for none.
    boolean lags = idle && autoCommit.wanted == 1 && autoCommit.sent == 0;
    try {
      raw.close();
    } catch (SQLException e) {
      if (!lags) {
        throw e;
      }
    }
  }

  /** What is held ends with the connection. */
  void closed() {
    idle = false;
  }
}
