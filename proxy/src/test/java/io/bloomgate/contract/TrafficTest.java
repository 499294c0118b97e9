package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts what reaches the server on the application's connection. */
@ParameterizedClass
@EnumSource(value = Server.class, mode = EnumSource.Mode.EXCLUDE, names = "H2")
class TrafficTest extends Contract {
  private Relay relay;

  @BeforeEach
  void listen() throws IOException {
    relay = Relay.to(rig.database);
  }

  @AfterEach
  void stopListening() throws Exception {
    // The relay's URL is a login of its own, which must not outlive the relay.
    rig.restart();
    relay.close();
  }

  private Connection relayed(String options) throws Exception {
    if (rig.isH2()) {
      // A remote H2 is known by its address, so the relay would count as a second database.
      rig.restart();
    }
    Connection connection = rig.connect(relay.url(rig.database) + options);
    rig.await("ARMED");
    // A rebuild that the new login brought on would discard what the test has learned.
    rig.rebuild();
    rig.rearm();
    return connection;
  }

  private long requests(Action action) throws Exception {
    return requests(relay, action);
  }

  private static long requests(Relay through, Action action) throws Exception {
    long before = through.requests();
    action.run();
    return through.requests() - before;
  }

  @Test
  void theCallsThatFrameworksMakeAroundALookupReachNoServer() throws Exception {
    Connection connection = relayed(rig.isMySql() ? "?useServerPrepStmts=true" : "");
    assertThat(requests(() -> lookUpAsFrameworksDo(connection))).isPositive();
    lookUpAsFrameworksDo(connection);
    long answered = rig.count("Answered");
    assertThat(requests(() -> lookUpAsFrameworksDo(connection))).isZero();
    for (boolean readOnly : new boolean[] {true, false}) {
      connection.setReadOnly(readOnly);
      connection.setAutoCommit(false);
      assertThat(requests(() -> lookUpAsFrameworksDo(connection))).isZero();
      connection.commit();
      connection.setAutoCommit(true);
    }
    assertThat(rig.count("Answered") - answered).isEqualTo(6);
  }

  private void lookUpAsFrameworksDo(Connection connection) throws SQLException {
    // Hibernate
    PreparedStatement statement =
        connection.prepareStatement(
            LOOKUP + " LIMIT ?", ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
    statement.setString(1, rig.freshKey());
    statement.setInt(2, 1);
    ResultSet result = statement.executeQuery();
    assertThat(result.next() || statement.isClosed()).isFalse();
    result.close();
    assertThat(statement.getMaxRows() + statement.getQueryTimeout()).isZero();
    statement.close();

    // MyBatis, jOOQ and JdbcTemplate
    statement = connection.prepareStatement(COUNT);
    statement.setFetchSize(10);
    statement.setString(1, rig.freshKey());
    assertThat(statement.execute()).isTrue();
    result = statement.getResultSet();
    assertThat(result.getType()).isEqualTo(ResultSet.TYPE_FORWARD_ONLY);
    String label = result.getMetaData().getColumnLabel(1);
    assertThat(result.getMetaData().getColumnClassName(1)).isEqualTo("java.lang.Long");
    assertThat(result.next()).isTrue();
    assertThat(result.getInt(label) + result.getLong(1) + result.getObject(1, Long.class)).isZero();
    assertThat(result.wasNull() || result.next() || result.isClosed()).isFalse();
    statement.getConnection().getMetaData().supportsMultipleResultSets();
    assertThat(statement.getMoreResults()).isFalse();
    assertThat(statement.getUpdateCount()).isEqualTo(-1);
    assertThat(statement.getWarnings() == null).isTrue();
    statement.clearParameters();
    statement.close();
    connection.clearWarnings();
  }

  @Test
  void namesAreResolvedOnceAfterTheyMayHaveChanged() throws Exception {
    Connection connection = relayed("");
    assertThat(rig.answers(connection)).isTrue();
    long oneQuery = requests(() -> finds(connection, "ann@example.com"));
    execute(
        connection,
        rig.isMySql()
            ? "USE " + rig.database.name()
            : rig.isH2() ? "SET SCHEMA PUBLIC" : "RESET search_path");
    // MySQL needs a second query for its temporary tables, and H2's driver one for its isolation.
    assertThat(requests(() -> finds(connection, rig.freshKey())))
        .isBetween(1L, (isPostgres() ? 1 : 2) * oneQuery + (rig.isH2() ? 1 : 0));
    assertThat(requests(() -> assertThat(rig.answers(connection)).isTrue())).isZero();
  }

  @Test
  void aWriteAndItsTransactionCostNoExtraRequest() throws Exception {
    Connection guarded = relayed("");
    try (Relay other = Relay.to(rig.database);
        Connection plain =
            DriverManager.getConnection(other.url(rig.database), rig.database.credentials())) {
      signUp(plain, "warm");
      signUp(guarded, "up");
      assertThat(requests(() -> signUp(guarded, "guarded")))
          .isPositive()
          .isLessThanOrEqualTo(requests(other, () -> signUp(plain, "plain")));
    }
  }

  private static void signUp(Connection connection, String key) throws SQLException {
    connection.setAutoCommit(false);
    update(connection, INSERT, key);
    connection.commit();
    connection.setAutoCommit(true);
  }
}
