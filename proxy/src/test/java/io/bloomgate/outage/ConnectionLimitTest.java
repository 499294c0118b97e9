package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.guard.Instance;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where connections or replication slots are scarce, Bloomgate gives way. */
class ConnectionLimitTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, CONNECTION LIMIT",
    "MARIADB, WITH MAX_USER_CONNECTIONS",
    "MYSQL, WITH MAX_USER_CONNECTIONS"
  })
  void theApplicationGetsEveryConnectionThatItsAccountMayHave(Server server, String limit)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " " + limit + " 3");
      Connection first = rig.connect();
      Eventually.until("Bloomgate has connected", () -> !rig.state().equals("BUILDING"));
      rig.connect();
      Connection third = rig.connect();
      Rig.update(third, INSERT, "third@x");
      assertThat(Rig.finds(first, "third@x")).isTrue();
      Eventually.passes(() -> assertThat(rig.reason()).contains("no connection to spare"));
      assertThat(rig.answers(first)).isFalse();

      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " " + limit + " 30");
      rig.assertFinds(first, "third@x");
    }
  }

  @Test
  void aProcessNearTheConnectionLimitKeepsTheLockThatItsPeerReliesOn() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " CONNECTION LIMIT 20");
      Connection connection = rig.connect();
      rig.awaitAnswers(connection);
      for (int i = 0; i < 14; i++) {
        rig.connect();
      }
      try (Instance peer = new Instance(rig, rig.database.url(), "64m")) {
        peer.ask("insert theirs@x");
        assertThat(Rig.finds(connection, "theirs@x")).isTrue();
        assertThat(rig.reason()).contains("another");
      }
      rig.assertFinds(connection, "theirs@x");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, CONNECTION LIMIT, ?ApplicationName=batch",
    "MARIADB, WITH MAX_USER_CONNECTIONS, ?socketTimeout=60000"
  })
  void bloomgateGivesWayToAnotherUrlOfTheSameServer(Server server, String limit, String option)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " " + limit + " 5");
      rig.awaitAnswers(rig.connect());
      for (int i = 0; i < 3; i++) {
        rig.connect();
      }
      assertThat(Rig.finds(rig.connect(rig.database.url() + option), "ann@example.com")).isTrue();
    }
  }

  @Test
  void theLastTwoReplicationSlotsAreLeftToStandbys() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Eventually.until(
          "earlier tests' slots have gone",
          () -> followed.ask("SELECT 1 FROM pg_replication_slots").isEmpty());
      followed.afterwards(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name LIKE 'standby%'");
      followed.admin(
          "SELECT pg_create_physical_replication_slot('standby' || n) FROM generate_series(3, current_setting('max_replication_slots')::int) n");
      Connection connection = followed.rig.connect();
      followed.awaitRefusal("max_replication_slots");
      assertThat(followed.streams()).isEmpty();

      followed.admin("SELECT pg_drop_replication_slot('standby3')");
      followed.rig.awaitAnswers(connection);
    }
  }
}
