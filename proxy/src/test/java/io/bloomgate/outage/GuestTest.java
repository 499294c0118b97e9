package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.guard.Instance;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.PgBouncer;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Bloomgate leaves the application its connections, its account and its tables. */
class GuestTest {
  private static void admin(Rig rig, String... sql) throws SQLException {
    try (Connection admin = rig.database.connectAsAdmin()) {
      Rig.execute(admin, sql);
    }
  }

  private static long askAdmin(Rig rig, String query) throws SQLException {
    try (Connection admin = rig.database.connectAsAdmin()) {
      return Long.parseLong(Rig.ask(admin, query));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, SET idle_session_timeout = 2000",
    "MARIADB, SET wait_timeout = 2",
    "MYSQL, SET wait_timeout = 2"
  })
  void aConnectionWhoseLookupsAreAllAnsweredDoesNotTimeOut(Server server, String timeout)
      throws Exception {
    try (Rig rig = Rig.on(server);
        Connection control = rig.database.connect()) {
      Connection connection = rig.armed();
      rig.awaitAnswers(connection);
      Rig.execute(connection, timeout);
      Rig.execute(control, timeout);
      long passed = rig.count("Passed");
      long answered = rig.count("Answered");
      for (long end = System.nanoTime() + SECONDS.toNanos(3); System.nanoTime() - end < 0; ) {
        assertThat(Rig.finds(connection, "nobody@x")).isFalse();
        LockSupport.parkNanos(1_000_000);
      }
      assertThat(control.isValid(5)).as("a connection that was really idle").isFalse();
      assertThat(Rig.update(connection, INSERT, "alive@x")).isEqualTo(1);
      assertThat(rig.count("Answered") - answered)
          .isGreaterThan(20 * (rig.count("Passed") - passed));
    }
  }

  @Test
  void aRefusedPasswordIsTriedOnceAndAFreshOneIsTakenUp() throws Exception {
    try (Followed followed = new Followed(Rig.on(Server.MARIADB))) {
      Rig rig = followed.rig;
      rig.useDefaults();
      followed.setGlobal("max_password_errors", "5");
      Connection connection = rig.armed();
      String denials =
          "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'ABORTED_CONNECTS'";
      long before = askAdmin(rig, denials);

      admin(rig, "ALTER USER " + rig.database.user() + " IDENTIFIED BY 'rotated'");
      Rig.execute(connection, "UPDATE users SET email = REVERSE(email)");
      Eventually.passes(() -> assertThat(rig.reason()).contains("refused the login"));
      for (int i = 0; i < 6; i++) {
        Rig.execute(
            connection, "UPDATE users SET email = REVERSE(email)", "ALTER TABLE users COMMENT ''");
        Thread.sleep(300); // Longer than the first pause between two builds.
      }
      assertThat(askAdmin(rig, denials) - before).isEqualTo(1);

      Properties rotated = rig.properties();
      rotated.setProperty("password", "rotated");
      try (Connection fresh =
          DriverManager.getConnection(
              rig.database.url().replace("jdbc:", "jdbc:bloom:"), rotated)) {
        rig.assertFinds(fresh, "moc.elpmaxe@nna");
        rig.assertFinds(connection, "moc.elpmaxe@nna");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "shadow"})
  void nothingStaysOnTheServerConnectionsOfAPoolerInTransactionMode(String mode) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL).set("mode", mode)) {
      admin(
          rig,
          "ALTER DATABASE "
              + rig.database.name()
              + " SET default_transaction_isolation = serializable");
      try (PgBouncer pooler = new PgBouncer(rig.database, "transaction", 1);
          Connection other = pooler.connect()) {
        String settings = "SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings";
        String before = Rig.ask(other, settings);
        Connection connection = rig.connect(pooler.url());
        rig.await("REFUSED");
        assertThat(rig.reason()).contains("PgBouncer in transaction mode");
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
  @ValueSource(strings = {"pg_database", "pg_roles", "pg_stat_activity", "pg_prepared_xacts"})
  void aDeniedCatalogLeavesTheApplicationsConnectionClean(String catalog) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      admin(rig, "REVOKE SELECT ON " + catalog + " FROM PUBLIC");
      DataSource source =
          new PGSimpleDataSource() {
            private static final long serialVersionUID = 1;

            @Override
            public Connection getConnection() throws SQLException {
              Connection connection = rig.database.connect();
              connection.setAutoCommit(false);
              return connection;
            }
          };
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      for (int i = 0; i < 2; i++) {
        try (Connection connection = Bloomgate.wrap(source, settings).getConnection()) {
          assertThat(connection.getAutoCommit()).isFalse();
          // The driver refuses this inside a transaction.
          connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
          Rig.update(connection, INSERT, i + "@x");
          connection.commit();
          assertThat(Rig.finds(connection, i + "@x")).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anHourlyQuotaIsLeftToTheApplication(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      admin(rig, "ALTER USER " + rig.database.user() + " WITH MAX_QUERIES_PER_HOUR 200");
      Connection connection = rig.connect();
      rig.await("REFUSED");
      assertThat(rig.reason()).contains("MAX_QUERIES_PER_HOUR", "rebuild()");
      Thread.sleep(1500); // Polls would have used up the tenth by now.
      for (int i = 0; i < 170; i++) {
        assertThat(Rig.finds(connection, "ann@example.com")).isTrue();
      }

      admin(rig, "ALTER USER " + rig.database.user() + " WITH MAX_QUERIES_PER_HOUR 0");
      rig.orderRebuild();
      rig.assertFinds(rig.connect(), "ann@example.com");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, CONNECTION LIMIT",
    "MARIADB, WITH MAX_USER_CONNECTIONS",
    "MYSQL, WITH MAX_USER_CONNECTIONS"
  })
  void theApplicationGetsEveryConnectionThatItsAccountMayHave(Server server, String limit)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      admin(rig, "ALTER USER " + rig.database.user() + " " + limit + " 3");
      Connection first = rig.connect();
      Eventually.until("Bloomgate has connected", () -> !rig.state().equals("BUILDING"));
      rig.connect();
      Connection third = rig.connect();
      Rig.update(third, INSERT, "third@x");
      assertThat(Rig.finds(first, "third@x")).isTrue();
      Eventually.passes(() -> assertThat(rig.reason()).contains("no connection to spare"));
      assertThat(rig.answers(first)).isFalse();

      admin(rig, "ALTER USER " + rig.database.user() + " " + limit + " 30");
      rig.assertFinds(first, "third@x");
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

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void anotherProcessesDdlDoesNotWaitForTheEndOfAScan(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      rig.addUsers(150_000);
      relay.throttle(1_000_000);
      Connection connection = rig.connect(relay.url(rig.database));
      Eventually.until("the scan is under way", () -> relay.replyBytes() > 300_000);

      rig.database.execute("ALTER TABLE users ADD COLUMN age INT");
      assertThat(relay.replyBytes()).as("of a table of more than 3 MB").isLessThan(2_500_000);

      relay.throttle(0);
      rig.assertFinds(connection, "user1@example.com", "user150000@example.com");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void identifyingAConnectionTakesOneRoundTrip(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        Relay shared = Relay.to(rig.database)) {
      rig.assertFinds(rig.connect(shared.plainTextUrl(rig.database)));
      long[] requests = new long[2];
      for (int i = 0; i < 2; i++) {
        // A relay counts the requests of its first client alone.
        try (Relay counting = Relay.to(rig.database)) {
          shared.leadTo(counting.port());
          String url = shared.plainTextUrl(rig.database);
          Connection connection =
              i == 0
                  ? DriverManager.getConnection(url, rig.database.credentials())
                  : rig.connect(url);
          requests[i] = counting.roundTrips();
          connection.close();
        }
      }
      assertThat(requests[1] - requests[0]).isEqualTo(1);
    }
  }

  @Test
  void aProcessNearTheConnectionLimitKeepsTheLockThatItsPeerReliesOn() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      admin(rig, "ALTER USER " + rig.database.user() + " CONNECTION LIMIT 20");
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
      admin(rig, "ALTER USER " + rig.database.user() + " " + limit + " 5");
      rig.awaitAnswers(rig.connect());
      for (int i = 0; i < 3; i++) {
        rig.connect();
      }
      assertThat(Rig.finds(rig.connect(rig.database.url() + option), "ann@example.com")).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void severalUrlsOrAReconnectingSourceDoNotLockTheAccount(boolean dataSource) throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      String user = rig.database.user();
      admin(rig, "ALTER USER " + user + " FAILED_LOGIN_ATTEMPTS 3 PASSWORD_LOCK_TIME 1");
      MysqlDataSource source = new MysqlDataSource();
      source.setURL(rig.database.url() + "?autoReconnect=true");
      source.setUser(user);
      source.setPassword(rig.database.password());
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      try (Connection connection =
          dataSource ? Bloomgate.wrap(source, settings).getConnection() : rig.connect()) {
        for (int i = 0; i < 3 && !dataSource; i++) {
          rig.connect(rig.database.url() + "?connectionAttributes=pool:p" + i);
        }
        rig.awaitAnswers(connection);
        admin(rig, "ALTER USER " + user + " IDENTIFIED BY 'rotated'");
        Rig.execute(connection, "UPDATE users SET email = REVERSE(REPEAT(email, 2))");
        Eventually.passes(() -> assertThat(rig.reason()).contains("refused the login"));
        DriverManager.getConnection(rig.database.url(), user, "rotated").close();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, ?maxRows=1",
    "MYSQL, ?useCursorFetch=true&defaultFetchSize=10&maxRows=20",
    "MYSQL, ?useServerPrepStmts=true&maxRows=1",
    "MYSQL, ?sessionVariables=max_join_size=10",
    "MARIADB, ?sessionVariables=max_join_size=10"
  })
  void theApplicationsRowLimitsDoNotCutOurQueriesShort(Server server, String options)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.addUsers(100);
      Connection limited = rig.connect(rig.database.url() + options);
      rig.await("ARMED");
      assertThat(rig.count("Keys")).isEqualTo(101);
      assertThat(Rig.finds(limited, "user99@example.com")).isTrue();
    }
  }
}
