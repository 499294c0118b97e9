package io.bloomgate.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SecondProcessTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aRollingDeployLosesNoKeyEvenIfOneSideIsKilled(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      assertThat(rig.answers(connection)).isTrue();

      try (Instance successor = new Instance(rig, "64m")) {
        assertThat(successor.ask("insert theirs@x")).isEqualTo("1");
        assertThat(Rig.finds(connection, "theirs@x")).isTrue();
        assertThat(rig.state()).isEqualTo("SUSPENDED");
        assertThat(rig.answers(connection)).isFalse();

        assertThat(successor.ask("find ours@x")).isEqualTo("false");
        Rig.update(connection, Rig.INSERT, "ours@x");
        assertThat(successor.ask("find ours@x")).isEqualTo("true");
        successor.ask("execute BEGIN");
        successor.ask("insert uncommitted@x");
      }

      rig.assertFinds(connection, "theirs@x", "ours@x");
      assertThat(Rig.finds(connection, "uncommitted@x")).isFalse();
    }
  }

  @Test
  void aPeerThatStartedBeforeTheTableExistedIsSeenAtItsFirstWrite() throws Exception {
    try (Rig rig = Rig.empty(Server.POSTGRESQL).set("mode", "off");
        Relay relay = Relay.to(rig.database);
        Instance early = new Instance(rig, relay.url(rig.database), "64m")) {
      early.ask("execute SELECT 1");
      // An inspection has a connection to itself, and closes it at its end.
      Eventually.until("the peer has looked for the table in vain", () -> relay.ended() > 0);
      rig.database.execute("CREATE SCHEMA app", "SET search_path = app", rig.createUsers());
      Connection connection = rig.set("mode", "on").connect();
      connection.setSchema("app");
      // Had the peer found the table, it would be on the roster and nothing would be answered.
      rig.awaitAnswers(connection);

      early.ask("execute SET search_path = app");
      assertThat(early.ask("insert theirs@x")).isEqualTo("1");
      assertThat(Rig.finds(connection, "theirs@x")).isTrue();
      assertThat(rig.answers(connection)).isFalse();
    }
  }

  @Test
  void aMillionTextsAndAMillionKeysInOneTransactionFitASmallHeap() throws Exception {
    try (Rig rig = Rig.empty(Server.MARIADB)) {
      rig.database.execute("CREATE TABLE users (id INT, email VARCHAR(20), tenant_id INT)");
      try (Instance instance = new Instance(rig, "64m")) {
        assertThat(instance.ask("write-keys 1000000")).isEqualTo("done");
        assertThat(instance.ask("prepare-distinct 1000000")).isEqualTo("done");
        assertThat(instance.ask("find 10999999")).isEqualTo("true");
      }
    }
  }
}
