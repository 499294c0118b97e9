package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.outcome;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Habits.Step;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server's peculiar replies to ordinary statements are the same with a guard. */
class ServerQuirksTest {
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void foundRowsAfterALookup(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Step step =
          c -> {
            finds(c, "ann@example.com");
            finds(c, "nobody@example.com");
            return ask(c, "SELECT FOUND_ROWS()");
          };
      assertThat(outcome(armed(rig, ""), step)).isEqualTo(outcome(rig.oracle(), step));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void rowCountAfterALookupAndABatch(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Step step =
          c -> {
            finds(c, "nobody@example.com");
            try (Statement batch = c.createStatement()) {
              batch.addBatch("INSERT INTO roles (user_id, name) VALUES (1, 'a'), (1, 'b')");
              batch.executeBatch();
            }
            return ask(c, "SELECT ROW_COUNT()");
          };
      Connection guarded = armed(rig, "");
      long before = rig.count("Answered");
      assertThat(outcome(guarded, step)).isEqualTo(outcome(rig.oracle(), step));
      assertThat(rig.count("Answered")).isEqualTo(before + 1);
    }
  }

  @Test
  void aDateThatMySqlRejects() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      rig.database.execute("ALTER TABLE users ADD born DATE");
      Connection c = armed(rig, "");
      String sql = LOOKUP + " AND born = ?";
      assertThat(rig.sameTwice(c, sql, "nobody@example.com", "2020-01-01")).isTrue();
      rig.same(c, sql, "nobody@example.com", "31/12/2020");
    }
  }

  @Test
  void oracleModeStoresTheDefaultForAnEmptyString() throws Exception {
    try (Rig rig = Rig.empty(Server.H2)) {
      rig.database.execute(
          "SET MODE Oracle",
          "CREATE TABLE users (id INT, email VARCHAR(50) DEFAULT 'none' DEFAULT ON NULL, tenant_id INT)");
      Connection c = armed(rig, "");
      update(c, INSERT, "");
      assertThat(finds(c, "none")).isEqualTo(finds(rig.oracle(), "none"));
    }
  }

  @Test
  void aDeleteRemovesOnlySomeRowsOfAKey() throws Exception {
    try (Rig rig = Rig.empty(Server.MARIADB).set("guard.emails.filter", "counting")) {
      rig.database.execute(
          "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(50))",
          "CREATE TABLE orders (user_id INT, FOREIGN KEY (user_id) REFERENCES users (id))",
          "INSERT INTO users VALUES (1, 'a'), (2, 'b')",
          "INSERT INTO orders VALUES (1)");
      Connection c = armed(rig, "");
      update(c, "UPDATE users SET email = ?", "gone");
      update(c, "DELETE IGNORE FROM users WHERE email = ?", "gone");
      assertThat(finds(c, "gone")).isEqualTo(finds(rig.oracle(), "gone"));
    }
  }
}
