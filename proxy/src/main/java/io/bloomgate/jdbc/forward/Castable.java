package io.bloomgate.jdbc.forward;

import java.sql.SQLException;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A wrapper that can be cast to its driver's class. The agent turns such a cast into {@link #apply}
 * and such an {@code instanceof} into {@link #test}, since code in any class loader or module can
 * call those two.
 */
public interface Castable extends Function<Class<?>, Object>, Predicate<Class<?>> {
  Class<?> driverClass();

  /** Gives the application the driver's object, through which it can write unseen. */
  Object expose(String call) throws SQLException;

  /** Asks the driver nothing, and costs the guards nothing. */
  @Override
  default boolean test(Class<?> type) {
    return type.isInstance(this) || type.isAssignableFrom(driverClass());
  }

  /** What to cast in this object's place. */
  @Override
  default Object apply(Class<?> type) {
    if (type.isInstance(this) || !test(type)) {
      return this;
    }
    try {
      return expose("a cast to " + type.getName());
    } catch (SQLException e) {
      // A deferred prepare has failed, so the application would have met this in prepareStatement.
      throw Forwarder.<RuntimeException>undeclared(e);
    }
  }
}
