package io.bloomgate.contract;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Calls JDBC methods by reflection, and puts what came of each into words that can be compared. */
final class Calls {
  private Calls() {}

  static List<Method> of(Class<?> type, String leftOut) {
    return Arrays.stream(type.getMethods())
        .filter(method -> !method.getName().matches(leftOut))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  /** Passes this number and this text wherever one is wanted. */
  static String outcome(Object target, Method method, int number, String text) {
    Object[] arguments =
        Arrays.stream(method.getParameterTypes())
            .map(type -> argument(type, number, text))
            .toArray();
    try {
      return describe(method.invoke(target, arguments));
    } catch (InvocationTargetException e) {
      return "threw " + e.getCause().getClass().getName() + " " + stateOf(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  static String outcome(Object target, Class<?> type, String name) throws NoSuchMethodException {
    return " then " + name + " " + outcome(target, type.getMethod(name), 0, "");
  }

  private static String stateOf(Throwable thrown) {
    return thrown instanceof SQLException e ? e.getSQLState() : "";
  }

  private static Object argument(Class<?> type, int number, String text) {
    return Map.<Class<?>, Object>of(
            int.class,
            number,
            long.class,
            (long) number,
            boolean.class,
            true,
            String.class,
            text,
            Class.class,
            number == 1 ? Long.class : String.class,
            Map.class,
            Map.of())
        .get(type);
  }

  private static String describe(Object value) {
    if (value instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    }
    if (value instanceof int[] || value instanceof long[] || value instanceof Wrapper) {
      return "an object";
    }
    boolean plain = value instanceof Comparable<?>;
    return value == null ? "null" : value.getClass().getName() + (plain ? " " + value : "");
  }
}
