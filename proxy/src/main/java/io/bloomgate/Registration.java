package io.bloomgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Registers the driver with {@link DriverManager}.
 *
 * <p>On Java 8, DriverManager initialises every driver inside its own static initialiser. Two
 * threads that each initialise a self-registering driver therefore deadlock: one holds
 * DriverManager and wants the other's driver, which waits for DriverManager. So there, if
 * DriverManager is sure to find this driver by itself, the driver waits to be found.
 */
final class Registration {
  private static final AtomicBoolean waiting = new AtomicBoolean();

  private Registration() {}

  static void classInitialised() {
    if ("1.8".equals(System.getProperty("java.specification.version"))
        && isOnClassPathAsService()) {
      waiting.set(true);
    } else {
      register();
    }
  }

  static void instanceMade() {
    if (waiting.get() && isCalledByDriverManager() && waiting.getAndSet(false)) {
      register();
    }
  }

  private static boolean isCalledByDriverManager() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("java.sql.DriverManager"));
  }

  /** A jar that was merged with others may have lost the service file. */
  private static boolean isOnClassPathAsService() {
    try {
      ClassLoader loader = Registration.class.getClassLoader();
      if (loader != ClassLoader.getSystemClassLoader()) {
        return false;
      }
      for (URL file : Collections.list(loader.getResources("META-INF/services/java.sql.Driver"))) {
        try (BufferedReader in =
            new BufferedReader(new InputStreamReader(file.openStream(), UTF_8))) {
          if (in.lines().anyMatch(BloomDriver.class.getName()::equals)) {
            return true;
          }
        }
      }
      return false;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private static void register() {
    try {
      DriverManager.registerDriver(new BloomDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }
}
