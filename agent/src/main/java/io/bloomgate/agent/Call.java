package io.bloomgate.agent;

import io.bloomgate.Gateway;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.CommonDataSource;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** One call, still running, of a hooked method that opens a connection. */
final class Call {
  // The layout of the array in which a hooked method describes its call.
  static final int CLASS = 0;
  static final int METHOD = 1;
  static final int RECEIVER = 2;
  static final int FIRST_ARGUMENT = 3;

  final String className;
  final Vendor vendor;

  /** The call on this thread that led to this one: a wrapping driver's, or another vendor's. */
  final @Nullable Call outer;

  /** Whether a call further in has wrapped a connection, which this one merely passes on. */
  boolean wrappedInside;

  private final String method;
  private final boolean isDriver;
  private final Object receiver;
  private final @Nullable Object first;
  private final @Nullable Object second;
  private final Runnable withdrawSettings;

  /**
   * Takes the {@code bloomgate.*} properties out of the call's arguments, so the driver never sees
   * them.
   */
  Call(Object[] site, @Nullable Call outer) {
    this.className = (String) site[CLASS];
    this.vendor = Vendor.of(className);
    this.outer = outer;
    this.method = (String) site[METHOD];
    this.isDriver = method.equals("connect");
    this.receiver = site[RECEIVER];
    this.first = site.length > FIRST_ARGUMENT ? site[FIRST_ARGUMENT] : null;
    this.second = site.length > FIRST_ARGUMENT ? site[FIRST_ARGUMENT + 1] : null;
    if (second instanceof Properties) {
      site[FIRST_ARGUMENT + 1] = Gateway.forDriver((Properties) second);
      withdrawSettings = Gateway.offerSettings((Properties) second);
    } else {
      withdrawSettings = () -> {};
    }
  }

  void end() {
    withdrawSettings.run();
  }

  /** Methods are hooked by signature; only the receiver shows whether they implement JDBC. */
  static boolean isJdbc(Object[] site) {
    Object receiver = site[RECEIVER];
    switch ((String) site[METHOD]) {
      case "connect":
        return receiver instanceof Driver;
      case "getConnection":
        return receiver instanceof DataSource;
      default:
        return receiver instanceof CommonDataSource;
    }
  }

  /** Code inside the database gets a view of the session whose statement is running it. */
  boolean isInsideDatabase() {
    return isDriver && "jdbc:default:connection".equals(first);
  }

  /**
   * Calls the driver again if Bloomgate's own connections were in the way. Null if it still fails.
   */
  @Nullable Object retry(Throwable failure) {
    if (!(failure instanceof SQLException) || vendor == Vendor.OTHER) {
      return null;
    }
    try {
      return Gateway.giveWay(
          (SQLException) failure, receiver, isDriver ? (String) first : null, this::open);
    } catch (SQLException | RuntimeException | Error e) {
      return null;
    }
  }

  private Object open() throws SQLException {
    String text = (String) first;
    if (isDriver) {
      return ((Driver) receiver)
          .connect(text, second == null ? null : Gateway.forDriver((Properties) second));
    }
    String password = (String) second;
    switch (method) {
      case "getXAConnection":
        XADataSource xa = (XADataSource) receiver;
        return text == null ? xa.getXAConnection() : xa.getXAConnection(text, password);
      case "getPooledConnection":
        ConnectionPoolDataSource pooled = (ConnectionPoolDataSource) receiver;
        return text == null
            ? pooled.getPooledConnection()
            : pooled.getPooledConnection(text, password);
      default:
        DataSource plain = (DataSource) receiver;
        return text == null ? plain.getConnection() : plain.getConnection(text, password);
    }
  }

  Object wrap(Object opened) throws SQLException {
    if (opened instanceof PooledConnection) {
      return Gateway.wrap(
          (PooledConnection) opened, (CommonDataSource) receiver, (String) first, (String) second);
    }
    if (isDriver) {
      Properties info = second == null ? new Properties() : (Properties) second;
      return Gateway.wrap((Connection) opened, (Driver) receiver, String.valueOf(first), info);
    }
    return Gateway.wrap(
        (Connection) opened, (DataSource) receiver, (String) first, (String) second);
  }
}
