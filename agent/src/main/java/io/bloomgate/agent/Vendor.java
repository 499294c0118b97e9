package io.bloomgate.agent;

import java.util.Arrays;
import java.util.List;

/** What the agent knows about each driver's classes, by name alone. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are never changed.
enum Vendor {
  /** The TCP server keeps its password in a small database of its own. */
  H2("org.h2.", names("org.h2.jdbc.JdbcConnection"), names("org.h2.server.TcpServer")),

  /** With a login timeout, a task on another thread connects on behalf of {@code connect}. */
  POSTGRESQL(
      "org.postgresql.",
      names("org.postgresql.jdbc.PgConnection"),
      names("org.postgresql.Driver$")),

  MARIADB(
      "org.mariadb.jdbc.",
      names("org.mariadb.jdbc.Connection", "org.mariadb.jdbc.MariaDbConnection"),
      names()),

  /** A multi-host connection opens more as it fails over; version 5 opens one to cancel a query. */
  MYSQL(
      "com.mysql.",
      names("com.mysql.cj.jdbc.ConnectionImpl", "com.mysql.jdbc.ConnectionImpl"),
      names(
          "com.mysql.cj.jdbc.ha.",
          "com.mysql.jdbc.MultiHost",
          "com.mysql.jdbc.LoadBalanc",
          "com.mysql.jdbc.Replication",
          "com.mysql.jdbc.StatementImpl")),

  /** A driver without a dialect, or a wrapper around another driver, such as p6spy. */
  OTHER("", names(), names());

  private static final Vendor[] ALL = values();

  private final String prefix;
  private final List<String> physicalConnections;

  /** Prefixes of the classes that open connections which the application never holds. */
  private final List<String> internals;

  Vendor(String prefix, List<String> physicalConnections, List<String> internals) {
    this.prefix = prefix;
    this.physicalConnections = physicalConnections;
    this.internals = internals;
  }

  static Vendor of(String className) {
    for (Vendor vendor : ALL) {
      if (className.startsWith(vendor.prefix)) {
        return vendor;
      }
    }
    return OTHER;
  }

  /** Whether a database that reports this product name could be guarded through another driver. */
  static boolean hasDialect(String product) {
    return names("H2", "PostgreSQL", "MySQL", "MariaDB").contains(product);
  }

  /** The package that a library's classes share: {@code org.sqlite}, {@code org.apache.derby}. */
  static String library(String className) {
    int end = className.indexOf('.', className.indexOf('.') + 1);
    if (className.startsWith("org.apache.") || className.startsWith("com.ibm.")) {
      end = className.indexOf('.', end + 1);
    }
    return className.substring(0, Math.max(0, end < 0 ? className.lastIndexOf('.') : end));
  }

  /** The vendors' own pools are left alone like any other pool: the wrapper belongs below them. */
  boolean isDataSource(String className) {
    return this != OTHER
        && className.contains("DataSource")
        && !className.endsWith("PoolingDataSource")
        && !className.endsWith("MariaDbPoolDataSource");
  }

  /** Whether every session with the database begins in this class's constructor. */
  boolean isPhysicalConnection(String className) {
    return physicalConnections.contains(className);
  }

  boolean isInternal(String className) {
    if (this == OTHER) {
      // Its data sources are not hooked, and usually cast what its driver returns.
      return className.contains("DataSource") || className.contains("Connection");
    }
    return internals.stream().anyMatch(className::startsWith);
  }

  private static List<String> names(String... names) {
    return Arrays.asList(names);
  }
}
