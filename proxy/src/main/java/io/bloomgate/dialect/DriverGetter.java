package io.bloomgate.dialect;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a value from a driver's own classes, which we know only by name: the driver may live in any
 * class loader, and its connection may sit inside another wrapper.
 *
 * <p>The caches hang on the connection's class and hold only JDK types, so they pin neither the
 * driver's class loader nor ours.
 */
public final class DriverGetter {
  private static final MethodType GETTER = MethodType.methodType(Object.class, Object.class);

  private final List<String> steps;
  private final String connectionType;

  /** The driver's connection type, as the class loader of a connection or wrapper sees it. */
  private final ClassValue<Optional<Class<?>>> types =
      new ClassValue<Optional<Class<?>>>() {
        @Override
        protected Optional<Class<?>> computeValue(Class<?> seenFrom) {
          return load(seenFrom.getClassLoader());
        }
      };

  private final ClassValue<Optional<MethodHandle>> getters =
      new ClassValue<Optional<MethodHandle>>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          return link(type.getClassLoader());
        }
      };

  /**
   * Each step is {@code class#method}, called on the result of the step before. After the first
   * step, {@code class|formerName#method} allows for a class that was renamed.
   */
  public DriverGetter(String... steps) {
    this.steps = Arrays.asList(steps);
    this.connectionType = steps[0].substring(0, steps[0].indexOf('#'));
  }

  /** Returns the value, or null if this is another driver or the driver will not tell. */
  public @Nullable Object get(Connection c) {
    try {
      Class<?> type = types.get(c.getClass()).orElse(null);
      if (type != null && type.isInstance(c)) {
        return call(type, c);
      }
      if (type == null || !c.isWrapperFor(type)) {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        type = load(context != null ? context : getClass().getClassLoader()).orElse(null);
      }
      if (type != null && c.isWrapperFor(type)) {
        return call(type, c.unwrap(type));
      }
      Connection inner = c.unwrap(Connection.class);
      type = types.get(inner.getClass()).orElse(null);
      return type != null && type.isInstance(inner) ? call(type, inner) : null;
    } catch (Throwable e) { // A method handle declares Throwable.
      return null;
    }
  }

  /** As {@link #get}, but starting from an object of the driver that is no connection. */
  public @Nullable Object of(Object target) {
    try {
      return call(target.getClass(), target);
    } catch (Throwable e) { // A method handle declares Throwable.
      return null;
    }
  }

  /** Returns the value as a number, or -1. */
  public long number(Connection c) {
    Object value = get(c);
    return value instanceof Number ? ((Number) value).longValue() : -1;
  }

  private @Nullable Object call(Class<?> type, Object connection) throws Throwable {
    MethodHandle getter = getters.get(type).orElse(null);
    if (getter == null) {
      return null;
    }
    return (Object) getter.invokeExact(connection);
  }

  private Optional<Class<?>> load(@Nullable ClassLoader loader) {
    try {
      return Optional.of(Class.forName(connectionType, false, loader));
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty();
    }
  }

  private Optional<MethodHandle> link(@Nullable ClassLoader loader) {
    try {
      MethodHandle chain = MethodHandles.identity(Object.class);
      for (String step : steps) {
        int mark = step.indexOf('#');
        Class<?> owner = firstOf(step.substring(0, mark), loader);
        MethodHandle next = handle(owner, step.substring(mark + 1));
        chain = MethodHandles.filterReturnValue(chain, next.asType(GETTER));
      }
      return Optional.of(chain);
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static Class<?> firstOf(String names, @Nullable ClassLoader loader)
      throws ClassNotFoundException {
    int bar = names.indexOf('|');
    try {
      return Class.forName(bar < 0 ? names : names.substring(0, bar), false, loader);
    } catch (ClassNotFoundException e) {
      if (bar < 0) {
        throw e;
      }
      return firstOf(names.substring(bar + 1), loader);
    }
  }

  /** Old drivers have no public way to their transaction's status. */
  private static MethodHandle handle(Class<?> owner, String name)
      throws ReflectiveOperationException {
    Method method;
    try {
      method = owner.getMethod(name);
    } catch (NoSuchMethodException e) {
      method = owner.getDeclaredMethod(name);
      method.setAccessible(true);
    }
    return MethodHandles.publicLookup().unreflect(method);
  }
}
