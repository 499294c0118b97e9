package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever makes the stream miss a key makes the guard pass, and it comes back by itself. */
class RecoveryTest {
  @OnServersWithLog
  void aKilledStreamAndARestart(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      Connection connection = rig.armed();
      Eventually.until("it streams", () -> !followed.streams().isEmpty());
      String stream = followed.streams().get(0);
      followed.admin(
          rig.isMySql() ? "KILL " + stream : "SELECT pg_terminate_backend(" + stream + ")",
          insert("killed"));
      followed.assertFindsInTime(connection, "killed");
      Eventually.until("it has rebuilt", () -> rig.count("Rebuilds") > 0);

      server.restart();
      followed.outside(insert("restarted"));
      followed.assertFindsInTime(rig.connect(), "killed", "restarted");
    }
  }

  @OnServersWithLog
  void aTransactionOfHalfAMillionRows(Server server) throws Exception {
    try (Followed followed = new Followed(Rig.empty(server))) {
      followed.outside(
          "CREATE TABLE users (id INT, email VARCHAR(9))",
          "CREATE TABLE digits (d INT)",
          "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
      Rig rig = followed.allow("users").rig.set("guard.emails.expected-keys", "600K");
      Connection connection = rig.armed();
      followed.outside(
          "INSERT INTO users SELECT 1, concat('k', a.d, b.d, c.d, e.d, f.d, g.d)"
              + " FROM digits a, digits b, digits c, digits e, digits f, digits g WHERE a.d < 5");
      followed.assertFindsInTime(connection, "k000000", "k499999", "k490909");
      assertThat(rig.count("Keys")).isGreaterThan(490_000);
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @OnServersWithLog
  void aSwapByRenameAndAMovedColumn(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.outside(
          "CREATE TABLE staged (tenant_id INT, id SERIAL PRIMARY KEY, email VARCHAR(99))",
          "INSERT INTO staged (email) VALUES ('swapped')");
      if (!followed.rig.isMySql()) {
        followed.outside("ALTER PUBLICATION bloomgate ADD TABLE staged");
      }
      Connection connection = followed.rig.armed();
      followed.rig.awaitAnswers(connection);
      followed.outside("ALTER TABLE users RENAME TO former", "ALTER TABLE staged RENAME TO users");
      followed.assertFindsInTime(connection, "swapped");
      followed.outside(insert("after"));
      followed.assertFindsInTime(connection, "after");

      followed.outside(
          followed.rig.isMySql()
              ? "/*!50100 ALTER TABLE `users` MODIFY email VARCHAR(99) FIRST */"
              : "ALTER TABLE users ALTER email TYPE VARCHAR(99) USING replace(email, 'after', 'new')",
          insert("moved"));
      followed.assertFindsInTime(connection, "moved", followed.rig.isMySql() ? "after" : "new");
    }
  }

  @OnServersWithLog
  void outsideDdlOnAnotherTableRenewsTheRepliesAndKeepsTheFilter(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      Connection connection = rig.armed();
      String join = "SELECT r.* FROM users u JOIN roles r ON r.user_id = u.id WHERE u.email = ?";
      Eventually.until("the join is answered", () -> rig.same(connection, join, rig.freshKey()));
      followed.outside("ALTER TABLE roles ADD note VARCHAR(9)");
      // New connections, as PostgreSQL fails a prepared statement whose columns have changed.
      rig.oracle().close();
      Connection next = rig.connect();
      Eventually.passes(() -> assertThat(rig.same(next, join, rig.freshKey())).isTrue());
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @Test
  void aPublicationThatIsDroppedNarrowedOrLeft() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Connection connection = followed.rig.armed();
      followed.outside("DROP PUBLICATION bloomgate", insert("dropped"));
      followed.awaitRefusal("CREATE PUBLICATION bloomgate FOR TABLE public.users");
      assertThat(Rig.finds(connection, "dropped")).isTrue();
      followed.obey();
      followed.assertFindsInTime(connection, "dropped");

      followed.admin(
          "BEGIN",
          "ALTER PUBLICATION bloomgate DROP TABLE users",
          insert("left"),
          "ALTER PUBLICATION bloomgate ADD TABLE users",
          "COMMIT");
      followed.assertFindsInTime(connection, "left");

      followed.admin(
          "BEGIN",
          "ALTER PUBLICATION bloomgate SET (publish = 'delete')",
          insert("narrowed"),
          "ALTER PUBLICATION bloomgate SET (publish = 'insert, update')",
          "COMMIT");
      followed.assertFindsInTime(connection, "narrowed");
    }
  }

  @Test
  void aTableThatIsUnloggedForAMomentOrGetsAChild() throws Exception {
    try (Followed followed = new Followed(Rig.empty(Server.POSTGRESQL))) {
      followed.outside(followed.rig.createUsers());
      followed.grantReplication(followed.rig.database.user());
      followed.admin("CREATE PUBLICATION bloomgate FOR ALL TABLES");
      Connection connection = followed.rig.armed();
      followed.outside("ALTER TABLE users SET UNLOGGED", insert("silent"));
      followed.awaitRefusal("SET LOGGED");
      followed.obey();
      followed.assertFindsInTime(connection, "silent");

      followed.outside(
          "CREATE TABLE child (LIKE users)",
          "INSERT INTO child VALUES (9, 'inherited', 1)",
          "ALTER TABLE child INHERIT users");
      Followed.outlastMaxLag();
      assertThat(Rig.finds(connection, "inherited")).isTrue();
      followed.rig.awaitAnswers(connection);
      followed.rig.assertFinds(connection, "inherited");
      followed.outside("INSERT INTO child VALUES (10, 'later', 1)");
      followed.assertFindsInTime(connection, "later");
    }
  }

  @Test
  void postgresRowsOfOddKindsNeedNoRebuildAndTheWalIsLetGo() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      followed.outside(
          "ALTER TABLE users DROP CONSTRAINT uk_users_email, ALTER email TYPE text,"
              + " ALTER email SET STORAGE EXTERNAL, REPLICA IDENTITY FULL");
      Connection connection = followed.rig.armed();
      String large = "toasted".repeat(2000);
      followed.admin(
          insert(large),
          "UPDATE users SET name = 'Same key'",
          "UPDATE users SET email = 'rekeyed' WHERE id = 1",
          "SET session_replication_role = replica",
          insert("replicated"),
          "SELECT pg_logical_emit_message(true, 'other', '999999')");
      followed.assertFindsInTime(connection, large, "rekeyed", "replicated");
      assertThat(followed.rig.count("Rebuilds")).isZero();

      String now = followed.ask("SELECT pg_current_wal_lsn()").get(0);
      String kept = "SELECT 1 FROM pg_replication_slots WHERE temporary AND restart_lsn > '%s'";
      Eventually.until(
          "the slot has moved on",
          () -> {
            followed.admin("CHECKPOINT");
            return !followed.ask(kept.formatted(now)).isEmpty();
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aSessionThatDoesNotLogWholeRows(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.outside(
          "ALTER TABLE users ALTER email SET DEFAULT 'default', ADD doc JSON",
          "UPDATE users SET doc = JSON_OBJECT('a', 'long enough for a partial update', 'b', 1)");
      Connection connection = followed.rig.armed();
      followed.admin("SET binlog_format = STATEMENT", "/* why */ " + insert("statement"));
      followed.assertFindsInTime(connection, "statement");
      followed.admin("SET binlog_row_image = MINIMAL", "INSERT INTO users (tenant_id) VALUES (1)");
      followed.assertFindsInTime(connection, "default");
      String compressible =
          "INSERT INTO users (email, tenant_id, doc)"
              + " VALUES ('compressed', 1, JSON_ARRAY(REPEAT('a', 999)))";
      if (server == Server.MYSQL) {
        followed.admin(
            "SET binlog_row_value_options = PARTIAL_JSON",
            "UPDATE users SET email = 'partial', doc = JSON_SET(doc, '$.b', 2) WHERE id = 1");
        followed.assertFindsInTime(connection, "partial");
        followed.admin("SET binlog_transaction_compression = ON", compressible);
      } else {
        followed.afterwards("SET GLOBAL log_bin_compress = OFF");
        followed.admin(
            "SET GLOBAL log_bin_compress = ON", compressible, "SET GLOBAL log_bin_compress = OFF");
      }
      followed.assertFindsInTime(connection, "compressed");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aNewFileAndOtherTablesRowsNeedNoRebuild(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.setGlobal("max_allowed_packet", "67108864");
      followed.outside(
          "CREATE TABLE files (body LONGBLOB, note TEXT /*M!100301 COMPRESSED*/)",
          "ALTER TABLE users ADD photo LONGBLOB");
      Connection connection = followed.rig.armed();
      String twoPackets = "REPEAT('a', 17000000)";
      followed.admin(
          "FLUSH BINARY LOGS",
          "INSERT INTO files VALUES (" + twoPackets + ", 'note')",
          "INSERT INTO users (email, tenant_id, photo) VALUES ('large', 1, " + twoPackets + ")",
          "FLUSH BINARY LOGS");
      followed.assertFindsInTime(connection, "large");
      assertThat(followed.rig.count("Rebuilds")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aUrlThatCreatesItsDatabaseNeedsNoRebuild(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      String plain = rig.database.url();
      String url = plain + (plain.contains("?") ? "&" : "?") + "createDatabaseIfNotExist=true";
      rig.connect(url);
      rig.await("ARMED");
      Connection later = rig.connect(url);
      followed.outside(insert("created"));
      followed.assertFindsInTime(later, "created");
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @Test
  void aResetBinaryLog() throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL)) {
      Connection connection = followed.rig.armed();
      followed.admin("RESET BINARY LOGS AND GTIDS", insert("reset"));
      followed.assertFindsInTime(connection, "reset");
    }
  }
}
