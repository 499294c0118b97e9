package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.moveTo;
import static io.bloomgate.contract.Habits.otherSchema;
import static io.bloomgate.contract.Habits.outcome;
import static io.bloomgate.contract.Habits.plain;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Habits.Step;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A connection moves between schemas that both have something named {@code users}. */
class SchemaSwitchTest {
  @ParameterizedTest
  @CsvSource({
    "H2,''",
    "POSTGRESQL,''",
    "MARIADB,''",
    "MARIADB,?useServerPrepStmts=true",
    "MYSQL,''"
  })
  void aLookupKeptAcrossAChangeOfSchema(Server server, String options) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      Step step =
          c -> {
            String home = rig.isMySql() ? c.getCatalog() : c.getSchema();
            moveTo(rig, c, other);
            PreparedStatement kept = c.prepareStatement(LOOKUP);
            kept.setString(1, "bob@example.com");
            boolean before = kept.executeQuery().next();
            moveTo(rig, c, home);
            return List.of(before, kept.executeQuery().next());
          };
      try (Connection plain = plain(rig, options)) {
        assertThat(outcome(armed(rig, options), step)).isEqualTo(outcome(plain, step));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"H2,org.h2.jdbc.JdbcConnection", "MYSQL,com.mysql.cj.jdbc.ConnectionImpl"})
  void aDeferredLookupKeptAcrossAChangeOfSchemaPastTheWrapper(
      Server server, Class<? extends Connection> driversOwn) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      Step step =
          c -> {
            PreparedStatement kept = c.prepareStatement(LOOKUP);
            moveTo(rig, c.unwrap(driversOwn), other);
            kept.setString(1, "bob@example.com");
            return kept.executeQuery().next();
          };
      try (Connection plain = plain(rig, "")) {
        assertThat(outcome(armed(rig, ""), step)).isEqualTo(outcome(plain, step));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"H2", "MYSQL"})
  void aDeleteKeptAcrossAChangeOfSchema(Server server) throws Exception {
    try (Rig rig = Rig.on(server).set("guard.emails.filter", "counting")) {
      String other = otherSchema(rig);
      Connection c = armed(rig, "");
      String home = rig.isMySql() ? c.getCatalog() : c.getSchema();
      moveTo(rig, c, other);
      PreparedStatement kept = c.prepareStatement("DELETE FROM users WHERE email = ?");
      moveTo(rig, c, home);
      assertThat(rig.answers(c)).as("answers at home").isTrue();
      kept.setString(1, "ann@example.com");
      kept.executeUpdate();
      assertThat(finds(c, "ann@example.com")).isEqualTo(finds(rig.oracle(), "ann@example.com"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void anotherSchemaHasAViewOfTheSameName(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      String home = rig.isMySql() ? rig.database.name() : "public";
      rig.database.execute(
          "DROP TABLE " + other + ".users",
          "CREATE VIEW "
              + other
              + ".users AS SELECT email AS name, name AS email, tenant_id FROM "
              + home
              + ".users");
      Connection c = armed(rig, "");
      update(c, INSERT, "bob@example.com");
      rig.assertFinds(c, "bob@example.com");
      assertThat(rig.count("Rebuilds")).isZero();

      moveTo(rig, c, other);
      update(c, "INSERT INTO users (name, tenant_id) VALUES (?, 1)", "viewed@example.com");
      moveTo(rig, c, home);
      rig.assertFinds(c, "viewed@example.com");
    }
  }
}
