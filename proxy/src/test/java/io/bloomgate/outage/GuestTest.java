package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** Bloomgate's own queries and the application's connections stay out of each other's way. */
class GuestTest {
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

  @ParameterizedTest
  @ValueSource(strings = {"pg_database", "pg_roles", "pg_stat_activity", "pg_prepared_xacts"})
  void aDeniedCatalogLeavesTheApplicationsConnectionClean(String catalog) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.executeAsAdmin("REVOKE SELECT ON " + catalog + " FROM PUBLIC");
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
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void anotherProcessesDdlDoesNotWaitForTheEndOfAScan(Server server) throws Exception {
    // A process reads a collation's weights once, and those bytes would be taken for the scan's.
    try (Rig earlier = Rig.on(server)) {
      earlier.armed();
    }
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
