package io.bloomgate.jdbc.forward;

import io.bloomgate.database.Loaders;
import io.bloomgate.jdbc.Facade;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The generated subclasses of one {@link Facade}: one for each class of the driver that it stands
 * in for, with all of that class's interfaces, so that casts to a vendor's interfaces keep working.
 */
public final class Forwarding {
  /** Calls a generated constructor with as many of the arguments as it takes. */
  public interface Factory {
    Object create(Object first, @Nullable Object second, @Nullable Object third);
  }

  private final Class<? extends Facade> base;

  // Each map is held by the side that lives longer, so neither keeps an undeployed application.
  private final Map<Class<?>, Factory> forOlderDrivers = new ConcurrentHashMap<>();
  private final ClassValue<Factory> forYoungerDrivers =
      new ClassValue<Factory>() {
        @Override
        protected Factory computeValue(Class<?> driverClass) {
          return new Forwarder(base, driverClass).load();
        }
      };

  public Forwarding(Class<? extends Facade> base) {
    this.base = base;
  }

  public Factory to(Class<?> driverClass) {
    Factory known = forOlderDrivers.get(driverClass);
    if (known != null) {
      return known;
    }
    return Loaders.outlivesUs(driverClass.getClassLoader())
        ? forOlderDrivers.computeIfAbsent(driverClass, type -> new Forwarder(base, type).load())
        : forYoungerDrivers.get(driverClass);
  }
}
