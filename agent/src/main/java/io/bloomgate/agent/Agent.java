package io.bloomgate.agent;

import io.bloomgate.Gateway;
import io.bloomgate.runtime.Log;
import java.lang.instrument.Instrumentation;
import java.sql.Driver;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Starts the agent: checks the settings and registers the transformer. It starts no thread and
 * touches neither JMX nor {@code java.util.logging}, which an application server must be the first
 * to initialise. All that waits for the first connection.
 */
public final class Agent {
  private Agent() {}

  /** Returns the hooks that rewritten drivers call, or null when the settings are unusable. */
  public static @Nullable Object start(@Nullable String file, Instrumentation instrumentation) {
    if (System.getSecurityManager() != null) {
      // A security manager could keep a driver from reaching the hooks, and so fail the connect.
      throw new UnsupportedOperationException("a security manager is installed");
    }
    Log.sendTo(line -> System.err.println(line));
    try {
      if (!Gateway.configure(file == null || file.isEmpty() ? null : file)) {
        // No driver calls these hooks. They make the application's own copy hand over, and so obey.
        return new Hooks();
      }
    } catch (SQLException e) {
      Log.error(e.getMessage() + " The application runs unguarded.", null);
      Failure.atStart(String.valueOf(e.getMessage()), instrumentation);
      return null;
    }
    reportDriversLoadedEarlier(instrumentation);
    instrumentation.addTransformer(new DriverTransformer());
    return new Hooks();
  }

  /** Such a driver may have handed out connections already, and their writes would be missed. */
  private static void reportDriversLoadedEarlier(Instrumentation instrumentation) {
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      String name = type.getName();
      Vendor vendor = Vendor.of(name);
      if (vendor != Vendor.OTHER
          && (Driver.class.isAssignableFrom(type)
              || vendor.isDataSource(name)
              || vendor.isPhysicalConnection(name))) {
        Gateway.unwatched(
            name + " was loaded before the agent started; make Bloomgate the first -javaagent");
        return;
      }
    }
  }
}
