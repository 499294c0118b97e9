package io.bloomgate.jdbc;

import io.bloomgate.jdbc.forward.Castable;
import io.bloomgate.jdbc.forward.Forwarder;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** Stands in for one object of the driver. The generated methods call the protected ones here. */
public abstract class Facade extends Castable implements Wrapper {
  Facade() {}

  /** The driver's object, made now if that had been put off. */
  protected abstract Wrapper delegate() throws SQLException;

  /** The application is about to get a way to write that cannot be watched. */
  protected abstract void escape(String call);

  /** Wraps what the driver returned, if it could lead back to the raw connection. */
  protected @Nullable Object adopt(@Nullable Object returned) throws SQLException {
    return returned;
  }

  /** Wraps what a vendor's method returned, through which the application can run SQL. */
  protected Object follow(Object returned, String call) {
    escape(call);
    return returned;
  }

  /** From now on the application may use the driver's object and this one by turns. */
  void exposed() throws SQLException {}

  @Override
  public final Class<?> get() {
    return Forwarder.driverClassOf(this);
  }

  @Override
  protected final Object expose(String call) throws SQLException {
    escape(call);
    exposed();
    return delegate();
  }

  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (type != null && type.isInstance(this)) {
      return type.cast(this);
    }
    String call = "unwrap(" + (type == null ? null : type.getName()) + ")";
    if (type != null && test(type)) {
      // Before the delegate is asked for, which would run an answered lookup on a second statement.
      expose(call);
    }
    T inner = delegate().unwrap(type);
    if (inner instanceof Connection
        || inner instanceof Statement
        || inner instanceof ResultSet
        || inner instanceof DatabaseMetaData) {
      expose(call);
    }
    return inner;
  }

  @Override
  public final boolean isWrapperFor(Class<?> type) throws SQLException {
    return (type != null && type.isInstance(this)) || delegate().isWrapperFor(type);
  }
}
