package com.example.legacy;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.sql.XAConnection;

/**
 * Casts what JDBC gives it to the driver's classes, and writes through the result. A line that
 * starts with # tells who answers, and all others must be the same with and without the agent.
 */
public final class Casts {
  private static final String COUNT = "SELECT COUNT(*) FROM users WHERE email = ?";

  private final Connection reader;

  private Casts(Connection reader) {
    this.reader = reader;
  }

  /** Arguments: the steps to take. */
  public static void main(String[] args) throws Exception {
    try (Connection reader = Database.open()) {
      Casts casts = new Casts(reader);
      casts.arm();
      for (String step : args) {
        Casts.class.getDeclaredMethod(step).invoke(casts);
      }
    }
  }

  private void arm() throws Exception {
    if (!Guards.names().isEmpty()) {
      Guards.rebuild();
      Guards.await("ARMED");
    }
    System.out.println("# " + Users.whoAnswers(reader));
  }

  /** Writes past the wrapper, and closes as the application would. */
  private void write(String key, Connection through, AutoCloseable closed) throws Exception {
    Users.add(through, key);
    boolean atOnce = Users.has(reader, key);
    closed.close();
    arm();
    System.out.println(key + ": " + atOnce + " " + Users.has(reader, key));
  }

  /** Runs the lookup until its reply is known, so that the next one is answered. */
  private static PreparedStatement count(Connection connection) throws SQLException {
    for (int i = 0; ; i++) {
      PreparedStatement count = connection.prepareStatement(COUNT);
      count.setString(1, "absent");
      if (i == 2) {
        return count;
      }
      count.executeQuery().next();
      count.close();
    }
  }

  private static void sayWhoAnswered(long before) throws Exception {
    System.out.println("# " + (Guards.count("Answered") > before ? "filter" : "database"));
  }

  void tests() throws Exception {
    try (PreparedStatement count = count(reader)) {
      System.out.println(
          "instanceof: "
              + DriverClasses.is(reader)
              + DriverClasses.is(count)
              + DriverClasses.is(count.executeQuery())
              + DriverClasses.is((Connection) null));
      DriverClasses.toOtherDriver(reader);
    } catch (ClassCastException e) {
      System.out.println("another driver's class: " + e.getClass());
    }
    System.out.println("# " + Users.whoAnswers(reader));
  }

  /** Keeps no reference to the wrapper, which so never hears of the close. */
  void connection() throws Exception {
    Connection raw = DriverClasses.cast(Database.connect());
    write("connection", raw, raw);
  }

  void deferredStatement() throws Exception {
    Connection connection = Database.connect();
    PreparedStatement raw = (PreparedStatement) DriverClasses.cast(count(connection));
    ResultSet rows = raw.executeQuery();
    System.out.println("bound before the cast: " + rows.next() + rows.getInt(1));
    write("statement", raw.getConnection(), connection);
  }

  void answeredStatement() throws Exception {
    Connection connection = Database.connect();
    PreparedStatement count = count(connection);
    long before = Guards.count("Answered");
    count.execute();
    sayWhoAnswered(before);
    Statement raw = DriverClasses.cast(count);
    System.out.println("executed before the cast: " + raw.getResultSet().next());
    write("executed", raw.getConnection(), connection);
  }

  void answeredResult() throws Exception {
    Connection connection = Database.connect();
    PreparedStatement count = count(connection);
    long before = Guards.count("Answered");
    ResultSet rows = count.executeQuery();
    sayWhoAnswered(before);
    ResultSet raw = DriverClasses.cast(rows);
    System.out.println("one cursor: " + rows.next() + raw.getInt(1) + raw.next() + rows.next());
    write("result", raw.getStatement().getConnection(), connection);
  }

  /** The first lookup of a shape teaches the reply, here with its row read past the wrapper. */
  void learnedResult() throws Exception {
    String sql = "SELECT COUNT(*) AS n FROM users WHERE email = 'absent'";
    try (Connection connection = Database.connect();
        ResultSet rows = connection.createStatement().executeQuery(sql)) {
      DriverClasses.cast(rows).next();
    }
    arm();
    long before = Guards.count("Answered");
    for (int i = 0; i < 2; i++) {
      try (Statement statement = reader.createStatement()) {
        System.out.println("has its row: " + statement.executeQuery(sql).next());
      }
    }
    sayWhoAnswered(before);
  }

  /** Uses the wrappers and the driver's objects of one answered lookup by turns. */
  void byTurns() throws Exception {
    try (Connection connection = Database.connect()) {
      Users.add(connection, "turns");
      PreparedStatement count = count(connection);
      long before = Guards.count("Answered");
      ResultSet first = count.executeQuery();
      sayWhoAnswered(before);
      PreparedStatement raw = (PreparedStatement) DriverClasses.cast(first).getStatement();
      count.setString(1, "turns");
      raw.execute();
      ResultSet second = count.getResultSet();
      System.out.println("by turns: " + first.isClosed() + second.next() + second.getInt(1));
      raw.close();
      System.out.println("closed: " + count.isClosed());
    }
    arm();
  }

  /** PostgreSQL refuses every query here, so the cast must send none. */
  void afterFailure() throws Exception {
    try (Connection connection = Database.connect()) {
      connection.setAutoCommit(false);
      PreparedStatement count = count(connection);
      long before = Guards.count("Answered");
      count.executeQuery();
      sayWhoAnswered(before);
      try (Statement failing = connection.createStatement()) {
        failing.execute("SELECT no_such_column FROM users");
      } catch (SQLException e) {
        DriverClasses.cast(count).close();
      }
      System.out.println("closed after a failure: " + count.isClosed());
      connection.rollback();
    }
    arm();
  }

  /**
   * As Spring's ProxyFactory does. It throws if the application cannot see one of the interfaces.
   */
  void proxied() throws Exception {
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type = reader.getClass(); type != null; type = type.getSuperclass()) {
      interfaces.addAll(Arrays.asList(type.getInterfaces()));
    }
    Connection proxy =
        (Connection)
            Proxy.newProxyInstance(
                Casts.class.getClassLoader(),
                interfaces.toArray(new Class<?>[0]),
                (self, method, arguments) -> method.invoke(reader, arguments));
    System.out.println("# " + Users.whoAnswers(proxy));
  }

  void metaData() throws Exception {
    Connection connection = Database.connect();
    write("metadata", DriverClasses.cast(connection.getMetaData()).getConnection(), connection);
  }

  void xa() throws Exception {
    XAConnection xa = Database.xaSource().getXAConnection();
    XAConnection raw = DriverClasses.cast(xa);
    System.out.println("printed alike: " + xa.toString().equals(raw.toString()));
    write("xa", raw.getConnection(), xa::close);
    XAConnection unused = Database.xaSource().getXAConnection();
    unused.close();
    DriverClasses.cast(unused);
    arm();
  }
}
