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

  /** In GBK the second byte of 昞 is a backslash, and in Big5 that of 功. */
  @ParameterizedTest
  @CsvSource({"GBK, 昞", "GB18030, 昞", "GB2312, 李", "Big5, 功", "EUC_KR, 김", "KOI8_R, ж"})
  void aLegacyEncodingIsAnsweredForAsciiKeys(String encoding, String letter) throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      update(rig.oracle(), INSERT, letter + "old");
      Connection c = armed(rig, "?characterEncoding=" + encoding);
      update(c, "INSERT INTO users (name, email, tenant_id) VALUES (?, ?, 1)", letter, "bound");
      execute(c, "INSERT INTO users (name, email, tenant_id) VALUES ('" + letter + "', 'text', 1)");
      rig.assertFinds(c, "bound", "text", letter + "old");
      assertThat(rig.count("Rebuilds")).isZero();

      // The driver sends a question mark for what its encoding lacks.
      update(c, INSERT, letter + "new");
      update(c, INSERT, "ก");
      Connection wide = rig.connect();
      rig.assertFinds(c, letter + "new", "ก");
      rig.assertFinds(wide, letter + "new", ask(wide, "SELECT email FROM users ORDER BY id DESC"));
    }
  }

  @Test
  void aServerThatReadsGbkWhereTheDriverWritesUtf8IsNotAnswered() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      Connection c = armed(rig, "");
      execute(c, "SET NAMES gbk");
      assertThat(rig.answers(c)).isFalse();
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
