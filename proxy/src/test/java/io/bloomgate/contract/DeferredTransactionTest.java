package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A transaction whose lookups are all answered reaches no server, and nothing else can tell. */
@ParameterizedClass
@EnumSource(Server.class)
class DeferredTransactionTest extends Contract {
  private static final int H2_SNAPSHOT = 6;
  private static final int SEEDS = Integer.getInteger("deferred.seeds", 4);

  private HikariDataSource pool(boolean guarded, boolean autoCommit) {
    HikariConfig config = new HikariConfig();
    String url = rig.database.url();
    config.setJdbcUrl(guarded ? url.replace("jdbc:", "jdbc:bloom:") : url);
    config.setDataSourceProperties(guarded ? rig.properties() : rig.database.credentials());
    config.setMaximumPoolSize(1);
    config.setAutoCommit(autoCommit);
    // An eviction closes the connection on another thread, at a time that no seed decides.
    config.setExceptionOverride(
        new SQLExceptionOverride() {
          @java.lang.Override
          public Override adjudicate(SQLException failure) {
            return Override.DO_NOT_EVICT;
          }
        });
    return new HikariDataSource(config);
  }

  /** The calls that Spring makes for a read-only transaction. */
  private static void lookUp(Connection connection) throws SQLException {
    connection.setReadOnly(true);
    boolean restore = connection.getAutoCommit();
    if (restore) {
      connection.setAutoCommit(false);
    }
    assertThat(finds(connection, rig.freshKey())).isFalse();
    connection.commit();
    if (restore) {
      connection.setAutoCommit(true);
    }
    connection.setReadOnly(false);
    assertThat(connection.getWarnings() == null).isTrue();
  }

  /** Leaves the driver read-only and without auto-commit, and the opposite held back. */
  private static void leaveCallsHeld(Connection connection) throws SQLException {
    for (int i = 0; i < 3; i++) {
      lookUp(connection);
    }
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    assertThat(finds(connection, "ann@example.com")).isTrue();
    connection.commit();
    connection.setAutoCommit(true);
    connection.setReadOnly(false);
  }

  @Test
  void randomCallsGiveWhatThePlainDriverGives() throws Exception {
    migrate("CREATE TABLE notes (name VARCHAR(20))");
    long answered = rig.count("Answered");
    int lookups = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      // A pool answers some getters itself, so half of the runs go without one.
      boolean pooled = seed % 2 == 0;
      try (HikariDataSource plainPool = pooled ? pool(false, seed % 4 == 0) : null;
          HikariDataSource pool = pooled ? pool(true, seed % 4 == 0) : null) {
        FramedCalls.Source plain = pooled ? plainPool::getConnection : rig.database::connect;
        List<String> expected = new FramedCalls(rig, plain, seed, "p" + seed).run(250);
        FramedCalls calls =
            new FramedCalls(rig, pooled ? pool::getConnection : rig::connect, seed, "g" + seed);
        List<String> seen = calls.run(250);
        for (int i = 0; i < expected.size(); i++) {
          assertThat(seen.get(i))
              .as("seed %d, after %s", seed, expected.subList(Math.max(0, i - 30), i))
              .isEqualTo(expected.get(i));
        }
        lookups += calls.absentLookups;
      }
    }
    assertThat(rig.count("Answered") - answered).isGreaterThan(lookups * 3L / 4);
  }

  @Test
  void aThousandTransactionsCostAFewCommands() throws Exception {
    assumeTrue(rig.isMySql());
    for (boolean autoCommit : new boolean[] {true, false}) {
      long answered = rig.count("Answered");
      assertThat(commands(true, autoCommit, 1000)).isLessThan(150);
      assertThat(rig.count("Answered") - answered).isGreaterThan(950);
    }
  }

  @Test
  void everyCallIsSentWhileNoGuardIsOnOrIfTheSettingSaysSo() throws Exception {
    assumeTrue(rig.isMySql());
    long plain = commands(false, true, 20);
    try {
      for (String mode : List.of("off", "shadow", "compare")) {
        rig.setMode(mode);
        long answered = rig.count("Answered");
        assertThat(commands(true, true, 20))
            .as(mode)
            .isGreaterThanOrEqualTo(plain - 2 * (rig.count("Answered") - answered));
      }
    } finally {
      rig.setMode("on");
    }
    configure("defer-transactions", "false");
    rig.await("ARMED");
    assertThat(commands(true, true, 20)).isBetween(plain - 2 * 20, plain - 10);
  }

  /** What the server has counted for so many transactions. */
  private long commands(boolean guarded, boolean autoCommit, int transactions) throws Exception {
    try (HikariDataSource pool = pool(guarded, autoCommit)) {
      long before = questions(pool);
      for (int i = 0; i < transactions; i++) {
        try (Connection connection = pool.getConnection()) {
          lookUp(connection);
        }
      }
      return questions(pool) - before;
    }
  }

  private static long questions(HikariDataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SHOW SESSION STATUS LIKE 'Questions'")) {
      row.next();
      return row.getLong(2);
    }
  }

  @Test
  void onlyValidationReachesTheServerAndItNoticesADeadLink() throws Exception {
    assumeTrue(server != Server.H2);
    rig.restart();
    try (Relay relay = Relay.to(rig.database)) {
      Connection connection = rig.connect(relay.url(rig.database));
      rig.rearm();
      Connection unused = rig.connect(relay.url(rig.database));
      leaveCallsHeld(unused);
      leaveCallsHeld(connection);
      long before = relay.requests();
      long answered = rig.count("Answered");
      lookUp(connection);
      connection.setNetworkTimeout(Runnable::run, connection.getNetworkTimeout());
      assertThat(rig.count("Answered")).isEqualTo(answered + 1);
      assertThat(relay.requests()).isEqualTo(before);
      assertThat(connection.isValid(5)).isTrue();
      assertThat(relay.requests()).isGreaterThan(before);

      relay.refuse();
      relay.cut();
      assertThat(connection.isValid(5)).isFalse();
      assertThatThrownBy(() -> lookUp(connection)).isInstanceOf(SQLException.class);
      if (rig.isMySql()) {
        unused.close();
      }
      relay.accept();
    } finally {
      rig.restart();
    }
  }

  @Test
  void theDriversOwnConnectionIsUpToDateFromTheMomentItIsHandedOut() throws Exception {
    Class<?> type = rig.oracle().getClass();
    leaveCallsHeld(app);
    Connection own = (Connection) app.unwrap(type);
    assertThat(own.getAutoCommit()).isTrue();
    assertThat(own.isReadOnly()).isFalse();
    for (boolean on : new boolean[] {false, true, false}) {
      app.setAutoCommit(on);
      assertThat(own.getAutoCommit()).isEqualTo(on);
    }
    own.setAutoCommit(true);
    assertThat(app.getAutoCommit()).isTrue();
  }

  @Test
  void aRowChangedThroughAnOldResultIsCommitted() throws Exception {
    int holds = ResultSet.HOLD_CURSORS_OVER_COMMIT;
    ResultSet row =
        app.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE, holds)
            .executeQuery("SELECT id, name FROM roles");
    row.next();
    row.updateString(2, "changed");
    leaveCallsHeld(app);
    row.updateRow();
    assertThat(ask(rig.oracle(), "SELECT name FROM roles")).isEqualTo("changed");
  }

  @Test
  void aSnapshotThatTheDriversOwnQueryTookEndsWithTheCommit() throws Exception {
    assumeTrue(rig.isH2());
    PreparedStatement old = app.prepareStatement("SELECT 1");
    app.setTransactionIsolation(H2_SNAPSHOT);
    app.setAutoCommit(false);
    List<Action> queries =
        List.of(
            () -> app.isValid(5),
            () -> old.setQueryTimeout(9),
            old::getQueryTimeout,
            () -> app.prepareStatement(Rig.LOOKUP).getQueryTimeout());
    for (Action query : queries) {
      assertThat(rig.answers(app)).isTrue();
      app.commit();
      query.run();
      app.commit();
      String name = rig.freshKey();
      update(rig.oracle(), "UPDATE roles SET name = ?", name);
      softly.assertThat(ask(app, "SELECT name FROM roles")).isEqualTo(name);
      app.commit();
    }
  }

  @Test
  void aClosedConnectionRefusesEveryCall() throws Exception {
    leaveCallsHeld(app);
    app.setAutoCommit(false);
    app.close();
    assertThatThrownBy(app::commit).isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> app.setAutoCommit(true)).isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> app.setReadOnly(true)).isInstanceOf(SQLException.class);
  }

  @Test
  void transactionsWithoutALookupKeepTheConnectionAlive() throws Exception {
    assumeTrue(rig.isMySql());
    execute(app, "SET wait_timeout = 1");
    leaveCallsHeld(app);
    long end = System.nanoTime() + 1_300_000_000L;
    Eventually.until(
        "the timeout has passed",
        () -> {
          app.setAutoCommit(false);
          app.commit();
          app.setAutoCommit(true);
          return System.nanoTime() > end;
        });
    assertThat(update(app, INSERT, "late@example.com")).isOne();
  }
}
