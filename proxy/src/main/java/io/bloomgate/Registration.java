package io.bloomgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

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

  static void classInitialised(Supplier<Driver> driver) {
    if ("1.8".equals(System.getProperty("java.specification.version")) && willBeFound()) {
      waiting.set(true);
    } else {
      register(driver);
    }
  }

  static void instanceMade(Supplier<Driver> driver) {
    if (waiting.get() && isCalledByDriverManager() && waiting.getAndSet(false)) {
      register(driver);
    }
  }

  private static boolean isCalledByDriverManager() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals("java.sql.DriverManager"));
  }

  /** DriverManager searches once, and gives up at the first driver that it cannot load. */
  private static boolean willBeFound() {
    try {
      ClassLoader loader = Registration.class.getClassLoader();
      if (loader != ClassLoader.getSystemClassLoader() || hasSearched()) {
        return false;
      }
      for (URL file : Collections.list(loader.getResources("META-INF/services/java.sql.Driver"))) {
        for (String provider : providersIn(file)) {
          if (Class.forName(provider, false, loader).getName().equals("io.bloomgate.BloomDriver")) {
            return true;
          }
        }
      }
      return false;
    } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
      return false;
    }
  }

  /** Asking DriverManager itself would initialise it. Java 8 does not warn about Unsafe. */
  private static boolean hasSearched() throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Method pending = unsafe.getMethod("shouldBeInitialized", Class.class);
    return !(Boolean) pending.invoke(instance.get(null), DriverManager.class);
  }

  private static List<String> providersIn(URL file) throws IOException {
    try (BufferedReader in = new BufferedReader(new InputStreamReader(file.openStream(), UTF_8))) {
      return in.lines()
          .map(line -> line.replaceFirst("#.*", "").trim())
          .filter(line -> !line.isEmpty())
          .collect(toList());
    }
  }

  private static void register(Supplier<Driver> driver) {
    try {
      DriverManager.registerDriver(driver.get());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }
}
