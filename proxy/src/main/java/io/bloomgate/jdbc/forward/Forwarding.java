package io.bloomgate.jdbc.forward;

import io.bloomgate.jdbc.Facade;
import io.bloomgate.runtime.Loaders;
import java.sql.Wrapper;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The generated subclasses of one {@link Facade}: one for each class of the driver that it stands
 * in for, with all of that class's interfaces, so that casts to a vendor's interfaces keep working.
 */
public final class Forwarding {

  private final Class<? extends Wrapper> base;

  // A cache must not keep an undeployed application alive. So we hold the factories of drivers that
  // outlive us, and any other driver's class holds its own.
  private final Map<Class<?>, Forwarder.Factory> forOlderDrivers = new ConcurrentHashMap<>();
  private final ClassValue<Forwarder.Factory> forYoungerDrivers =
      new ClassValue<Forwarder.Factory>() {
        @Override
        protected Forwarder.Factory computeValue(Class<?> driverClass) {
          return new Forwarder(base, driverClass).load();
        }
      };

  public Forwarding(Class<? extends Wrapper> base) {
    this.base = base;
  }

  public Forwarder.Factory to(Class<?> driverClass) {
    Forwarder.Factory known = forOlderDrivers.get(driverClass);
    if (known != null) {
      return known;
    }
    return Loaders.outlivesUs(driverClass.getClassLoader())
        ? forOlderDrivers.computeIfAbsent(driverClass, type -> new Forwarder(base, type).load())
        : forYoungerDrivers.get(driverClass);
  }
}
