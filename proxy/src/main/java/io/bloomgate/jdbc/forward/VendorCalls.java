package io.bloomgate.jdbc.forward;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Pattern;

/** What is known of the interfaces and methods that drivers add to JDBC. */
public final class VendorCalls {
  private static final Pattern QUERY = Pattern.compile("(get|is|has|have|supports|stores)[A-Z].*");

  /** Neither these nor what they return can run the caller's SQL or change what a name means. */
  private static final Set<String> HARMLESS =
      new HashSet<>(
          Arrays.asList(
              "addDataType",
              "cancelQuery",
              "createArrayOf",
              "disableStreamingResults",
              "enableStreamingResults",
              "escapeIdentifier",
              "escapeLiteral",
              "getEncoding",
              "getLargeObjectAPI",
              "getLocalInfileInputStream",
              "getNotifications",
              "getProperties",
              "getPropertySet",
              "getServerVersion",
              "getTimestampUtils",
              "getTypeInfo",
              "lowerCaseTableNames",
              "ping",
              "pingInternal",
              "setAdaptiveFetch",
              "setDefaultFetchSize",
              "setLocalInfileInputStream",
              "setPrepareThreshold",
              "setQueryTimeout",
              "setUseServerPrepare",
              "versionMeetsMinimum"));

  private VendorCalls() {}

  /** Whether a dialect can follow the SQL that is run through what the method returns. */
  static boolean returnsWatchable(Method method) {
    return method.getName().matches("getCopyAPI|getQueryExecutor");
  }

  /** Any other call counts as a way to write unseen, as {@code execSQLUpdate} is. */
  public static boolean isHarmless(Method method) {
    Class<?> returned = method.getReturnType();
    boolean plainValue =
        (returned.isPrimitive() && returned != void.class)
            || returned.isEnum()
            || returned == String.class
            || returned == Map.class
            || returned == TimeZone.class;
    return HARMLESS.contains(method.getName())
        || (plainValue && QUERY.matcher(method.getName()).matches());
  }

  /** Whether a class in another loader and module may implement the interface. */
  static boolean canImplement(Class<?> type) {
    if (!Modifier.isPublic(type.getModifiers()) || type == Serializable.class) {
      return false;
    }
    try {
      Object module = Class.class.getMethod("getModule").invoke(type);
      String name = type.getName();
      Method isExported = module.getClass().getMethod("isExported", String.class);
      return (Boolean)
              isExported.invoke(module, name.substring(0, Math.max(0, name.lastIndexOf('.'))))
          && !(Boolean) Class.class.getMethod("isSealed").invoke(type);
    } catch (ReflectiveOperationException e) {
      // A JDK from before modules, or from before sealed types.
      return true;
    }
  }
}
