package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.outcome;
import static io.bloomgate.contract.Habits.plain;
import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Habits.Step;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements and results that are used again, late, or never closed. Public, for H2 to call. */
public class OpenStatementTest {
  private static final AtomicInteger signUps = new AtomicInteger();

  @ParameterizedTest
  @CsvSource({
    "H2,true",
    "POSTGRESQL,true",
    "MARIADB,true",
    "MYSQL,true",
    "H2,false",
    "POSTGRESQL,false",
    "MARIADB,false",
    "MYSQL,false"
  })
  void aFailedBatchIsRunAgain(Server server, boolean prepared) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      Statement s = prepared ? c.prepareStatement(INSERT) : c.createStatement();
      for (String key : List.of("bob@example.com", "ann@example.com")) {
        if (s instanceof PreparedStatement p && prepared) {
          p.setString(1, key);
          p.addBatch();
        } else {
          s.addBatch(INSERT.replace("?", "'" + key + "'"));
        }
      }
      assertThat(outcome(c, x -> s.executeBatch())).startsWith("threw");
      c.rollback();
      update(c, "DELETE FROM users WHERE id = 1");
      c.commit();
      rig.rebuild();
      s.executeBatch();
      c.commit();
      assertThat(finds(c, "bob@example.com")).isEqualTo(finds(rig.oracle(), "bob@example.com"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void aResultIsReadAfterItsConnectionOrStatementMovedOn(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      armed(rig, "");
      String count = COUNT.replace("?", "'nobody@example.com'");
      List<Step> steps =
          List.of(
              c -> {
                Statement s = c.createStatement();
                s.execute(count);
                ResultSet r = s.getResultSet();
                s.getMoreResults(Statement.KEEP_CURRENT_RESULT);
                return "kept " + r.next();
              },
              c -> {
                ResultSet r = c.createStatement().executeQuery(count);
                c.close();
                return "after the connection closed " + r.next();
              },
              c -> {
                Statement s = c.createStatement();
                ResultSet r = s.executeQuery(count);
                s.executeQuery("SELECT 1");
                return "after another query " + r.next();
              },
              c -> {
                Statement s = c.createStatement();
                ResultSet r = s.executeQuery(count);
                s.close();
                return "after the statement closed " + r.next();
              });
      List<String> differences = new ArrayList<>();
      for (Step step : steps) {
        for (int i = 0; i < 2; i++) {
          try (Connection plain = plain(rig, "")) {
            String want = outcome(plain, step);
            String got = outcome(rig.connect(), step);
            if (!want.equals(got) && !(want.startsWith("threw") && got.startsWith("threw"))) {
              differences.add(i + ": " + want + " / " + got);
            }
          }
        }
      }
      assertThat(differences).isEmpty();
      assertThat(rig.count("Answered")).isGreaterThan(4);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStatementWithAFetchSizeIsNeverClosed(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute("CREATE PROCEDURE report() SELECT 1");
      armed(rig, "");
      try (Connection c = rig.connect()) {
        Statement s = c.createStatement();
        s.setFetchSize(100);
        try (ResultSet r = s.executeQuery("CALL report()")) {
          r.next();
        }
      }
      rig.await("ARMED");
    }
  }

  public static int signUp(Connection c, String email) throws SQLException {
    signUps.incrementAndGet();
    return update(c, INSERT, email);
  }

  @ParameterizedTest
  @CsvSource({"''", ";LAZY_QUERY_EXECUTION=TRUE"})
  void aRebuildEndsWhileTheResultOfAWritingFunctionIsOpen(String options) throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.database.execute(
          "CREATE ALIAS sign_up FOR 'io.bloomgate.contract.OpenStatementTest.signUp'");
      Connection c = armed(rig, options);
      signUps.set(0);
      try (Statement s = c.createStatement();
          ResultSet r = s.executeQuery("SELECT sign_up('u' || X) FROM SYSTEM_RANGE(1, 3)")) {
        // A rebuild would miss rows still to come, but H2 is never lazy with such a function.
        assertThat(signUps).as("rows written before the result is read").hasValue(3);
        rig.await("ARMED");
        while (r.next()) {
          r.getInt(1);
        }
      }
      c.commit();
      rig.awaitAnswers(c);
      assertThat(finds(c, "u3")).isEqualTo(finds(rig.oracle(), "u3")).isTrue();
    }
  }
}
