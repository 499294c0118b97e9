package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Simulates on ordinary servers what RDS and Aurora log, and how they are administered. */
class ManagedHostTest {
  private static final String AS_STATEMENTS = "SET SESSION binlog_format = STATEMENT";

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void housekeepingInTheLogCausesNoRescan(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      String other = followed.rig.database.user() + "other";
      followed.admin(
          "CREATE TABLE mysql.rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)",
          "CREATE TABLE mysql.rds_sysinfo (name VARCHAR(50), value VARCHAR(50))",
          "CREATE USER " + other,
          "CREATE ROLE " + other + "role",
          "GRANT " + other + "role TO " + other);
      followed.afterwards("DROP TABLE mysql.rds_heartbeat2, mysql.rds_sysinfo");
      List<String> statements =
          new ArrayList<>(
              List.of(
                  "INSERT INTO mysql.rds_heartbeat2(id, value) values (1,1624790516970)"
                      + " ON DUPLICATE KEY UPDATE value = 1624790516970",
                  "INSERT INTO mysql.rds_sysinfo(name, value) values ('innodb_txn_key','Sun Jan')",
                  "DELETE FROM mysql.rds_sysinfo where name = 'innodb_txn_key'",
                  "FLUSH PRIVILEGES",
                  "FLUSH BINARY LOGS",
                  "create table t(k enum('select'))"));
      statements.addAll(
          server == Server.MYSQL
              ? List.of(
                  "SET DEFAULT ROLE ALL TO " + other, "SET PASSWORD FOR " + other + " = 'new'")
              : List.of(
                  "SET DEFAULT ROLE " + other + "role FOR " + other,
                  "SET PASSWORD FOR " + other + " = PASSWORD('new')",
                  "SET STATEMENT max_statement_time = 60 FOR FLUSH TABLES",
                  "SET STATEMENT max_statement_time = 60 FOR ALTER TABLE t ADD n INT",
                  "SET STATEMENT max_statement_time = 60 FOR DELETE FROM mysql.rds_sysinfo"));
      Connection connection = followed.rig.armed();
      List<String> stream = followed.streams();
      for (int i = 0; i < statements.size(); i++) {
        followed.admin(AS_STATEMENTS, statements.get(i));
        followed.outside(insert("after" + i));
        followed.assertFindsInTime(connection, "after" + i);
        assertThat(followed.rig.count("Rebuilds")).as(statements.get(i)).isZero();
        assertThat(followed.streams()).as(statements.get(i)).hasSize(1).isEqualTo(stream);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStatementThatOnlyLooksLikeHousekeepingLosesNoKey(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.admin(
          "CREATE TABLE mysql.rds_monitor (value BIGINT)",
          "CREATE FUNCTION sneak(e TEXT) RETURNS INT BEGIN "
              + Rig.INSERT.replace("?", "e")
              + "; RETURN 1; END");
      followed.afterwards("DROP TABLE mysql.rds_monitor");
      List<String> statements =
          new ArrayList<>(
              List.of(
                  "INSERT INTO mysql.rds_monitor VALUES (sneak('key0'))",
                  "UPDATE mysql.rds_monitor m, users u SET u.email = 'key1' WHERE u.id = 1"));
      if (server == Server.MARIADB) {
        statements.add("SET STATEMENT max_statement_time = 60 FOR " + insert("key2"));
      }
      Connection connection = followed.rig.armed();
      for (int i = 0; i < statements.size(); i++) {
        followed.admin(AS_STATEMENTS, statements.get(i));
        followed.assertFindsInTime(connection, "key" + i);
      }
    }
  }

  /** The relay turns the events that annotate rows into Aurora's, which no replica knows. */
  @ParameterizedTest
  @CsvSource({"100, true", "101, true", "100, false"})
  void anUnknownEventIsSkippedOnlyIfItSaysSo(byte type, boolean ignorable) throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL);
        Relay relay = Relay.to(followed.rig.database)) {
      AtomicInteger changed = new AtomicInteger();
      relay.editReplies(
          (bytes, length) -> {
            // A packet has four bytes of header and one of status before its event.
            for (int at = 0; at + 24 <= length; at += 4 + packetLength(bytes, at)) {
              if (bytes[at + 4] == 0 && bytes[at + 9] == 29 && bytes[at + 10] == 1) {
                bytes[at + 9] = type; // It was ROWS_QUERY, from the server with id 1.
                bytes[at + 22] = (byte) (ignorable ? 0x80 : 0);
                changed.incrementAndGet();
              }
            }
          });
      Rig rig = followed.rig;
      Connection connection = rig.connect(relay.plainTextUrl(rig.database));
      rig.await("ARMED");
      followed.admin("SET binlog_rows_query_log_events = ON", insert("annotated"));
      followed.assertFindsInTime(connection, "annotated");
      assertThat(changed).hasValue(1);
      assertThat(rig.count("Rebuilds")).isEqualTo(ignorable ? 0 : 1);
    }
  }

  private static int packetLength(byte[] bytes, int at) {
    return (bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8 | (bytes[at + 2] & 0xFF) << 16;
  }

  /** Overwrites the start of a variable's value, in the reply to SHOW VARIABLES. */
  private static void pretend(byte[] bytes, int length, String variable, String value) {
    String name = (char) variable.length() + variable;
    int at = new String(bytes, 0, length, ISO_8859_1).indexOf(name);
    if (at >= 0) {
      System.arraycopy(
          value.getBytes(ISO_8859_1), 0, bytes, at + name.length() + 1, value.length());
    }
  }

  @Test
  void theRemedyOnRdsForABinaryLogThatIsOffIsAutomatedBackups() throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL);
        Relay relay = Relay.to(followed.rig.database)) {
      AtomicBoolean off = new AtomicBoolean(true);
      relay.editReplies(
          (bytes, length) -> {
            pretend(bytes, length, "basedir", "/rdsdbbin/");
            pretend(bytes, length, "log_bin", off.get() ? "NO" : "ON");
          });
      Connection connection = followed.rig.connect(relay.plainTextUrl(followed.rig.database));
      followed.awaitRefusal("binary log is off", "automated backups", "cluster's parameter group");
      assertThat(followed.rig.reason()).doesNotContain("log-bin");
      assertThat(followed.rig.answers(connection)).isFalse();
      off.set(false);
      followed.rig.awaitAnswers(connection);
    }
  }

  @Test
  void theRemedyOnRdsForMySqlIsItsParameterGroup() throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL);
        Relay relay = Relay.to(followed.rig.database)) {
      relay.editReplies((bytes, length) -> pretend(bytes, length, "basedir", "/rdsdbbin/"));
      followed.setGlobal("binlog_format", "MIXED");
      Connection connection = followed.rig.connect(relay.plainTextUrl(followed.rig.database));
      followed.awaitRefusal("binlog_format is MIXED", "parameter group");
      assertThat(followed.rig.reason()).doesNotContain("SET GLOBAL");
      followed.admin("SET GLOBAL binlog_format = ROW");
      followed.rig.awaitAnswers(connection);
    }
  }

  @Test
  void theRemedyOnRdsForTheWalLevelIsItsOwnParameter() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      followed.admin("CREATE ROLE rds_replication", "ALTER SYSTEM SET wal_level = replica");
      followed.afterwards("DROP ROLE rds_replication");
      try {
        Server.POSTGRESQL.restart();
        followed.rig.connect();
        followed.awaitRefusal("rds.logical_replication = 1 in the parameter group", "restart");
        assertThat(followed.rig.reason()).doesNotContain("ALTER SYSTEM");
      } finally {
        followed.admin("ALTER SYSTEM RESET wal_level");
        Server.POSTGRESQL.restart();
      }
      followed.rig.awaitAnswers(followed.rig.connect());
    }
  }

  @Test
  void theRemedyOnRdsForPostgresIsItsRole() throws Exception {
    try (Followed followed = new Followed(Rig.on(Server.POSTGRESQL))) {
      followed.admin("CREATE ROLE rds_replication", "CREATE PUBLICATION bloomgate FOR TABLE users");
      followed.afterwards("DROP ROLE rds_replication");
      followed.rig.connect();
      followed.awaitRefusal("GRANT rds_replication TO " + followed.rig.database.user());
      followed.obey();
      // Only RDS lets that role replicate, so here the stream is tried and the server refuses it.
      Eventually.passes(() -> assertThat(followed.rig.reason()).doesNotContain("GRANT"));
    }
  }
}
