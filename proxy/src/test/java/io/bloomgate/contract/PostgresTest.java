package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** What only PostgreSQL and its driver can do. */
@ParameterizedClass
@EnumSource(value = Server.class, names = "POSTGRESQL")
class PostgresTest extends Contract {
  @Test
  void rulesAndDefaultsWrite() throws Exception {
    migrate(
        "CREATE TABLE ruled (e text)",
        "CREATE RULE also AS ON INSERT TO ruled DO ALSO " + INSERT.replace("?", "NEW.e"),
        "CREATE FUNCTION stamp() RETURNS bigint LANGUAGE sql AS $$"
            + INSERT.replace("?", "'default'")
            + " RETURNING id$$");
    assertStores("a rule", "ruled", () -> execute(app, "INSERT INTO ruled VALUES ('ruled')"));
    migrate("CREATE TABLE stamped (a int, b bigint DEFAULT stamp())");
    assertStores("a default", "default", () -> execute(app, "INSERT INTO stamped (a) VALUES (1)"));

    // No other connection can inspect a temporary table.
    execute(app, "DELETE FROM users WHERE email = 'default'");
    rig.rebuild();
    migrate("CREATE TEMPORARY TABLE own (a int, b bigint DEFAULT stamp())");
    assertStores(
        "a temporary table's default",
        "default",
        () -> execute(app, "INSERT INTO own (a) VALUES (1)"));
  }

  @Test
  void listeningThroughUnwrapSuspendsNothing() throws Exception {
    assertStaysArmed(
        "LISTEN",
        () -> {
          execute(app, "LISTEN news");
          execute(rig.oracle(), "NOTIFY news, 'hello'");
          assertThat(rig.answers(app)).isTrue();
          assertThat(app.unwrap(PGConnection.class).getNotifications(30_000))
              .extracting(PGNotification::getParameter)
              .containsExactly("hello");
          assertThat(rig.answers(app)).isTrue();
        });
  }

  @Test
  void rowsThatAScanMayNotSeeRefuseTheGuard() throws Exception {
    execute(app, "ALTER TABLE users ENABLE ROW LEVEL SECURITY");
    rig.await("REFUSED");
    assertThat(rig.reason()).contains("row-level security");
    assertThat(rig.answers(app)).isFalse();
    migrate("ALTER TABLE users DISABLE ROW LEVEL SECURITY");
    assertThat(rig.answers(app)).isTrue();
  }

  @Test
  void theRowsOfAnHeirAreTheTablesOwn() throws Exception {
    migrate("CREATE TABLE heirs () INHERITS (users)");
    try {
      assertFollows(
          "an heir", "heir@x", () -> execute(app, "INSERT INTO heirs VALUES (-1, 'heir@x', 1)"));
      rig.rebuild();
      rig.assertFinds(app, "heir@x");
    } finally {
      migrate("DROP TABLE heirs");
    }
  }

  @Test
  void aRoleWithoutTheRightToReadIsRefusedByTheServer() throws Exception {
    String role = rig.database.name() + "guest";
    try (Connection admin = rig.database.connectAsAdmin()) {
      execute(admin, "CREATE ROLE " + role, "GRANT " + role + " TO " + rig.database.user());
    }
    assertThat(rig.answers(app)).isTrue();
    execute(app, "SET ROLE " + role);
    for (int i = 0; i < 2; i++) {
      assertThat(Seen.query(app, LOOKUP, "a")).containsExactly("SQLState 42501");
    }
    execute(app, "RESET ROLE");
    assertThat(rig.same(app, LOOKUP, "a")).isTrue();
  }

  @Test
  void aSettingThatTheTransactionUndoesIsReadAgain() throws Exception {
    migrate(
        "CREATE SCHEMA away", "CREATE TABLE away.users AS SELECT 1 AS id, 'away'::text AS email");
    execute(app, "SET search_path = away");
    app.setAutoCommit(false);
    for (String set : List.of("SET LOCAL search_path = public", "SET search_path = public")) {
      execute(app, set);
      assertThat(rig.sameTwice(app, LOOKUP, "away")).isTrue();
      app.rollback();
      assertThat(finds(app, "away")).isTrue();
    }
    Savepoint savepoint = app.setSavepoint();
    execute(app, "SET search_path = public");
    assertThat(rig.answers(app)).isTrue();
    app.rollback(savepoint);
    assertThat(finds(app, "away")).isTrue();
  }

  @Test
  void backslashesAreReadAsTheSessionReadsThem() throws Exception {
    String insert = INSERT.replace("?", "'a\\\\b'");
    assertFollows("standard strings", "a\\\\b", () -> execute(app, insert));
    assertStaysArmed("SET", () -> execute(app, "SET standard_conforming_strings = off"));
    assertThat(rig.answers(app)).isTrue();
    assertFollows("old strings", "a\\c", () -> execute(app, insert.replace("b'", "c'")));
  }

  @Test
  void aPreparedTransactionIsAwaited() throws Exception {
    assertStores(
        "two phases",
        "prepared",
        () -> {
          execute(app, "BEGIN", INSERT.replace("?", "'prepared'"), "PREPARE TRANSACTION 'p'");
          long rebuilds = rig.count("Rebuilds");
          rig.orderRebuild();
          rig.awaitPolling("pg_prepared_xacts");
          assertThat(rig.count("Rebuilds")).isEqualTo(rebuilds);
          execute(app, "COMMIT PREPARED 'p'");
        });
  }

  @Test
  void aCursorThatAFunctionReturnsLeadsBackToAWrapper() throws Exception {
    app.setAutoCommit(false);
    execute(app, "DECLARE c CURSOR FOR SELECT 1");
    try (Statement statement = app.createStatement();
        ResultSet result = statement.executeQuery("SELECT 'c'::refcursor")) {
      result.next();
      assertThat(((ResultSet) result.getObject(1)).getStatement().getConnection()).isSameAs(app);
    }
  }

  @Test
  void theDriversOtherModesAreAnsweredToo() throws Exception {
    for (String options :
        List.of("stringtype=unspecified", "preferQueryMode=simple", "autosave=always")) {
      Connection connection = connectWith(options);
      connection.setAutoCommit(false);
      update(connection, INSERT, options);
      rig.assertFinds(connection, options);
      connection.commit();
    }
    rig.restart();
  }
}
