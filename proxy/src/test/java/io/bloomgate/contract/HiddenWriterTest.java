package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Server;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys that arrive without a statement that names them, and objects that only look suspect. */
@ParameterizedClass
@EnumSource(Server.class)
class HiddenWriterTest extends Contract {
  /** What H2's functions and triggers run. */
  public static final class Java implements org.h2.api.Trigger {
    public static int addUser(Connection connection, String key) throws SQLException {
      return update(connection, Rig.INSERT, key);
    }

    @Override
    public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
      addUser(connection, (String) after[0]);
    }
  }

  private static final String JAVA = Java.class.getName();

  private void createFunction(String name) throws Exception {
    createFunction(name, "");
  }

  private void createFunction(String name, String firstStatement) throws Exception {
    String body = "BEGIN " + firstStatement + INSERT.replace("?", "e") + "; RETURN 1; END";
    migrate(
        switch (server) {
          case POSTGRESQL ->
              "CREATE FUNCTION "
                  + name
                  + "(e text) RETURNS int LANGUAGE plpgsql AS $$"
                  + body
                  + "$$";
          case MARIADB, MYSQL ->
              "CREATE FUNCTION " + name + "(e TEXT) RETURNS INT READS SQL DATA " + body;
          default -> "CREATE ALIAS " + name + " FOR '" + JAVA + ".addUser'";
        });
  }

  private void createTrigger(String name, String when, String table, String body)
      throws SQLException {
    String start = "CREATE TRIGGER " + name + " " + when + " ON " + table + " FOR EACH ROW ";
    if (isPostgres()) {
      execute(
          app,
          "CREATE FUNCTION "
              + name
              + "() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
              + body.replaceFirst("^SET ", "")
              + "; RETURN NEW; END$$",
          start + "EXECUTE FUNCTION " + name + "()");
    } else {
      execute(app, start + (rig.isH2() ? "CALL '" + JAVA + "'" : body));
    }
  }

  private void dropTrigger(String name) throws SQLException {
    execute(app, "DROP TRIGGER " + name + (isPostgres() ? " ON users" : ""));
  }

  /** The setting that {@code Reason} suggests while the statement's transaction is open. */
  private String suggestionAfter(String sql) throws Exception {
    app.setAutoCommit(false);
    execute(app, sql);
    String reason = rig.reason();
    app.setAutoCommit(true);
    rig.rearm();
    assertThat(reason).contains("harmless = ");
    return reason.replaceFirst(".*harmless = ", "");
  }

  @Test
  void aFunctionWritesWhereverItIsCalled() throws Exception {
    createFunction("add_user");
    assertStores("SELECT", "f1", () -> execute(app, "SELECT add_user('f1')"));
    assertStores(
        "WHERE", "f2", () -> execute(app, "SELECT id FROM roles WHERE add_user('f2') = 1"));
    assertStores(
        "a call",
        "f3",
        () -> {
          try (CallableStatement call = app.prepareCall("{? = call add_user(?)}")) {
            call.registerOutParameter(1, Types.INTEGER);
            call.setString(2, "f3");
            call.execute();
          }
        });
    migrate(
        "CREATE VIEW calls AS SELECT add_user('f4') AS n",
        "CREATE VIEW nested AS SELECT n FROM calls");
    assertStores("a view", "f4", () -> execute(app, "SELECT n FROM nested"));
  }

  @Test
  void anotherTablesTriggerWrites() throws Exception {
    execute(app, "CREATE TABLE invitations (email VARCHAR(50))");
    createTrigger("invite", "AFTER INSERT", "invitations", INSERT.replace("?", "NEW.email"));
    rig.rearm();
    assertStores("a trigger", "t1", () -> update(app, "INSERT INTO invitations VALUES (?)", "t1"));
    assertStaysArmed("a read", () -> execute(app, "SELECT * FROM invitations"));
  }

  @Test
  void anotherNameForTheTableWrites() throws Exception {
    migrate(
        rig.isH2()
            ? "CREATE SYNONYM people FOR users"
            : "CREATE VIEW people AS SELECT * FROM users");
    assertStores("another name", "v1", () -> update(app, INSERT.replace("users", "people"), "v1"));
    assertStaysArmed("a read", () -> execute(app, "SELECT lower(email) FROM people"));
  }

  @Test
  void aKeyThatATriggerRewritesIsReadBackWhereTheTriggerCanBeRead() throws Exception {
    update(app, "INSERT INTO users (id, email, tenant_id) VALUES (-1, 'old', 1)");
    createTrigger("rewrite", "BEFORE UPDATE", "users", "SET NEW.email = CONCAT('x', NEW.email)");
    try {
      if (rig.isH2()) {
        rig.await("REFUSED");
        assertThat(rig.reason()).containsIgnoringCase("rewrite");
        assertThat(rig.answers(app)).isFalse();
      } else {
        rig.rearm();
        assertReadsBack(
            "an update", "xold", () -> update(app, "UPDATE users SET name = 'n' WHERE id = -1"));
      }
    } finally {
      dropTrigger("rewrite");
    }
  }

  @Test
  void aTriggerThatCannotBeReadRefusesTheGuardUntilItIsVouchedFor() throws Exception {
    createTrigger("tidy", "AFTER UPDATE", "users", unreadable());
    try {
      rig.await("REFUSED");
      assertThat(rig.reason()).containsIgnoringCase("tidy").contains("harmless = ");
      configure("harmless", rig.reason().replaceFirst(".*harmless = ", ""));
      rig.rearm();
      assertFollows("an insert", "t2", () -> update(app, INSERT, "t2"));
    } finally {
      dropTrigger("tidy");
    }
  }

  @Test
  void aTriggerThatOnlyStampsAnotherColumnIsHarmlessWhereItCanBeRead() throws Exception {
    createTrigger("stamp", "BEFORE INSERT", "users", "SET NEW.name = CONCAT('at ', now())");
    try {
      if (rig.isH2()) {
        rig.await("REFUSED");
      } else {
        rig.rearm();
        assertFollows("an insert", "t3", () -> update(app, INSERT, "t3"));
      }
    } finally {
      dropTrigger("stamp");
    }
  }

  @Test
  void theLineThatReasonSuggestsKeepsTheGuardArmed() throws Exception {
    createFunction("vouched", unreadable() + "; ");
    String never = "SELECT vouched('never') FROM roles WHERE id < 0";
    configure("harmless", suggestionAfter(never));
    rig.rearm();
    assertStaysArmed("a vouched function", () -> execute(app, never));
    assertThat(rig.answers(app)).isTrue();
  }

  @Test
  void aReadOnlyTransactionIsHarmlessOnlyWhereTheServerEnforcesIt() throws Exception {
    createFunction("refused");
    Connection reader = rig.connect();
    reader.setReadOnly(true);
    reader.setAutoCommit(false);
    long rebuilds = rig.count("Rebuilds");
    Throwable refusal = catchThrowable(() -> execute(reader, "SELECT refused('r1')"));
    assertThat(rig.state()).isEqualTo(refusal == null ? "SUSPENDED" : "ARMED");
    reader.commit();
    rig.rearm();
    assertThat(rig.sameTwice(app, LOOKUP, "r1")).isEqualTo(refusal != null);
    assertThat(rig.count("Rebuilds") == rebuilds).isEqualTo(refusal != null);

    if (!rig.isH2()) {
      assertStores(
          "READ WRITE",
          "r2",
          () -> {
            execute(
                reader,
                (isPostgres() ? "SET" : "START") + " TRANSACTION READ WRITE",
                "SELECT refused('r2')");
            reader.commit();
          });
    }
  }

  @Test
  void aKeyThatCascadesFromAnotherTableIsFollowed() throws Exception {
    execute(
        app,
        "CREATE TABLE addresses (email VARCHAR(255) PRIMARY KEY)",
        "INSERT INTO addresses SELECT email FROM users",
        "ALTER TABLE users ADD CONSTRAINT follows FOREIGN KEY (email) REFERENCES addresses (email) ON UPDATE CASCADE");
    try {
      rig.rearm();
      assertFollows(
          "a cascade",
          "moved@x",
          () ->
              update(
                  app,
                  "UPDATE addresses SET email = ? WHERE email = ?",
                  "moved@x",
                  "ann@example.com"));
    } finally {
      execute(app, "ALTER TABLE users DROP CONSTRAINT follows");
    }
  }
}
