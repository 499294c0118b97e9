package io.bloomgate.guard;

import static io.bloomgate.contract.Rig.INSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each fault ends in pass-through with a reason, and then in recovery without a restart. */
class FaultTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void theServerRestarts(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      Connection before = rig.connect(relay.url(rig.database));
      rig.assertFinds(before, "ann@example.com");

      relay.refuse();
      server.restart();
      rig.await("SUSPENDED");
      assertThat(rig.reason()).isNotBlank();
      assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Rig.finds(before, "no@x"));
      rig.database.execute("INSERT INTO users (email, tenant_id) VALUES ('restored@x', 1)");

      relay.accept();
      rig.assertFinds(rig.connect(relay.url(rig.database)), "restored@x");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aCommitThatTimedOutMayStillLand(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      Connection reader = rig.armed();
      Connection writer = rig.connect(relay.url(rig.database));
      writer.setAutoCommit(false);
      Rig.update(writer, INSERT, "late@x");
      writer.setNetworkTimeout(Runnable::run, 200);
      relay.refuse();
      relay.freeze();
      assertThatExceptionOfType(SQLException.class).isThrownBy(writer::commit);
      writer.close();

      rig.rebuild();
      relay.thaw();
      relay.accept();
      Eventually.until("the commit has landed", () -> Rig.finds(rig.oracle(), "late@x"));
      rig.assertFinds(reader, "late@x");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void anOpaqueWriteWhoseConnectionBreaksIsWaitedOut(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      Connection reader = rig.armed();
      Connection writer = rig.connect(relay.url(rig.database));
      writer.setAutoCommit(false);
      Rig.execute(writer, "UPDATE users SET email = CONCAT('old.', email)");
      relay.cut();
      assertThatExceptionOfType(SQLException.class).isThrownBy(writer::commit);

      rig.assertFinds(reader, "ann@example.com");
    }
  }

  @Test
  void aFilterThatDoesNotFitSuspendsUntilItDoes() throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.database.execute(
          "INSERT INTO users (email, tenant_id) SELECT 'u' || x, 1 FROM SYSTEM_RANGE(1, 40000)");
      rig.set("max-memory", "8KB");
      Connection connection = rig.connect();
      rig.await("SUSPENDED");
      assertThat(rig.reason()).contains("max-memory");
      assertThat(rig.answers(connection)).isFalse();

      Rig.execute(connection, "DELETE FROM users WHERE id > 100");
      rig.assertFinds(connection, "ann@example.com");
    }
  }

  @Test
  void aMissingTableIsLookedForOnATimer() throws Exception {
    try (Rig rig = Rig.empty(Server.H2)) {
      Connection connection = rig.connect();
      Eventually.until("it was looked for", () -> rig.reason().contains("not found"));
      assertThat(rig.state()).isEqualTo("BUILDING");

      rig.database.execute(rig.createUsers());
      rig.assertFinds(connection);
    }
  }
}
