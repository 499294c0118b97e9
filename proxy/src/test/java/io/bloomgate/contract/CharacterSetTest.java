package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.plain;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections whose character set is narrower than the column's. */
class CharacterSetTest {
  @ParameterizedTest
  @CsvSource({
    "MYSQL,?characterSetResults=ISO8859_1",
    "MYSQL,?sessionVariables=character_set_results=latin1",
    "MARIADB,?initSql=SET character_set_results=utf8"
  })
  void resultsComeInANarrowCharacterSet(Server server, String options) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute(
          "ALTER TABLE users MODIFY email VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
      String key = "李😀@example.com";
      update(rig.oracle(), INSERT, key);
      try (Connection plain = plain(rig, options)) {
        assertThat(finds(armed(rig, options), key)).isEqualTo(finds(plain, key));
      }
    }
  }

  @Test
  void aNarrowConnectionIsAnsweredForWhatItCanSend() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      Connection c = armed(rig, "");
      execute(c, "SET NAMES latin1");
      update(c, INSERT, "plain@example.com");
      rig.assertFinds(c, "plain@example.com");
      assertThat(rig.count("Rebuilds")).isZero();

      update(c, INSERT, "é@example.com");
      Connection wide = rig.connect();
      String stored = ask(wide, "SELECT email FROM users ORDER BY id DESC");
      assertThat(finds(wide, stored)).isTrue();
      rig.awaitAnswers(wide);
      rig.assertFinds(wide, stored);
      assertThat(rig.count("Rebuilds")).as("the row was read back").isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aPoolSendsSetNamesUtf8(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection c = armed(rig, "");
      execute(c, "SET NAMES utf8");
      assertThat(rig.answers(c)).as("answers").isTrue();
      c.setAutoCommit(false);
      ask(c, "SELECT 1");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }
}
