package io.bloomgate.jdbc.forward;

import io.bloomgate.jdbc.Facade;
import io.bloomgate.runtime.Loaders;
import java.sql.Wrapper;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The generated subclasses of one {@link Facade}: one for each class of the driver that it stands
 * in for, with all of that class's interfaces, so that casts to a vendor's interfaces keep working.
 */
public final class Forwarding {

  private static final class Generated {
    final Class<?> driverClass;
    final Forwarder.Factory factory;

    Generated(Class<?> driverClass, Forwarder.Factory factory) {
      this.driverClass = driverClass;
      this.factory = factory;
    }
  }

  private final Class<? extends Wrapper> base;

  // A cache must not keep an undeployed application alive. So we hold the factories of drivers that
  // outlive us, and any other driver's class holds its own.
  private volatile Generated[] forOlderDrivers = {};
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
    Forwarder.Factory known = find(driverClass);
    if (known != null) {
      return known;
    }
    return Loaders.outlivesUs(driverClass.getClassLoader())
        ? generate(driverClass)
        : forYoungerDrivers.get(driverClass);
  }

  /** An application has a driver or two, so a search is quicker than a hash. */
  private Forwarder.@Nullable Factory find(Class<?> driverClass) {
    for (Generated known : forOlderDrivers) {
      if (known.driverClass == driverClass) {
        return known.factory;
      }
    }
    return null;
  }

  private Forwarder.Factory generate(Class<?> driverClass) {
    // Outside the monitor: loading classes takes the locks of their loaders.
    Forwarder.Factory made = new Forwarder(base, driverClass).load();
    synchronized (this) {
      Forwarder.Factory first = find(driverClass);
      if (first != null) {
        return first;
      }
      Generated[] more = Arrays.copyOf(forOlderDrivers, forOlderDrivers.length + 1);
      more[more.length - 1] = new Generated(driverClass, made);
      forOlderDrivers = more;
      return made;
    }
  }
}
