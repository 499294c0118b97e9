package com.example.legacy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Properties;
import javax.management.JMException;
import javax.management.ObjectName;

/** Runs until its input ends, and replies to each line with one. A line is SQL or a question. */
public final class Console {
  private Console() {}

  public static void main(String[] args) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Connection connection = Database.open()) {
      for (String line; (line = in.readLine()) != null; ) {
        System.out.println(reply(connection, line));
      }
    }
  }

  @SuppressWarnings("StatementSwitchToExpressionSwitch") // This is also compiled as Java 8.
  private static Object reply(Connection connection, String line) throws Exception {
    switch (line) {
      case "who answers":
        return Users.whoAnswers(connection);
      case "state":
        return Guards.text("State");
      case "rebuilds":
        return Guards.count("Rebuilds");
      case "footprint":
        return connection.getClass().getName() + " " + Guards.threads() + " " + Guards.names();
      case "agent":
        return agent("State") + " " + agent("Reason");
      case "connect otherwise":
        Properties info = Database.credentials();
        info.setProperty("LOCK_TIMEOUT", "4321");
        try (Connection other = DriverManager.getConnection(Database.URL, info)) {
          return other.isValid(1);
        }
      default:
        try (Statement statement = connection.createStatement()) {
          return statement.execute(line) ? statement.getResultSet().next() : "done";
        }
    }
  }

  private static Object agent(String attribute) {
    try {
      return ManagementFactory.getPlatformMBeanServer()
          .getAttribute(new ObjectName("io.bloomgate:type=Agent"), attribute);
    } catch (JMException e) {
      return "none";
    }
  }
}
