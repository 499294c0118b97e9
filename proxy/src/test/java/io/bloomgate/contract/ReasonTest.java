package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.outcome;
import static io.bloomgate.contract.Rig.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.io.StringReader;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Operators read a guard's reason, so it is true and holds none of the application's data. */
class ReasonTest {
  @Test
  void aMisquotedLiteralStaysOutOfTheReason() throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      outcome(c, x -> ask(x, "SELECT id FROM users WHERE name = 'Pat O'Malley (sales) D'Arcy'"));
      assertThat(rig.reason()).doesNotContain("Malley");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DROP TABLE users CASCADE | DDL may have dropped users,
          CREATE TABLE IF NOT EXISTS users (id INT) | DDL may have created users,
          """)
  void ddlIsBlamedForWhatItDid(String ddl, String cause) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection c = rig.armed();
      c.setAutoCommit(false);
      Rig.execute(c, ddl);
      assertThat(rig.reason()).contains(cause);
    }
  }

  @Test
  void ddlOnAnotherTableIsNotSaidToBeOnAGuardedOne() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection c = rig.armed();
      c.setAutoCommit(false);
      // Until this is committed, the catalog is not read again.
      Rig.execute(c, "CREATE TABLE IF NOT EXISTS users (id INT)");
      Connection other = rig.connect();
      other.setAutoCommit(false);
      Rig.execute(other, "ALTER TABLE roles ADD x INT");
      c.commit();
      Eventually.passes(
          () ->
              assertThat(rig.reason()).startsWith("DDL on roles came before the catalog was read"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"COPY users FROM STDIN", "INSERT INTO users SELECT * FROM users WHERE id < 0"})
  void aBulkLoadIsNotToldToNameItsRows(String load) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection c = rig.armed();
      c.setAutoCommit(false);
      if (load.startsWith("COPY")) {
        c.unwrap(PGConnection.class).getCopyAPI().copyIn(load, new StringReader(""));
      } else {
        Rig.execute(c, load);
      }
      assertThat(rig.reason())
          .contains("does not show the values", "INSERT with VALUES")
          .doesNotContain("computes", "indexed");
    }
  }
}
