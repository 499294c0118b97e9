package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The same text may name another table, or be read another way, from one statement to the next. */
@ParameterizedClass
@EnumSource(Server.class)
class NamesTest extends Contract {
  private static final String KEY = "elsewhere@x";

  private String home;
  private String other;

  @BeforeEach
  void createAnotherSchema() throws Exception {
    home = rig.isMySql() ? rig.database.name() : rig.isH2() ? "PUBLIC" : "public";
    other = rig.isH2() ? "OTHER" : rig.database.name() + "other";
    try (Connection admin = rig.database.connectAsAdmin()) {
      if (!admin.getMetaData().getTables(rig.isMySql() ? other : null, other, null, null).next()) {
        execute(admin, "CREATE SCHEMA " + other);
        if (!rig.isH2()) {
          execute(
              admin,
              "GRANT ALL ON "
                  + (isPostgres() ? "SCHEMA " + other : other + ".*")
                  + " TO "
                  + rig.database.user());
        }
        execute(app, "CREATE TABLE " + other + ".users (id BIGINT, email VARCHAR(99))");
        rig.rearm();
      }
    }
    execute(
        rig.oracle(),
        "DELETE FROM " + other + ".users",
        "INSERT INTO " + other + ".users VALUES (1, '" + KEY + "')");
    assertThat(rig.sameTwice(app, LOOKUP, KEY)).isTrue();
  }

  private void moveBySetter(Connection connection, String schema) throws SQLException {
    if (rig.isMySql()) {
      connection.setCatalog(schema);
    } else {
      connection.setSchema(schema);
    }
  }

  private void assertAway(String how) throws SQLException {
    softly.assertThat(finds(app, KEY)).as(how).isTrue();
    softly.assertThat(rig.answers(app)).as("answers after " + how).isFalse();
  }

  private void assertHome(String how) throws SQLException {
    softly.assertThat(finds(app, KEY)).as("back from " + how).isFalse();
    softly.assertThat(rig.answers(app)).as("answers when back from " + how).isTrue();
  }

  @Test
  void anotherSchemasTableIsAskedUntilTheConnectionComesBack() throws Exception {
    List<String> ways =
        switch (server) {
          case POSTGRESQL ->
              List.of(
                  "SET search_path TO %s, public", "SELECT set_config('search_path', '%s', false)");
          case MARIADB, MYSQL -> List.of("USE %s");
          default -> List.of("SET SCHEMA %s");
        };
    assertStaysArmed(
        "moves",
        () -> {
          moveBySetter(app, other);
          assertAway("the setter");
          assertThat(rig.sameTwice(app, LOOKUP.replace("users", home + ".users"), KEY)).isTrue();
          moveBySetter(app, home);
          assertHome("the setter");
          for (String way : ways) {
            execute(app, way.formatted(other));
            assertAway(way);
            execute(app, way.formatted(home));
            assertHome(way);
          }
        });
  }

  /** Most drivers keep a statement in the schema where it was made. */
  @Test
  void aStatementThatOutlivesAMoveFindsWhatTheDriversFinds() throws Exception {
    String literal = LOOKUP.replace("?", "'" + KEY + "'");
    rig.sameTwice(app, literal);
    for (List<String> route :
        List.of(List.of(other, home), List.of(home, other), List.of(home, home))) {
      List<String> seen = new ArrayList<>();
      long answered = rig.count("Answered");
      for (Connection connection : List.of(app, rig.oracle())) {
        moveBySetter(connection, route.get(0));
        try (PreparedStatement prepared = connection.prepareStatement(LOOKUP);
            Statement plain = connection.createStatement()) {
          finds(connection, rig.freshKey());
          moveBySetter(connection, route.get(1));
          prepared.setString(1, KEY);
          seen.add(prepared.executeQuery().next() + " " + plain.executeQuery(literal).next());
        }
      }
      softly.assertThat(seen.get(0)).as(route.toString()).isEqualTo(seen.get(1));
      if (!route.contains(other)) {
        softly.assertThat(rig.count("Answered") - answered).isEqualTo(3);
      }
    }
  }

  @Test
  void aDeleteInAnotherSchemaLeavesACountingFilterAlone() throws Exception {
    configure("guard.emails.filter", "counting");
    rig.rearm();
    execute(app, "INSERT INTO " + other + ".users VALUES (2, 'twin@x')");
    rig.rebuild();
    rig.rearm();
    update(app, INSERT, "twin@x");
    moveBySetter(app, other);
    try (PreparedStatement delete = app.prepareStatement("DELETE FROM users WHERE email = ?")) {
      moveBySetter(app, home);
      assertThat(rig.answers(app)).isTrue();
      delete.setString(1, "twin@x");
      assertThat(delete.executeUpdate()).isOne();
    }
    rig.same(app, LOOKUP, "twin@x");
    execute(app, "DELETE FROM users WHERE email = 'twin@x'");
  }

  @Test
  void aTemporaryTableHidesTheGuardedOneOnItsOwnConnection() throws Exception {
    // H2 allows no temporary table of that name beside the real one.
    if (rig.isH2()) {
      execute(
          app, "CREATE LOCAL TEMPORARY TABLE scratch (id INT)", "INSERT INTO scratch VALUES (1)");
      assertHome("a temporary table");
      return;
    }
    assertStaysArmed(
        "a temporary table",
        () -> execute(app, "CREATE TEMPORARY TABLE users (id INT, email TEXT)"));
    execute(app, "INSERT INTO users VALUES (1, CONCAT('elsewhere', '@x'))");
    rig.rearm();
    assertAway("a temporary table");
    assertThat(rig.answers(rig.connect())).isTrue();
    migrate("DROP TABLE users");
    assertHome("a temporary table");
  }
}
