package io.bloomgate;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:bloom:} URLs: {@code jdbc:bloom:postgresql://host/db} is {@code
 * jdbc:postgresql://host/db} with guards. Connection properties named {@code bloomgate.*} are
 * settings, and are not handed to the real driver.
 */
public final class BloomDriver implements Driver {
  private static final String PREFIX = "jdbc:bloom:";

  static {
    Registration.classInitialised(BloomDriver::new);
  }

  /** For {@link java.util.ServiceLoader} and for pools, which make drivers by name. */
  public BloomDriver() {
    Registration.instanceMade(BloomDriver::new);
  }

  @Override
  public boolean acceptsURL(@Nullable String url) {
    return url != null && url.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    String inner = innerUrl(url);
    return Gateway.connect(InnerDrivers.find(inner), inner, info == null ? new Properties() : info);
  }

  private static String innerUrl(String url) {
    String rest = url.substring(PREFIX.length());
    return rest.startsWith("jdbc:") ? rest : "jdbc:" + rest;
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties info)
      throws SQLException {
    if (!acceptsURL(url)) {
      return new DriverPropertyInfo[0];
    }
    String inner = innerUrl(url);
    return InnerDrivers.find(inner)
        .getPropertyInfo(inner, Gateway.forDriver(info == null ? new Properties() : info));
  }

  @Override
  public int getMajorVersion() {
    return 0;
  }

  @Override
  public int getMinorVersion() {
    return 1;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("Bloomgate does not log through java.util.logging");
  }
}
