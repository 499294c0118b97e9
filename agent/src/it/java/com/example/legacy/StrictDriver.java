package com.example.legacy;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.hsqldb.jdbc.JDBCDataSource;

/**
 * A driver that notices everything. It passes {@code jdbc:strict:} URLs on, and prints each call on
 * the application's connection and its statements, with any monitor that is held meanwhile. It
 * connects through itself, runs a query to fetch metadata, and refuses unknown properties.
 */
public final class StrictDriver extends FakeDriver {
  private static final List<String> calls = new ArrayList<>();
  private static boolean watchNext;

  private StrictDriver() {
    super("Strict");
  }

  public static void main(String[] args) throws Exception {
    DriverManager.registerDriver(new StrictDriver());
    Properties info = Database.credentials();
    if (args.length > 0) {
      info.setProperty("bloomgate.guard.emails.column", "users.email");
    }
    watchNext = true;
    try (Connection connection = Database.setUp(DriverManager.getConnection(Database.URL, info))) {
      if (args.length > 0) {
        Guards.await(args[0]);
      }
      calls.clear();
      work(connection);
    }
    calls.forEach(System.out::println);
  }

  private static void work(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO users VALUES (?)")) {
      insert.setString(1, "ada@example.com");
      insert.execute();
      calls.add("= " + insert.getUpdateCount());
    }
    calls.add("= " + Users.has(connection, "ada@example.com"));
    try (Statement delete = connection.createStatement()) {
      delete.execute("DELETE FROM users WHERE email = 'ada@example.com'");
      calls.add("= " + delete.getUpdateCount());
    }
    calls.add("= " + connection.getMetaData().getUserName());
    connection.commit();
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith("jdbc:strict:");
  }

  @Override
  public Connection connect(String url, Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    for (String name : info.stringPropertyNames()) {
      if (!name.matches("(?i)user|password|ifexists|forbid_creation")) {
        throw new SQLException("Unknown property " + name);
      }
    }
    if (!url.startsWith("jdbc:strict:again:")) {
      return (Inner) DriverManager.getConnection(url.replace("strict:", "strict:again:"), info);
    }
    boolean watched = watchNext;
    watchNext = false;
    String inner = url.replace("strict:again:", "");
    // HSQLDB's data source is a route that the agent leaves alone.
    Connection real =
        inner.startsWith("jdbc:hsqldb:") ? hsqldb(inner) : DriverManager.getConnection(inner, info);
    return (Connection) watch(Inner.class, real, real, watched);
  }

  private static Connection hsqldb(String url) throws SQLException {
    JDBCDataSource source = new JDBCDataSource();
    source.setUrl(url);
    return source.getConnection("sa", "");
  }

  /** Not public, so that no wrapper can pass for one. */
  interface Inner extends Connection {}

  private static Object watch(Class<?> type, Object real, Connection owner, boolean watched) {
    return Proxy.newProxyInstance(
        Inner.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          if (watched && method.getDeclaringClass() != Object.class) {
            calls.add(method.getName() + monitorsHeld());
          }
          if (real instanceof DatabaseMetaData && method.getName().equals("getUserName")) {
            Users.has(owner, "metadata@example.com");
          }
          try {
            Object result = method.invoke(real, arguments);
            Class<?> returned = method.getReturnType();
            return Statement.class.isAssignableFrom(returned) || returned == DatabaseMetaData.class
                ? watch(returned, result, owner, watched)
                : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  /** A virtual thread that waits for the database while it holds a monitor pins its carrier. */
  @SuppressWarnings("deprecation") // Java 8 has no threadId().
  private static String monitorsHeld() {
    long[] self = {Thread.currentThread().getId()};
    MonitorInfo[] held =
        ManagementFactory.getThreadMXBean().getThreadInfo(self, true, false)[0].getLockedMonitors();
    return held.length == 0 ? "" : " under the monitor of " + held[0].getClassName();
  }
}
