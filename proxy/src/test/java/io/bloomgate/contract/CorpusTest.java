package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs statements.tsv on the servers. MySQL gets those of MariaDB's rows that it accepts. */
@ParameterizedClass
@EnumSource(Server.class)
class CorpusTest extends Contract {
  /** Rows that need a file or a stream, or syntax that the server lacks. */
  private final Map<Server, String> refusedByServer =
      Map.of(
          Server.H2,
          "RUNSCRIPT|START TRANSACTION",
          Server.H2_TCP,
          "RUNSCRIPT|START TRANSACTION",
          Server.POSTGRESQL,
          "FROM STDIN",
          Server.MARIADB,
          "LOAD DATA",
          Server.MYSQL,
          "LOAD DATA|WSREP_ON|user_variables|fetch next|RETURNING|SET STATEMENT|IMMEDIATE");

  private final List<String> missed = new ArrayList<>();
  private int written;
  private int uses;

  @BeforeEach
  void allowSeveralStatements() throws Exception {
    app = open();
  }

  private Connection open() throws Exception {
    return rig.isMySql() ? connectWith("allowMultiQueries=true") : rig.connect();
  }

  @Test
  void lookupsAreAnswered() throws Exception {
    for (CorpusRow row : CorpusRow.of(rig, "lookup")) {
      boolean answered = true;
      for (boolean literal : new boolean[] {false, true}) {
        isAnswered(row, literal, true);
        answered &= isAnswered(row, literal, true) && isAnswered(row, literal, false);
      }
      boolean changesCase = rig.isMySql() && row.sql().matches("(?s).*(upper|lower)\\(.*");
      if (!changesCase) {
        tally(row, answered);
      }
    }
    assertMostWrittenRows("lookups are answered");
  }

  @Test
  void whatMustPassIsNeverAnswered() throws Exception {
    List<CorpusRow> rows = CorpusRow.of(rig, "pass");
    for (CorpusRow row : rows) {
      for (int i = 0; i < 4; i++) {
        if (!rig.isAtRest()) {
          rig.rearm();
        }
        softly.assertThat(isAnswered(row, i >= 2, i % 2 == 0)).as(row.sql()).isFalse();
      }
    }
    assertThat(rows).hasSizeGreaterThan(20);
  }

  private boolean isAnswered(CorpusRow row, boolean literal, boolean asQuery) throws SQLException {
    CorpusRow.Use use = row.use(++uses, literal);
    long before = rig.count("Answered");
    List<String> seen = see(use, app, asQuery);
    boolean answered = rig.count("Answered") > before;
    if (answered) {
      softly.assertThat(seen).as(use.sql()).isEqualTo(see(use, rig.oracle(), asQuery));
    }
    return answered;
  }

  private static List<String> see(CorpusRow.Use use, Connection connection, boolean asQuery) {
    try (Statement statement = use.open(connection)) {
      ResultSet result = use.run(statement, asQuery);
      return result == null ? List.of() : Seen.of(result);
    } catch (SQLException e) {
      return List.of("SQLState " + e.getSQLState());
    }
  }

  @Test
  void writesWithKeysLoseNoneAndLeaveTheGuardArmed() throws Exception {
    recreate();
    for (CorpusRow row : CorpusRow.of(rig, "write-keys")) {
      boolean armed = staysArmed(row, false);
      tally(row, row.sql().contains("?") ? staysArmed(row, true) && armed : armed);
    }
    assertMostWrittenRows("writes leave the guard armed");
  }

  @Test
  void harmlessStatementsLeaveTheGuardArmed() throws Exception {
    recreate();
    for (CorpusRow row : CorpusRow.of(rig, "harmless")) {
      tally(row, staysArmed(row, false));
      if (row.sql().contains("?")) {
        softly.assertThat(staysArmed(row, true)).as(row.sql()).isTrue();
      }
      if (row.sql().matches("(?s)(SET|USE) .*")) {
        app = open();
      }
    }
    assertMostWrittenRows("harmless statements leave the guard armed");
  }

  @Test
  void writesThatAreReadBackLoseNoKeyAndLeaveTheGuardArmed() throws Exception {
    recreate();
    for (CorpusRow row : CorpusRow.of(rig, "write-read-back")) {
      softly.assertThat(staysArmed(row, false) || isRefused(row)).as(row.sql()).isTrue();
    }
  }

  @Test
  void opaqueWritesLoseNoKey() throws Exception {
    recreate();
    for (CorpusRow row : CorpusRow.of(rig, "write-opaque")) {
      softly.assertThat(staysArmed(row, false) && !isRefused(row)).as(row.sql()).isFalse();
      if (row.sql().matches("(?s)(ALTER|RENAME|create table) .*")) {
        recreate();
      }
    }
  }

  /** Runs a statement, checks that every stored key is found, and tells if the filter was kept. */
  private boolean staysArmed(CorpusRow row, boolean literal) throws Exception {
    prepareFor(row);
    long rebuilds = rig.count("Rebuilds");
    CorpusRow.Use use = row.use(++uses, literal);
    try (Statement statement = use.open(app)) {
      use.run(statement, false);
    } catch (SQLException e) {
      softly.assertThat(isRefused(row)).as(use.sql() + " threw " + e).isTrue();
      app = open();
    }
    if (row.sql().startsWith("CREATE TRIGGER")) {
      Rig.update(app, Rig.INSERT, "Ärger@x");
    }
    if (row.kind().equals("write-read-back")) {
      assertFindsEveryKey(use.sql());
      rig.awaitAnswers(app);
    }
    boolean armed = rig.state().equals("ARMED") && rig.count("Rebuilds") == rebuilds;
    assertFindsAllRows(use.sql());
    if (row.sql().startsWith("CREATE TRIGGER")) {
      execute(app, "DROP TRIGGER t ON users");
    }
    if (!armed) {
      rig.rearm();
      assertFindsAllRows(use.sql());
    }
    return armed;
  }

  private void prepareFor(CorpusRow row) throws Exception {
    if (row.sql().startsWith("create table users")) {
      execute(app, "DROP VIEW users_view", "DROP TABLE roles", "DROP TABLE users");
    } else if (row.sql().startsWith("create table roles")) {
      execute(app, "DROP TABLE roles");
    } else if (row.sql().matches("ALTER TABLE users ALTER.*")) {
      migrate("DROP VIEW users_view");
    } else {
      execute(
          app,
          "DELETE FROM users",
          "INSERT INTO users (id, email, tenant_id) VALUES (1, 'ann@example.com', 1)",
          "INSERT INTO roles (user_id, name) VALUES (1, 'role" + uses + "')");
    }
  }

  private void assertFindsAllRows(String after) throws SQLException {
    if (rig.isAtRest()) {
      softly
          .assertThat(rig.answers(app) || after.startsWith("SET"))
          .as("answers after " + after)
          .isTrue();
    }
    assertFindsEveryKey(after);
  }

  private void assertFindsEveryKey(String after) throws SQLException {
    try (Statement statement = rig.oracle().createStatement();
        ResultSet rows = statement.executeQuery("SELECT email FROM users")) {
      while (rows.next()) {
        softly.assertThat(finds(app, rows.getString(1))).as(after).isTrue();
      }
    }
  }

  private boolean isRefused(CorpusRow row) {
    return Pattern.compile(refusedByServer.get(server)).matcher(row.sql()).find();
  }

  private void tally(CorpusRow row, boolean met) {
    if (isRefused(row)) {
      return;
    }
    if (row.captured()) {
      softly.assertThat(met).as(row.kind() + ": " + row.sql()).isTrue();
    } else {
      written++;
      if (!met) {
        missed.add(row.sql());
      }
    }
  }

  private void assertMostWrittenRows(String what) {
    System.out.printf("%s: %d of %d written %s%n", server, written - missed.size(), written, what);

    assertThat(missed).hasSizeLessThanOrEqualTo(written / 5);
  }

  private void recreate() throws Exception {
    String columns =
        " (id " + rig.generatedId() + ", email VARCHAR(255), tenant_id BIGINT, name VARCHAR(100))";
    String insert = "INSERT INTO users (email, tenant_id) VALUES (e, 1)";
    execute(
        app,
        "DROP VIEW IF EXISTS users_view",
        "DROP TABLE IF EXISTS roles, users, users_new, users_old" + (rig.isH2() ? " CASCADE" : ""),
        rig.createUsers(),
        "CREATE TABLE users_new" + columns,
        "CREATE TABLE roles (id "
            + rig.generatedId()
            + ", user_id BIGINT, name VARCHAR(255),"
            + " FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE)",
        "CREATE VIEW users_view AS SELECT * FROM users",
        "INSERT INTO users_new (email, tenant_id) VALUES ('swapped" + uses + "@x', 1)",
        "INSERT INTO users (email, tenant_id) VALUES ('ann@example.com', 1)");
    if (isPostgres()) {
      String begin = " LANGUAGE plpgsql AS $$ BEGIN ";
      execute(
          app,
          "CREATE OR REPLACE PROCEDURE add_user(e text)" + begin + insert + "; END $$",
          "CREATE OR REPLACE FUNCTION add_user_fn(e text) RETURNS int"
              + begin
              + insert
              + "; RETURN 1; END $$",
          "CREATE OR REPLACE FUNCTION lower_email() RETURNS trigger"
              + begin
              + "NEW.email := lower(NEW.email); RETURN NEW; END $$");
    } else if (rig.isMySql()) {
      execute(
          app, "DROP PROCEDURE IF EXISTS add_user", "CREATE PROCEDURE add_user(e TEXT) " + insert);
    }
    rig.rearm();
  }
}
