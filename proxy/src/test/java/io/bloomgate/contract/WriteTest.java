package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.testing.Server;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** However a key is bound and sent, it is found afterwards. */
@ParameterizedClass
@EnumSource(Server.class)
class WriteTest extends Contract {
  private interface Setter {
    void set(PreparedStatement statement, String key) throws SQLException;
  }

  private interface Sender {
    void send(Statement statement, String sql) throws SQLException;
  }

  private static String literal(String key) {
    return INSERT.replace("?", "'" + key + "'");
  }

  private void insert(Setter setter, String key) throws SQLException {
    try (PreparedStatement statement = app.prepareStatement(INSERT)) {
      statement.setString(1, "overwritten");
      setter.set(statement, key);
      statement.execute();
    }
  }

  @Test
  void settersThatShowTheKeyLeaveTheGuardArmed() throws Exception {
    List<Setter> setters =
        new ArrayList<>(
            List.of(
                (on, key) -> on.setString(1, key),
                (on, key) -> on.setObject(1, key),
                (on, key) -> on.setObject(1, key, Types.VARCHAR),
                (on, key) -> on.setObject(1, key, Types.CHAR)));
    if (!isPostgres()) {
      setters.add((on, key) -> on.setNString(1, key));
      setters.add((on, key) -> on.setObject(1, key, JDBCType.VARCHAR));
    }
    for (Setter setter : setters) {
      String key = rig.freshKey();
      assertFollows("setter " + setters.indexOf(setter), key, () -> insert(setter, key));
    }
  }

  @Test
  void settersThatHideOrConvertTheKeyLoseNone() throws Exception {
    Map<String, Setter> setters = new LinkedHashMap<>();
    setters.put(
        "reader", (on, key) -> on.setCharacterStream(1, new StringReader(key), key.length()));
    setters.put(
        "ascii",
        (on, key) -> on.setAsciiStream(1, new ByteArrayInputStream(key.getBytes(UTF_8)), 5));
    setters.put("42", (on, key) -> on.setInt(1, 42));
    setters.put("1.50", (on, key) -> on.setBigDecimal(1, new BigDecimal(key)));
    setters.put("7", (on, key) -> on.setObject(1, "07", Types.INTEGER));
    if (!isPostgres()) {
      setters.put("bytes", (on, key) -> on.setBytes(1, key.getBytes(UTF_8)));
    }
    for (Map.Entry<String, Setter> entry : setters.entrySet()) {
      assertStores(entry.getKey(), entry.getKey(), () -> insert(entry.getValue(), entry.getKey()));
    }
    assertStores(
        "a cast",
        "cut",
        () ->
            update(
                app,
                INSERT
                    .replace("?", "CAST(? AS CHAR(3))")
                    .replace("INSERT", rig.isMySql() ? "INSERT IGNORE" : "INSERT"),
                "cut off"));
  }

  @Test
  void everyWayToExecute() throws Exception {
    String[] id = {rig.isH2() ? "ID" : "id"};
    List<Sender> senders =
        List.of(
            Statement::execute,
            Statement::executeUpdate,
            Statement::executeLargeUpdate,
            (on, sql) -> on.execute(sql, Statement.RETURN_GENERATED_KEYS),
            (on, sql) -> on.execute(sql, id),
            (on, sql) -> on.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS),
            (on, sql) -> on.executeUpdate(sql, id),
            (on, sql) -> on.executeLargeUpdate(sql, Statement.RETURN_GENERATED_KEYS),
            (on, sql) -> on.executeLargeUpdate(sql, id),
            (on, sql) -> on.executeUpdate(sql, new int[0]),
            (on, sql) -> on.getConnection().prepareStatement(sql).executeLargeUpdate(),
            (on, sql) -> on.getConnection().prepareStatement(sql, id).executeUpdate(),
            (on, sql) -> {
              on.addBatch(sql);
              on.executeLargeBatch();
            });
    for (Sender sender : senders) {
      String key = rig.freshKey();
      try (Statement statement = app.createStatement()) {
        assertFollows(
            "way " + senders.indexOf(sender), key, () -> sender.send(statement, literal(key)));
      }
    }
  }

  @Test
  void batchesHoldTheValuesOfEachAdditionAcrossARebuild() throws Exception {
    List<Connection> connections = new ArrayList<>(List.of(app));
    if (!rig.isH2()) {
      connections.add(
          connectWith(
              isPostgres()
                  ? "reWriteBatchedInserts=true"
                  : "rewriteBatchedStatements=true&useServerPrepStmts=true"));
    }
    for (Connection connection : connections) {
      String[] keys = {rig.freshKey(), rig.freshKey(), rig.freshKey()};
      try (PreparedStatement statement = connection.prepareStatement(INSERT)) {
        for (String key : keys) {
          statement.setString(1, key);
          statement.addBatch();
        }
        statement.setString(1, "never added");
        rig.rebuild();
        rig.rearm();
        assertStaysArmed("a batch", statement::executeBatch);
      }
      rig.assertFinds(app, keys);
    }
  }

  @Test
  void aBatchThatFailsHalfwayLosesNoKey() throws Exception {
    List<String> keys = List.of(rig.freshKey(), "ann@example.com", rig.freshKey());
    try (Statement plain = app.createStatement();
        PreparedStatement prepared = app.prepareStatement(INSERT)) {
      for (String key : keys) {
        plain.addBatch(literal(key.replace("nobody", "plain")));
        prepared.setString(1, key);
        prepared.addBatch();
      }
      assertStaysArmed(
          "failed batches",
          () -> {
            assertThatThrownBy(plain::executeBatch).isInstanceOf(BatchUpdateException.class);
            assertThatThrownBy(prepared::executeBatch).isInstanceOf(BatchUpdateException.class);
          });
      assertSameFor(keys);

      // Whatever the driver has kept of them is sent again, now without the obstacle.
      execute(app, "DELETE FROM users");
      rig.rebuild();
      rig.rearm();
      plain.executeBatch();
      prepared.executeBatch();
      assertSameFor(keys);
    } finally {
      execute(app, "DELETE FROM users", literal("ann@example.com"));
    }
  }

  private void assertSameFor(List<String> keys) throws SQLException {
    assertThat(rig.answers(app)).isTrue();
    for (String key : keys) {
      rig.same(app, LOOKUP, key);
      rig.same(app, LOOKUP, key.replace("nobody", "plain"));
    }
  }

  @Test
  void aDefaultIsAKeyToo() throws Exception {
    migrate("ALTER TABLE users ALTER COLUMN email SET DEFAULT 'unset@x'");
    assertFollows("a bound key", "bound@x", () -> update(app, INSERT, "bound@x"));
    assertStores(
        "no column", "unset@x", () -> execute(app, "INSERT INTO users (tenant_id) VALUES (1)"));
    migrate("ALTER TABLE users ALTER COLUMN email SET DEFAULT 'other@x'");
    assertStores("DEFAULT", "other@x", () -> execute(app, INSERT.replace("?", "DEFAULT")));
  }

  @Test
  void aCountingFilterForgetsOnlyWhatACommittedDeleteRemoved() throws Exception {
    configure("guard.emails.filter", "counting");
    rig.rearm();
    String delete = "DELETE FROM users WHERE email = ?";
    for (String key : List.of("gone", "undone", "saved", "missed")) {
      update(app, INSERT, key);
    }
    update(app, delete, "gone");
    update(app, delete + " AND tenant_id = 2", "missed");
    app.setAutoCommit(false);
    update(app, delete, "undone");
    app.rollback();
    Savepoint savepoint = app.setSavepoint();
    update(app, delete, "saved");
    app.rollback(savepoint);
    app.setAutoCommit(true);
    rig.assertFinds(app, "undone", "saved", "missed");
    assertThat(rig.same(app, LOOKUP, "gone")).isTrue();
  }
}
