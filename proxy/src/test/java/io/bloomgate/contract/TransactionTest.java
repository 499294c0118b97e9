package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A lookup is answered only where skipping it changes nothing that its transaction can see. */
@ParameterizedClass
@EnumSource(Server.class)
class TransactionTest extends Contract {
  private static final int H2_SNAPSHOT = 6;
  private static final String SERIALIZABLE = "TRANSACTION ISOLATION LEVEL SERIALIZABLE";

  @Test
  void anOpenTransactionsKeysAreCarriedIntoANewFilter() throws Exception {
    for (boolean asSql : new boolean[] {false, true}) {
      Connection writer = rig.connect();
      writer.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      String key = rig.freshKey();
      if (!asSql) {
        writer.setAutoCommit(false);
      } else {
        execute(writer, "BEGIN");
      }
      update(writer, INSERT, key);
      rig.rebuild();
      rig.assertFinds(writer, key);
      assertThat(rig.same(app, LOOKUP, key)).isFalse();
      if (!asSql) {
        writer.commit();
      } else {
        execute(writer, "COMMIT");
      }
      rig.assertFinds(app, key);
    }
  }

  @Test
  void anOpaqueWriteInATransactionBegunBySqlSuspendsUntilItsEnd() throws Exception {
    Connection writer = rig.connect();
    assertStores(
        "BEGIN",
        "late@x",
        () -> {
          execute(writer, "BEGIN", opaqueInsert("late@x"), "SELECT 1", "SAVEPOINT s");
          execute(writer, "ROLLBACK TO SAVEPOINT s");
          rig.orderRebuild();
          Thread.sleep(100); // No build may start, so there is no event to wait for.
          assertThat(rig.state()).isEqualTo("SUSPENDED");
          execute(writer, "COMMIT");
        });
  }

  @Test
  void aComputedKeyInATransactionBegunBySqlIsReadBackAtItsEnd() throws Exception {
    Connection writer = rig.connect();
    assertReadsBack(
        "BEGIN",
        "back@x",
        () -> {
          execute(
              writer, "BEGIN", INSERT.replace("?", "REPLACE('back#x', '#', '@')"), "SAVEPOINT s");
          execute(writer, "ROLLBACK TO SAVEPOINT s");
          Thread.sleep(100); // No row may be read back yet, so there is no event to wait for.
          assertThat(rig.answers(app)).isFalse();
          execute(writer, "COMMIT");
        });
  }

  /** The database computes every value, so the row cannot be read back either. */
  private static String opaqueInsert(String key) {
    return "INSERT INTO users (id, email, tenant_id) VALUES (-ABS(%d), REPLACE('%s', '#', ''), ABS(1))"
        .formatted(key.length(), key);
  }

  @Test
  void closingAConnectionEndsItsOpaqueWrite() throws Exception {
    Connection writer = rig.connect();
    writer.setAutoCommit(false);
    execute(writer, opaqueInsert("never@x"));
    assertThat(rig.state()).isEqualTo("SUSPENDED");
    assertThat(rig.answers(app)).isFalse();
    writer.close();
    rig.rearm();
    assertThat(rig.sameTwice(app, LOOKUP, "never@x")).isTrue();
  }

  @Test
  void serializableIsNeverAnsweredHoweverItWasAskedFor() throws Exception {
    assertThat(rig.answers(app)).isTrue();
    app.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    app.setAutoCommit(false);
    assertThat(rig.answers(app)).isFalse();
    app.commit();
    app.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    assertThat(rig.answers(app)).isTrue();
    app.commit();

    List<String> ways = new ArrayList<>(List.of("SET " + SERIALIZABLE));
    if (isPostgres()) {
      ways.add("SET transaction_isolation = 'serializable'");
      ways.add("SET LOCAL transaction_isolation TO serializable");
      ways.add("BEGIN ISOLATION LEVEL SERIALIZABLE");
    }
    for (String way : ways) {
      execute(app, way);
      softly.assertThat(rig.answers(app)).as(way).isFalse();
      app.commit();
      // H2 keeps the level for the session.
      softly.assertThat(rig.answers(app)).as("after " + way).isEqualTo(!rig.isH2());
      app.commit();
    }
    execute(
        app, (rig.isMySql() ? "SET SESSION " : "SET SESSION CHARACTERISTICS AS ") + SERIALIZABLE);
    app.commit();
    assertThat(rig.answers(app)).isFalse();
  }

  /** Under REPEATABLE READ, H2 1.4.200 itself sometimes shows what was committed later. */
  private int snapshotLevel() throws SQLException {
    boolean oldH2 = rig.isH2() && app.getMetaData().getDatabaseMajorVersion() < 2;
    return oldH2 ? H2_SNAPSHOT : Connection.TRANSACTION_REPEATABLE_READ;
  }

  @Test
  void anOldSnapshotStillFindsARowThatANewFilterLacks() throws Exception {
    for (boolean asSql : new boolean[] {false, true}) {
      String key = rig.freshKey();
      update(app, INSERT, key);
      Connection reader = rig.connect();
      reader.setTransactionIsolation(snapshotLevel());
      if (asSql) {
        execute(reader, "BEGIN");
      } else {
        reader.setAutoCommit(false);
      }
      execute(reader, "SELECT COUNT(*) FROM users");
      assertThat(rig.answers(reader)).isTrue();

      update(app, "DELETE FROM users WHERE email = ?", key);
      rig.rebuild();
      rig.rearm();
      assertThat(rig.sameTwice(app, LOOKUP, key)).isTrue();
      assertThat(finds(reader, key)).isTrue();
      assertThat(rig.answers(reader)).isFalse();

      execute(reader, "COMMIT");
      assertThat(rig.answers(reader)).isTrue();
      reader.close();
    }
  }

  @Test
  void aSnapshotThatTheDriversOwnQueryTookIsOldToo() throws Exception {
    update(app, INSERT, "deleted@x");
    Connection reader = rig.connect();
    Connection plain = rig.oracle();
    int snapshot = rig.isH2() ? H2_SNAPSHOT : Connection.TRANSACTION_REPEATABLE_READ;
    for (Connection connection : List.of(reader, plain)) {
      connection.setTransactionIsolation(snapshot);
      connection.setAutoCommit(false);
      connection.setSavepoint();
      connection.getSchema();
    }
    update(app, "DELETE FROM users WHERE email = ?", "deleted@x");
    rig.rebuild();
    rig.rearm();
    assertThat(rig.sameTwice(app, COUNT, rig.freshKey())).isTrue();
    reader.setAutoCommit(false);
    // On MySQL only the read of a table takes the snapshot.
    assertThat(rig.sameTwice(reader, COUNT, "deleted@x")).isEqualTo(rig.isMySql());
  }

  @Test
  void repeatableReadCanBeToldToTakeItsSnapshotFirst() throws Exception {
    configure("repeatable-read", "pass");
    rig.rearm();
    Connection reader = rig.connect();
    assertThat(rig.answers(reader)).isTrue();
    reader.setTransactionIsolation(snapshotLevel());
    reader.setAutoCommit(false);
    for (int transaction = 0; transaction < 2; transaction++) {
      execute(reader, "SELECT 1");
      assertThat(rig.same(reader, LOOKUP, rig.freshKey())).isFalse();
      assertThat(rig.same(reader, LOOKUP, rig.freshKey())).isTrue();
      String later = rig.freshKey();
      update(app, INSERT, later);
      assertThat(finds(reader, later)).isFalse();
      reader.commit();
    }
  }

  @Test
  void readUncommittedFindsAnotherTransactionsRow() throws Exception {
    app.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
    Connection writer = rig.connect();
    writer.setAutoCommit(false);
    update(writer, INSERT, "dirty@x");
    rig.rebuild();
    assertThat(rig.answers(app)).isTrue();
    assertThat(finds(app, "dirty@x")).isEqualTo(!isPostgres());
  }

  @Test
  void afterAnErrorALookupFailsWhereTheTransactionIsAborted() throws Exception {
    assertThat(rig.answers(app)).isTrue();
    Connection plain = rig.oracle();
    List<Savepoint> savepoints = new ArrayList<>();
    for (Connection connection : List.of(app, plain)) {
      connection.setAutoCommit(false);
      savepoints.add(connection.setSavepoint());
      assertThatThrownBy(() -> update(connection, INSERT, (Object) null))
          .isInstanceOf(SQLException.class);
    }
    assertThat(rig.same(app, LOOKUP, rig.freshKey())).isEqualTo(!isPostgres());
    app.rollback(savepoints.get(0));
    plain.rollback(savepoints.get(1));
    assertThat(rig.same(app, LOOKUP, rig.freshKey())).isTrue();
  }

  @Test
  void aTableThatOnlyThisTransactionHasChangedIsNotAnsweredFor() throws Exception {
    assertThat(rig.answers(app)).isTrue();
    app.setAutoCommit(false);
    rename("email", "address");
    assertThat(catchThrowable(() -> finds(app, "a"))).isInstanceOf(SQLException.class);
    app.rollback();
    app.setAutoCommit(true);
    if (!isPostgres()) {
      rename("address", "email");
    }
    rig.rearm();
    rig.assertFinds(app, "ann@example.com");
  }

  /** MySQL 5.7 has no RENAME COLUMN. */
  private void rename(String from, String to) throws SQLException {
    boolean old = server == Server.MYSQL && app.getMetaData().getDatabaseMajorVersion() < 8;
    String change = old ? "CHANGE %s %s VARCHAR(255) NOT NULL" : "RENAME COLUMN %s TO %s";
    execute(app, "ALTER TABLE users " + change.formatted(from, to));
  }
}
