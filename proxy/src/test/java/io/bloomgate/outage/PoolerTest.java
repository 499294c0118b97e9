package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.PgBouncer;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PgBouncer stands between the application and the server. */
class PoolerTest {
  @ParameterizedTest
  @ValueSource(strings = {"on", "shadow"})
  void nothingStaysOnTheServerConnectionsOfAPoolerInTransactionMode(String mode) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL).set("mode", mode)) {
      rig.executeAsAdmin(
          "ALTER DATABASE "
              + rig.database.name()
              + " SET default_transaction_isolation = serializable");
      try (PgBouncer pooler = new PgBouncer(rig.database, "transaction", 1);
          Connection other = pooler.connect()) {
        String settings = "SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings";
        String before = Rig.ask(other, settings);
        Connection connection = rig.connect(pooler.url());
        rig.await("REFUSED");
        assertThat(rig.reason()).contains("PgBouncer in transaction mode", "direct-url");
        Rig.update(connection, INSERT, "pooled@x");
        assertThat(Rig.finds(connection, "pooled@x")).isTrue();
        assertThat(rig.answers(connection)).isFalse();

        assertThat(Rig.ask(other, settings)).isEqualTo(before).contains("isolation=serializable");
        assertThat(
                Rig.ask(
                    other,
                    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"))
            .isEqualTo("0");
      }
    }
  }

  @Test
  void aPoolerInSessionModeIsAnswered() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL);
        PgBouncer pooler = new PgBouncer(rig.database, "session", 6)) {
      Connection connection = rig.connect(pooler.url());
      Rig.update(connection, INSERT, "pooled@x");
      rig.assertFinds(connection, "ann@example.com", "pooled@x");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"this-jvm", "any"})
  void aPoolerInTransactionModeIsAnsweredWithADirectUrl(String writers) throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL);
        PgBouncer pooler = new PgBouncer(followed.rig.database, "transaction", 1);
        Connection other = pooler.connect()) {
      Rig rig = followed.rig.set("writers", writers).set("direct-url", followed.rig.database.url());
      Connection connection = rig.connect(pooler.url());
      Rig.update(connection, INSERT, "pooled@x");
      rig.awaitAnswers(connection);
      assertThat(Rig.finds(connection, "pooled@x")).isTrue();
      assertThat(
              Rig.ask(
                  other,
                  "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"))
          .isEqualTo("0");
    }
  }

  @Test
  void aPoolerThatMovesUnderOpenConnectionsIsFollowed() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL);
        TestDatabase twin = rig.database.createTwin();
        Relay behind = Relay.to(rig.database);
        Relay direct = Relay.to(rig.database);
        PgBouncer pooler = new PgBouncer(rig.database, behind.port(), "transaction", 2)) {
      twin.execute(rig.createUsers(), Followed.insert("twin@x"));
      Connection connection = rig.set("direct-url", direct.url(rig.database)).connect(pooler.url());
      rig.awaitAnswers(connection);

      behind.leadTo(twin.port());
      behind.cut();
      Eventually.passes(() -> assertThat(rig.reason()).contains("direct-url", "different"));
      assertThat(Rig.finds(connection, "twin@x")).isTrue();
      assertThat(rig.answers(connection)).isFalse();

      direct.leadTo(twin.port());
      Rig.update(connection, INSERT, "moved@x");
      rig.awaitAnswers(connection);
      rig.assertFinds(connection, "twin@x", "moved@x");
    }
  }

  @Test
  void aDirectUrlTakesTheOptionsOfTheApplicationsUrl() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL);
        PgBouncer pooler = new PgBouncer(rig.database, "transaction", 1)) {
      Properties settings = rig.set("direct-url", rig.database.url()).properties();
      String account =
          "&user=" + settings.remove("user") + "&password=" + settings.remove("password");
      try (Connection connection =
          DriverManager.getConnection(
              pooler.url().replace("jdbc:", "jdbc:bloom:") + account, settings)) {
        rig.awaitAnswers(connection);
      }
    }
  }

  @Test
  void aDirectUrlThatNoDriverAcceptsIsNamed() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.set("direct-url", "jdbc:postgresql://127.0.0.1:" + rig.database.port() + "?password=x")
          .connect();
      Eventually.passes(() -> assertThat(rig.reason()).contains("no driver accepts direct-url"));
    }
  }
}
