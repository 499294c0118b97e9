package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.execute;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Steps of the tests that do what old applications do, with the plain driver as the oracle. */
final class Habits {
  private Habits() {}

  interface Step {
    Object on(Connection c) throws Exception;
  }

  static String outcome(Connection c, Step step) {
    try {
      return String.valueOf(step.on(c));
    } catch (Exception e) {
      return "threw " + e.getClass().getSimpleName() + " " + e.getMessage();
    }
  }

  static Connection armed(Rig rig, String options) throws Exception {
    Connection c = rig.connect(rig.database.url() + options);
    rig.await("ARMED");
    assertThat(rig.answers(c)).as("answers").isTrue();
    return c;
  }

  static Connection plain(Rig rig, String options) throws SQLException {
    return DriverManager.getConnection(rig.database.url() + options, rig.database.credentials());
  }

  static void grant(Rig rig, String on) throws SQLException {
    String[] account = ask(rig.oracle(), "SELECT CURRENT_USER()").split("@", -1);
    try (Connection admin = rig.database.connectAsAdmin()) {
      execute(admin, "GRANT ALL ON " + on + " TO '" + account[0] + "'@'" + account[1] + "'");
    }
  }

  /** Makes a second schema whose users table holds bob, and returns its name. */
  static String otherSchema(Rig rig) throws SQLException {
    String other = rig.isH2() ? "OTHER" : rig.database.name() + "other";
    if (rig.isMySql()) {
      grant(rig, other + ".*");
    }
    rig.database.execute(
        "CREATE SCHEMA " + other,
        "CREATE TABLE " + other + ".users (id BIGINT, email VARCHAR(255))",
        "INSERT INTO " + other + ".users VALUES (7, 'bob@example.com'), (8, 'ann@example.com')");
    return other;
  }

  static void moveTo(Rig rig, Connection c, String schema) throws SQLException {
    if (rig.isMySql()) {
      c.setCatalog(schema);
    } else {
      c.setSchema(schema);
    }
  }
}
