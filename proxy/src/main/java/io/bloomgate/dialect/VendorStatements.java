package io.bloomgate.dialect;

import java.lang.reflect.Method;
import java.sql.SQLException;

/** Where a dialect reports the SQL that the application runs through a driver's own API. */
public interface VendorStatements {
  /** Call before the statement is sent. */
  Running begin(String sql) throws SQLException;

  /** The application is about to call a method of the driver that the dialect does not follow. */
  void calling(Method method);

  /** A statement that has been sent. One of these must be called, once, when it has ended. */
  interface Running {
    void succeeded();

    void failed(Throwable failure);
  }
}
