package io.bloomgate.agent;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which connection, statement and result classes are named by code outside their own
 * library. Such code probably casts, and a wrapper would break it. That price is worth paying for a
 * guard, but not for measuring a database that cannot be guarded.
 */
final class ConcreteCasts {
  private final Set<String> named = ConcurrentHashMap.newKeySet();

  /** Called for each class that each loaded class mentions. */
  void note(String referrer, String internalName) {
    if (!internalName.startsWith("java")
        && (internalName.contains("Connection")
            || internalName.contains("Statement")
            || internalName.contains("ResultSet"))) {
      String name = internalName.replace('/', '.');
      if (!Vendor.library(name).equals(Vendor.library(referrer))) {
        named.add(name);
      }
    }
  }

  /** A class of this connection's driver that the application names, if there is one. */
  @Nullable String affecting(Connection raw) {
    String library = Vendor.library(raw.getClass().getName());
    for (String name : named) {
      if (Vendor.library(name).equals(library) && isJdbcClass(name, raw)) {
        return name;
      }
    }
    return null;
  }

  private static boolean isJdbcClass(String name, Connection raw) {
    try {
      Class<?> type = Class.forName(name, false, raw.getClass().getClassLoader());
      return !type.isInterface()
          && (type.isInstance(raw)
              || Statement.class.isAssignableFrom(type)
              || ResultSet.class.isAssignableFrom(type));
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }
}
