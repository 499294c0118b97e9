package com.example.legacy;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;

/** A driver that Bloomgate does not know. Its connections only name a product, or fail to. */
class FakeDriver implements Driver {
  private final String product;

  FakeDriver(String product) {
    this.product = product;
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    return fake(Connection.class);
  }

  @SuppressWarnings("StatementSwitchToExpressionSwitch") // This is also compiled as Java 8.
  private <T> T fake(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              switch (method.getName()) {
                case "getMetaData":
                  return fake(DatabaseMetaData.class);
                case "getDatabaseProductName":
                  if (product == null) {
                    throw new AbstractMethodError();
                  }
                  return product;
                default:
                  return method.getReturnType() == boolean.class ? false : null;
              }
            }));
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith("jdbc:fake:");
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
