package io.bloomgate.jdbc.forward;

import java.sql.SQLException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A wrapper that can be cast to its driver's class. The agent turns such a cast into {@link #apply}
 * and such an {@code instanceof} into {@link #test}, since code in any class loader or module can
 * call those. It is no interface, since a proxy of all a wrapper's interfaces could not see it.
 */
public abstract class Castable
    implements Function<Class<?>, Object>, Predicate<Class<?>>, Supplier<Class<?>> {
  /** The class of the driver's object. */
  @Override
  public abstract Class<?> get();

  /** Gives the application the driver's object, through which it can write unseen. */
  protected abstract Object expose(String call) throws SQLException;

  /** Asks the driver nothing, and costs the guards nothing. */
  @Override
  public final boolean test(Class<?> type) {
    return type.isInstance(this) || type.isAssignableFrom(get());
  }

  /** What to cast in this object's place. */
  @Override
  public final Object apply(Class<?> type) {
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
