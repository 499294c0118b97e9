package com.example.legacy;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.management.JMException;

/** The guarded table, and what the test applications do with it. */
public final class Users {
  private static final int ABSENT_KEYS = 20;

  private Users() {}

  public static void add(Connection connection, String email) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO users (email) VALUES (?)")) {
      insert.setString(1, email);
      insert.executeUpdate();
    }
  }

  public static boolean has(Connection connection, String email) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement("SELECT 1 FROM users WHERE email = ?")) {
      select.setString(1, email);
      try (ResultSet rows = select.executeQuery()) {
        return rows.next();
      }
    }
  }

  /**
   * Looks up some absent keys and says who answered. A few may be false positives, and the first
   * teaches the guard the reply. More answers than lookups would mean two wrappers.
   */
  public static String whoAnswers(Connection connection) throws SQLException, JMException {
    long answered = -Guards.count("Answered");
    long seen = answered - Guards.count("Passed");
    for (int i = 0; i < ABSENT_KEYS; i++) {
      if (has(connection, "absent" + i + "@example.com")) {
        throw new AssertionError("Found a key that nobody wrote");
      }
    }
    answered += Guards.count("Answered");
    seen += Guards.count("Answered") + Guards.count("Passed");
    if (answered == 0) {
      return "database";
    }
    return answered > ABSENT_KEYS / 2 && seen == ABSENT_KEYS ? "filter" : answered + " of " + seen;
  }

  /**
   * Writes a key through one connection and reads it through another. Prints {@code "NAME:
   * guarded"} when the key reached the filter as it was written, and the filter answers on both.
   */
  public static void check(String name, Connection writer, Connection reader) throws Exception {
    Guards.await("ARMED");
    long rebuilds = Guards.count("Rebuilds");
    String email = name.replaceAll("\\W", "-") + "@example.com";
    add(writer, email);
    String seen =
        (has(reader, email) ? "found" : "LOST")
            + " "
            + whoAnswers(reader)
            + " "
            + whoAnswers(writer)
            + (Guards.count("Rebuilds") == rebuilds ? "" : " rebuilt");
    System.out.println(name + ": " + (seen.equals("found filter filter") ? "guarded" : seen));
  }
}
