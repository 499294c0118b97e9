package io.bloomgate;

import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the real driver for a URL, also where {@link DriverManager} will not show it to us. */
final class InnerDrivers {
  /** Bounds the search through a class path whose service files keep failing. */
  private static final int MAX_PROVIDERS = 100;

  private InnerDrivers() {}

  static Driver find(String url) throws SQLException {
    try {
      return DriverManager.getDriver(url);
    } catch (SQLException unregistered) {
      Driver driver = among(Thread.currentThread().getContextClassLoader(), url);
      driver = driver != null ? driver : among(InnerDrivers.class.getClassLoader(), url);
      if (driver != null) {
        return driver;
      }
    }
    String kind = url.replaceFirst("(?s)^jdbc:([\\w-]*).*", "$1");
    String known = Vendors.first(vendor -> vendor.driverFor(kind));
    throw new SQLException(
        "Bloomgate found no driver that accepts this jdbc:"
            + kind
            + ": URL. Put "
            + (known != null ? known : "the driver for " + kind)
            + " on the class path, and check the URL after jdbc:bloom:",
        "08001");
  }

  private static @Nullable Driver among(@Nullable ClassLoader loader, String url) {
    Iterator<Driver> drivers = ServiceLoader.load(Driver.class, loader).iterator();
    for (int i = 0; i < MAX_PROVIDERS; i++) {
      try {
        if (!drivers.hasNext()) {
          break;
        }
        Driver driver = drivers.next();
        if (driver.acceptsURL(url)) {
          return driver;
        }
      } catch (ServiceConfigurationError | LinkageError | SQLException e) {
        // Some other driver is broken, which is no reason to stop looking.
      }
    }
    return null;
  }
}
