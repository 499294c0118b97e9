package com.example.modern;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.example.legacy.Database;
import com.example.legacy.Guards;
import com.example.legacy.Users;
import io.bloomgate.Bloomgate;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** Brings its own copy of Bloomgate, and names its guards in code. */
public final class Together {
  private static final String PREFIXED = Database.URL.replace("jdbc:", "jdbc:bloom:");

  private Together() {}

  public static void main(String[] args) throws Exception {
    MetricRegistry own = new MetricRegistry();
    own.register("db", Bloomgate.metrics());
    try (Connection prefixed = Database.setUp(prefixed("guard.emails.column"));
        Connection plain = Database.connect();
        Connection wrapped = wrapped()) {
      Users.check("prefix", prefixed, wrapped);
      Users.check("wrap", wrapped, prefixed);
      Users.add(plain, "plain@example.com");
      System.out.println("plain write found: " + Users.has(prefixed, "plain@example.com"));
      System.out.println("MBeans: " + Guards.names().size());
      Counter answered =
          own.getCounters((name, metric) -> name.endsWith(".answered")).values().iterator().next();
      System.out.println("metrics agree: " + (answered.getCount() == Guards.count("Answered")));
      try {
        prefixed("guard.emails.colum").close();
      } catch (SQLException e) {
        System.out.println("bad setting thrown: " + e.getMessage().contains("emails.column"));
      }

      Bloomgate.shutdown();
      System.out.println("after shutdown: " + Guards.names() + Guards.threads() + own.getNames());
      try (Connection fresh = wrapped()) {
        Guards.await("ARMED");
        Users.add(plain, "late@example.com");
        System.out.println("old connection's write found: " + Users.has(fresh, "late@example.com"));
        Users.check("afresh", fresh, fresh);
      }
    }
  }

  private static Connection prefixed(String setting) throws SQLException {
    Properties info = Database.credentials();
    info.setProperty("bloomgate." + setting, "users.email");
    return DriverManager.getConnection(PREFIXED, info);
  }

  private static Connection wrapped() throws Exception {
    Properties settings = new Properties();
    settings.setProperty("guard.emails.column", "users.email");
    return Bloomgate.wrap(Database.dataSource(), settings).getConnection();
  }
}
