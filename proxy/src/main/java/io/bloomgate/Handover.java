package io.bloomgate;

import io.bloomgate.runtime.Log;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Passes calls from the application's copy of Bloomgate to the agent's. Left to themselves the two
 * would wrap each connection twice, and each take the other for a second writer.
 */
final class Handover {
  private final Class<?> gateway;

  private Handover(Class<?> gateway) {
    this.gateway = gateway;
  }

  /** Null in the agent's own copy, and in a JVM without the agent. */
  static @Nullable Handover find(Runnable ifAgentFailed) {
    try {
      Class<?> premain = ClassLoader.getSystemClassLoader().loadClass("io.bloomgate.agent.Premain");
      ClassLoader agent = (ClassLoader) premain.getField("loader").get(null);
      if (agent == Handover.class.getClassLoader()) {
        return null;
      }
      if (agent != null && premain.getField("hooks").get(null) != null) {
        return new Handover(agent.loadClass("io.bloomgate.Gateway"));
      }
      if (premain.getField("attached").getBoolean(null)) {
        ifAgentFailed.run();
      }
      return null;
    } catch (ReflectiveOperationException | SecurityException e) {
      return null;
    }
  }

  /** For the methods that throw nothing themselves. */
  void tell(String name, Object... arguments) {
    try {
      call(name, arguments);
    } catch (SQLException e) {
      Log.warn(String.valueOf(e.getMessage()));
    }
  }

  /** Calls the public method of that name, which {@link Gateway} must not overload. */
  Object call(String name, @Nullable Object... arguments) throws SQLException {
    try {
      for (Method method : gateway.getMethods()) {
        if (method.getName().equals(name)) {
          return method.invoke(null, arguments);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      if (cause instanceof SQLException) {
        throw (SQLException) cause;
      }
      if (cause instanceof Error) {
        throw (Error) cause;
      }
      throw cause instanceof RuntimeException
          ? (RuntimeException) cause
          : new IllegalStateException(cause);
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new SQLException(
          "Bloomgate's agent and its driver are of different versions. Use one version of both.",
          "08001",
          e);
    }
  }
}
