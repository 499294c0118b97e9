package io.bloomgate.outage;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an account may not ask, or a session has changed, is never taken for granted. */
class UnknownIsNotNoneTest {
  @ParameterizedTest
  @CsvSource({"this-jvm, false", "this-jvm, true", "any, true"})
  void aPreparedBranchThatTheAccountMayNotListIsNotLost(String writers, boolean on84)
      throws Exception {
    try (Followed followed =
        Followed.on(on84 ? Server.MYSQL.createOnSecond() : Server.MYSQL.create())) {
      Rig rig = followed.rig.set("writers", writers);
      followed.outside(
          "XA START 'early'",
          insert("early@x"),
          "DELETE FROM users WHERE id = 1",
          "XA END 'early'",
          "XA PREPARE 'early'");
      assertThatThrownBy(() -> followed.outside("XA RECOVER")).isInstanceOf(SQLException.class);
      Connection connection = rig.armed();
      rig.awaitAnswers(connection);
      assertThat(Rig.finds(connection, "ann@example.com"))
          .as("a row whose delete is undecided")
          .isTrue();

      followed.admin("XA COMMIT 'early'");
      followed.assertFindsInTime(connection, "early@x");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET client_encoding = 'LATIN1'",
        "SET NAMES 'LATIN1'",
        "SELECT set_config('client_encoding', 'LATIN1', false)"
      })
  void aWriteAfterAChangeOfEncodingIsFoundAsItWasStored(String change) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection reader = rig.armed();
      Connection writer = rig.connect(rig.database.url() + "?allowEncodingChanges=true");
      rig.rearm();
      Rig.execute(writer, change);
      Rig.update(writer, Rig.INSERT, "rené");

      String stored = Rig.ask(rig.oracle(), "SELECT email FROM users WHERE email LIKE 'ren%'");
      assertThat(stored).isNotEqualTo("rené");
      assertThat(Rig.finds(reader, stored)).isTrue();
      rig.assertFinds(reader, stored);
    }
  }

  /** MySQL's scan reads the table in ranges of an index, while rows move between them. */
  @ParameterizedTest
  @CsvSource({"MARIADB, true", "MYSQL, true", "MYSQL, false"})
  void aRowThatMovesDuringAScanInRangesIsNotMissed(Server server, boolean byPrimaryKey)
      throws Exception {
    try (Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      rig.addUsers(80_000);
      if (byPrimaryKey) {
        rig.database.execute("ALTER TABLE users DROP INDEX uk_users_email");
      }
      relay.throttle(1_000_000);
      Connection connection = rig.connect(relay.url(rig.database));
      Eventually.until("the first range is being read", () -> relay.replyBytes() > 300_000);
      String last = Rig.ask(rig.oracle(), "SELECT email FROM users ORDER BY id DESC LIMIT 1");
      Rig.update(connection, "UPDATE users SET id = -1 ORDER BY id DESC LIMIT 1");
      assertThat(rig.state()).isEqualTo("BUILDING");
      relay.throttle(0);

      rig.assertFinds(
          connection, last, "user1@example.com", "user40000@example.com", "user9999@example.com");
      assertThat(rig.count("Keys")).isGreaterThan(79_000);
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }
}
