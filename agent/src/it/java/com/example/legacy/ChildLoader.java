package com.example.legacy;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;

/** Loads a driver as a plugin system does: in a loader that cannot see the class path. */
public final class ChildLoader {
  private ChildLoader() {}

  /** Arguments: the driver's jar, and the class to connect through. */
  public static void main(String[] args) throws Exception {
    URL[] jar = {new File(args[0]).toURI().toURL()};
    ClassLoader plugin = new URLClassLoader(jar, ClassLoader.getSystemClassLoader().getParent());
    Thread.currentThread().setContextClassLoader(plugin);
    Driver driver = (Driver) plugin.loadClass(args[1]).getConstructor().newInstance();
    if (Database.URL.startsWith("jdbc:bloom:")) {
      driver =
          Class.forName("io.bloomgate.BloomDriver")
              .asSubclass(Driver.class)
              .getConstructor()
              .newInstance();
    }
    try (Connection connection =
        Database.setUp(driver.connect(Database.URL, Database.credentials()))) {
      Users.check("plugin", connection, connection);
    }
  }
}
