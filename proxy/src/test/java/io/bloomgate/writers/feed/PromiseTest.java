package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.contract.Seen;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Others' keys arrive within {@code max-lag}, and this process's at once. */
class PromiseTest {
  @OnServersWithLog
  void noKeyIsLateThroughTheJoinAndRebuildsAndMostLookupsAreAnswered(Server server)
      throws Exception {
    try (Followed followed = Followed.on(server);
        OutsideWriter writer = new OutsideWriter(followed)) {
      Rig rig = followed.rig;
      Eventually.until("the writer runs", () -> writer.commits.size() > 10);
      Connection connection = rig.connect();
      Eventually.until(
          "five rebuilds have ended",
          Followed.PATIENCE,
          () -> {
            assertFindsWhatIsDue(connection, writer);
            if (rig.state().equals("ARMED")) {
              rig.orderRebuild();
            }
            return rig.count("Rebuilds") >= 5;
          });
      // A busy machine may stall the feed for a while, but not in every stretch.
      Eventually.until(
          "over 80% of a second's absent lookups were answered",
          Followed.PATIENCE,
          () -> {
            long before = rig.count("Answered");
            int lookups = 0;
            for (long start = System.nanoTime(); System.nanoTime() - start < 1e9; lookups++) {
              assertFindsWhatIsDue(connection, writer);
              assertThat(Rig.finds(connection, rig.freshKey())).isFalse();
              Thread.sleep(1);
            }
            return rig.count("Answered") - before > 0.8 * lookups;
          });
      assertThat(followed.streams()).hasSize(1);
      List<String> all = followed.ask("SELECT email FROM users WHERE email <> 'old'");
      followed.assertFindsInTime(connection, all.toArray(String[]::new));
    }
  }

  private static void assertFindsWhatIsDue(Connection connection, OutsideWriter writer)
      throws SQLException {
    long due = System.nanoTime() - Followed.MAX_LAG.toNanos();
    while (!writer.commits.isEmpty() && due - writer.commits.element().at() > 0) {
      String key = writer.commits.remove().key();
      assertThat(Rig.finds(connection, key)).as(key).isTrue();
    }
  }

  @OnServersWithLog
  void aSilentNetworkStopsTheAnswersAndCostsNoRebuild(Server server) throws Exception {
    try (Followed followed = Followed.on(server);
        Relay relay = Relay.to(followed.rig.database)) {
      Rig rig = followed.rig;
      // The first login is the one that Bloomgate's own connections use.
      rig.connect(relay.url(rig.database));
      rig.await("ARMED");
      Connection direct = rig.connect();
      followed.rig.awaitAnswers(direct);
      relay.freeze();
      followed.outside(insert("late@example.com"));
      Followed.outlastMaxLag();
      assertThat(Rig.finds(direct, "late@example.com")).isTrue();
      assertThat(rig.answers(direct)).isFalse();
      assertThat(rig.reason()).contains("max-lag");
      assertThat((Double) rig.attribute("LagMillis")).isGreaterThan(100);
      relay.thaw();
      followed.assertFindsInTime(direct, "late@example.com");
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @OnServersWithLog
  void ownWritesThroughTriggersViewsAndProceduresAreExactWithoutARebuild(Server server)
      throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig.set("max-lag", "1m");
      String add = "INSERT INTO users (email, tenant_id) VALUES (address, 1)";
      followed.outside("CREATE VIEW people AS SELECT email, tenant_id FROM users");
      if (rig.isMySql()) {
        followed.outside(
            "CREATE PROCEDURE enrol(address VARCHAR(99)) " + add,
            "CREATE TRIGGER mark BEFORE INSERT ON users FOR EACH ROW"
                + " SET NEW.email = concat(NEW.email, '.org')");
      } else {
        followed.outside(
            "CREATE PROCEDURE enrol(address text) LANGUAGE sql AS $$" + add + "$$",
            "CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS"
                + " $$BEGIN NEW.email := NEW.email || '.org'; RETURN NEW; END$$",
            "CREATE TRIGGER mark BEFORE INSERT ON users FOR EACH ROW EXECUTE FUNCTION mark()");
      }
      Connection connection = rig.armed();
      List<String> ways = List.of(Rig.INSERT, "CALL enrol(?)", "INSERT INTO people VALUES (?, 1)");
      for (int i = 0; i < 60; i++) {
        followed.rig.awaitAnswers(connection);
        connection.setAutoCommit(i % 2 == 0);
        Rig.update(connection, ways.get(i % 3), "own" + i);
        assertThat(Rig.finds(connection, "own" + i + ".org")).isTrue();
        connection.setAutoCommit(true);
        for (int again = 0; again < 20; again++) {
          assertThat(Rig.finds(connection, "own" + i + ".org")).isTrue();
        }
      }
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @OnServersWithLog
  void anOwnKeyIsFoundBeforeItsCommitAlsoRightAfterDdl(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      Connection connection = rig.armed();
      connection.setAutoCommit(false);
      Rig.update(connection, Rig.INSERT, "plain@example.com");
      followed.assertFindsInTime(connection, "plain@example.com");
      connection.setAutoCommit(true);

      Rig.execute(connection, "ALTER TABLE roles ADD note VARCHAR(9)");
      connection.setAutoCommit(false);
      Rig.update(connection, Rig.INSERT, "unread@example.com");
      for (int i = 0; i < 50; i++) {
        assertThat(Rig.finds(connection, "unread@example.com")).isTrue();
        Thread.sleep(10); // At no moment of the inspection that follows may the key go missing.
      }
      connection.setAutoCommit(true);
      followed.assertFindsInTime(connection, "unread@example.com");
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void cascadesAreFollowedWhereTheLogCarriesThem(Server server) throws Exception {
    try (Followed followed = cascading(server)) {
      Connection connection = followed.rig.armed();
      followed.outside("UPDATE accounts SET email = 'outside'");
      followed.assertFindsInTime(connection, "outside");
      connection.setAutoCommit(false);
      Rig.update(connection, "UPDATE accounts SET email = ?", "own");
      assertThat(Rig.finds(connection, "own")).isTrue();
      connection.setAutoCommit(true);
      followed.assertFindsInTime(connection, "own");
    }
  }

  static Followed cascading(Server server) throws SQLException {
    Followed followed = new Followed(Rig.empty(server));
    followed.outside(
        "CREATE TABLE accounts (email VARCHAR(99) PRIMARY KEY)",
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(99),"
            + " FOREIGN KEY (email) REFERENCES accounts (email) ON UPDATE CASCADE)",
        "INSERT INTO accounts VALUES ('first')",
        "INSERT INTO users VALUES (1, 'first')");
    return followed.allow("users");
  }

  @OnServersWithLog
  void aKeyOnItsWayIsNeitherAMismatchNorLearnedAsTheEmptyReply(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig.set("audit-rate", "0.5");
      Connection connection = rig.armed();
      String highest = "SELECT MAX(id) FROM users WHERE email = ?";
      for (int i = 0; i < 100; i++) {
        Rig.execute(rig.oracle(), rig.isMySql() ? "DO 0" : "SET synchronous_commit = off");
        Rig.update(rig.oracle(), Rig.INSERT, "racing" + i);
        Seen.query(connection, highest, "racing" + i);
      }
      Eventually.until("it is answered", () -> rig.same(connection, highest, rig.freshKey()));
      assertThat(rig.count("Mismatches")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anAuditFindsAWriteThatWasKeptOutOfTheLog(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Connection connection = followed.rig.set("audit-rate", "1").armed();
      followed.admin("SET sql_log_bin = 0", insert("unlogged"));
      Eventually.until(
          "the mismatch is counted",
          () -> Rig.finds(connection, "unlogged") && followed.rig.count("Mismatches") > 0);
      followed.rig.await("SHADOW");
    }
  }

  @OnServersWithLog
  void aCountingFilterForgetsNothing(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig.set("guard.emails.filter", "counting");
      Connection connection = rig.armed();
      followed.rig.awaitAnswers(connection);
      Rig.update(connection, "DELETE FROM users WHERE email = ?", "ann@example.com");
      Eventually.until(
          "the deleted key is a false positive",
          () -> !Rig.finds(connection, "ann@example.com") && rig.count("FalsePositives") > 0);
    }
  }
}
