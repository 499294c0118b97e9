package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What only MySQL, MariaDB and their drivers can do. */
@ParameterizedClass
@EnumSource(
    value = Server.class,
    names = {"MARIADB", "MYSQL"})
class MySqlTest extends Contract {
  @Test
  void textIsReadInTheSessionsMode() throws Exception {
    String insert = INSERT.replace("?", "'a\\nb'");
    execute(app, "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'");
    assertStaysArmed("no escapes", () -> execute(app, insert));
    assertThat(Seen.query(app, LOOKUP.replace("?", "'a\\nb'")))
        .anyMatch(line -> line.startsWith("java"));

    // In this mode it is the column, not a key.
    String quoted = LOOKUP.replace("?", "\"email\"");
    assertThat(rig.sameTwice(rig.connect(), quoted)).isTrue();
    assertThat(Seen.query(app, quoted)).anyMatch(line -> line.startsWith("java"));
  }

  @Test
  void aValueThatIsCutOrClampedIsFoundAsStored() throws Exception {
    execute(app, "SET sql_mode = ''");
    String stored = "x".repeat(255);
    assertFollows("too long", stored, () -> update(app, INSERT, stored + "and more"));
    update(app, "UPDATE users SET email = NULL WHERE email = ?", stored);
    rig.assertFinds(app, "");
  }

  @Test
  void aProcedureThatLeavesATransactionOpenSuspendsUntilItsEnd() throws Exception {
    migrate(
        "CREATE PROCEDURE opens(e TEXT) BEGIN "
            + unreadable()
            + "; START TRANSACTION; "
            + INSERT.replace("?", "e")
            + "; END");
    Connection writer = rig.connect();
    assertStores(
        "a procedure",
        "open@x",
        () -> {
          execute(writer, "CALL opens('open@x')", "SELECT 1");
          rig.orderRebuild();
          Thread.sleep(100); // No build may start, so there is no event to wait for.
          assertThat(rig.state()).isEqualTo("SUSPENDED");
          execute(writer, "COMMIT");
        });
  }

  @Test
  void aReadableProcedureThatLeavesATransactionOpenIsReadBackAtItsEnd() throws Exception {
    migrate(
        "CREATE PROCEDURE begins(e TEXT) BEGIN START TRANSACTION; "
            + INSERT.replace("?", "e")
            + "; END");
    Connection writer = rig.connect();
    assertReadsBack(
        "a procedure",
        "begun@x",
        () -> {
          execute(writer, "CALL begins('begun@x')", "SELECT 1");
          Thread.sleep(100); // No row may be read back yet, so there is no event to wait for.
          assertThat(rig.answers(app)).isFalse();
          execute(writer, "COMMIT");
        });
  }

  @Test
  void aStreamThatIsLeftOpenEndsWithItsConnection() throws Exception {
    migrate(
        "CREATE PROCEDURE streams(e TEXT) BEGIN " + INSERT.replace("?", "e") + "; SELECT 1; END");
    Connection writer = rig.connect();
    assertStores(
        "a stream",
        "streamed@x",
        () -> {
          Statement statement = writer.createStatement();
          statement.setFetchSize(1);
          statement.execute("CALL streams('streamed@x')");
          writer.close();
        });
  }

  @Test
  void readOnlyThatSqlHasLiftedIsNotTrustedAgain() throws Exception {
    migrate(
        "CREATE FUNCTION adds(e TEXT) RETURNS INT BEGIN "
            + INSERT.replace("?", "e")
            + "; RETURN 1; END");
    Connection writer = rig.connect();
    writer.setReadOnly(true);
    execute(writer, "SET SESSION TRANSACTION READ WRITE");
    writer.setReadOnly(true);
    writer.setAutoCommit(false);
    boolean refused = catchThrowable(() -> execute(writer, "SELECT adds('lifted@x')")) != null;
    writer.commit();
    rig.rearm();
    assertThat(rig.sameTwice(app, LOOKUP, "lifted@x")).isEqualTo(refused);
  }

  @Test
  void autoCommitThatSqlTurnsOffHoldsTheKeys() throws Exception {
    Connection writer = rig.connect();
    execute(writer, "SET autocommit = 0", INSERT.replace("?", "'held@x'"));
    rig.rebuild();
    execute(writer, "SET autocommit = 1");
    rig.assertFinds(app, "held@x");
  }

  @Test
  void aSnapshotTakenAtTheStartIsOlderThanANewFilter() throws Exception {
    update(app, INSERT, "seen@x");
    Connection reader = rig.connect();
    execute(reader, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
    update(app, "DELETE FROM users WHERE email = ?", "seen@x");
    rig.rebuild();
    rig.rearm();
    assertThat(rig.sameTwice(app, LOOKUP, "seen@x")).isTrue();
    assertThat(finds(reader, "seen@x")).isTrue();
  }

  @Test
  void settingsThatChangeWhatASelectReturnsPass() throws Exception {
    assertThat(rig.sameTwice(app, COUNT, "a")).isTrue();
    assertStaysArmed("SET NAMES", () -> execute(app, "SET NAMES utf8mb4"));
    assertThat(rig.sameTwice(app, COUNT, "a")).isTrue();
    for (String setting : List.of("SET sql_select_limit = 0", "LOCK TABLES roles READ")) {
      execute(app, setting);
      execute(rig.oracle(), setting);
      assertThat(rig.sameTwice(app, COUNT, "a")).as(setting).isFalse();
      for (Connection connection : List.of(app, rig.oracle())) {
        execute(connection, "SET sql_select_limit = DEFAULT", "UNLOCK TABLES");
      }
      assertThat(rig.sameTwice(app, COUNT, "a")).as("after " + setting).isTrue();
    }
  }

  @Test
  void aFileIsLoadedUnseen(@TempDir Path directory) throws Exception {
    Path file = Files.writeString(directory.resolve("users.txt"), "loaded\t1\n");
    try (Connection admin = rig.database.connectAsAdmin()) {
      execute(admin, "SET GLOBAL local_infile = 1");
    }
    Connection loader = connectWith("allowLoadLocalInfile=true");
    assertStores(
        "LOAD DATA",
        "loaded",
        () ->
            execute(
                loader,
                "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE users (email, tenant_id)"));
    rig.restart();
  }

  @Test
  void aLabelOfAServerSideStatementKeepsItsMarker() throws Exception {
    String options = "useServerPrepStmts=true";
    String exists = "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?)";
    Connection connection = connectWith(options);
    try (Connection plain =
        DriverManager.getConnection(
            rig.database.url() + "?" + options, rig.database.credentials())) {
      long answered = rig.count("Answered");
      for (String key : List.of("first", "second", "third")) {
        assertThat(Seen.query(connection, exists, key)).isEqualTo(Seen.query(plain, exists, key));
      }
      assertThat(rig.count("Answered") - answered).isEqualTo(2);
    }
    rig.restart();
  }
}
