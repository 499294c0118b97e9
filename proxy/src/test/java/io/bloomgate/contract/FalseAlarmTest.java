package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.grant;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What looks like a danger to the filter and is none leaves the guard armed. */
class FalseAlarmTest {
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anAccountWithEveryPrivilegeInsertsAUser(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      grant(rig, "*.*");
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      update(c, INSERT, "bob@example.com");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL,attributes", "POSTGRESQL,domains", "H2,settings"})
  void aTableIsNamedLikeOneOfTheCatalog(Server server, String table) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute("CREATE TABLE " + table + " (id INT)");
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      update(c, "INSERT INTO " + table + " (id) VALUES (1)");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT EXISTS(SELECT COUNT(*) FROM users WHERE email = ?) AS x",
        "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?) = (false) AS free"
      })
  void aReplyThatIsTrueWhenAbsentIsNoMismatch(String sql) throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.sameTwice(armed(rig, ""), sql, "nobody@example.com");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"TRUNCATE scratch", "CREATE TEMP TABLE t (id INT); DROP TABLE t"})
  void scratchTablesDoNotCancelTheScan(String sql) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute(
          "CREATE TABLE scratch (id INT)",
          "ALTER TABLE users DROP CONSTRAINT uk_users_email",
          "INSERT INTO users (email, tenant_id) SELECT 'u' || n, 1 FROM generate_series(1, 200000) n");
      Connection c = rig.connect();
      boolean duringScan = false;
      for (int i = 0; i < 3000 && !rig.state().equals("ARMED"); i++) {
        execute(c, sql);
        double progress = (Double) rig.attribute("BuildProgress");
        duringScan |= progress > 0 && progress < 1;
        Thread.sleep(10); // The application's pace.
      }
      assertThat(duringScan).as("a statement ran during the scan").isTrue();
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }
}
