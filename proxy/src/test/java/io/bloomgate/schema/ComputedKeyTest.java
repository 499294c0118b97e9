package io.bloomgate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys that are not in the text of the write. */
class ComputedKeyTest {
  private static final String USERS =
      "CREATE TABLE users (id %id, email VARCHAR(60) NOT NULL, name VARCHAR(20), CONSTRAINT uk UNIQUE (email))";
  private static final String ANN = "INSERT INTO users (email) VALUES ('ann')";
  private static final String AUDIT =
      "CREATE TABLE audit (id BIGINT, email VARCHAR(60), what VARCHAR(20))";

  private static Shop users(Server server, String writers, String... more) throws Exception {
    return new Shop(
            server,
            writers,
            Stream.concat(Stream.of(USERS, ANN, AUDIT), Stream.of(more)).toArray(String[]::new))
        .guard("users.email", "users", "email", Shop::absentText);
  }

  /** A trigger whose body is these statements, in the server's own language. */
  static String[] trigger(Server server, String when, String table, String body) {
    return server == Server.POSTGRESQL
        ? new String[] {
          "CREATE FUNCTION %s_f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; RETURN NEW; END $$"
              .formatted(table, body.replace("SET NEW", "NEW")),
          "CREATE TRIGGER t %s ON %s FOR EACH ROW EXECUTE FUNCTION %2$s_f()".formatted(when, table)
        }
        : new String[] {
          "CREATE TRIGGER %s_t %s ON %1$s FOR EACH ROW BEGIN %s; END".formatted(table, when, body)
        };
  }

  private static String procedure(Server server, String name, String body) {
    return server == Server.POSTGRESQL
        ? "CREATE PROCEDURE %s(p text) LANGUAGE plpgsql AS $$ BEGIN %s; END $$"
            .formatted(name, body)
        : "CREATE PROCEDURE %s(p VARCHAR(60)) BEGIN %s; END".formatted(name, body);
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void keysAreWorkedOutOrReadBack(Server server, String writers) throws Exception {
    try (Shop shop = users(server, writers)) {
      shop.assertAnswersWhile(
          n -> {
            shop.update(
                "INSERT INTO users (email) VALUES (LOWER(TRIM(?))), (CONCAT(?, '#', ?))",
                " Bob" + n + " ",
                "c",
                n);
            shop.update("INSERT INTO users (email) VALUES (LOWER(?))", "ÉVA" + n);
            shop.update(
                "INSERT INTO users (email) SELECT ? "
                    + (shop.rig.isMySql() ? "FROM DUAL " : "")
                    + "WHERE NOT EXISTS (SELECT 1 FROM users WHERE email = ?)",
                "d" + n,
                "d" + n);
            shop.update(
                "UPDATE users SET email = COALESCE(?, email), name = ? WHERE id = ?",
                "e" + n,
                "E",
                1L);
            shop.update("UPDATE users SET email = CONCAT(email, '#', id) WHERE id = ?", 1L);
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void aRowThatMovesBeforeItsReadBackIsFollowed(Server server) throws Exception {
    try (Shop shop = users(server, "this-jvm")) {
      shop.awaitAnswers();
      shop.connection.setAutoCommit(false);
      shop.update("UPDATE users SET email = CONCAT(email, '#', id) WHERE id = 1");
      shop.update("UPDATE users SET id = 50 WHERE id = 1");
      shop.connection.setAutoCommit(true);
      shop.assertRecovers();
      assertThat(shop.rig.count("Rebuilds")).isZero();
      shop.connection.setAutoCommit(false);
      shop.update("UPDATE users SET email = CONCAT(email, '#', id) WHERE id = 50");
      shop.update("UPDATE users SET id = id + 1");
      shop.connection.setAutoCommit(true);
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void historyTriggersAndProceduresThatWriteElsewhereCostNothing(Server server, String writers)
      throws Exception {
    String[] trigger =
        trigger(
            server,
            "AFTER INSERT",
            "users",
            "IF NEW.name IS NULL THEN INSERT INTO audit VALUES (NEW.id, NEW.email, 'it''s; new'); END IF");
    try (Shop shop =
        users(
            server,
            writers,
            Stream.concat(
                    Stream.of(trigger),
                    Stream.of(
                        procedure(
                            server,
                            "log_visit",
                            "INSERT INTO audit (email) VALUES (p); UPDATE users SET name = 'seen' WHERE email = p")))
                .toArray(String[]::new))) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO users (email) VALUES (?)", "b" + n);
            shop.update("CALL log_visit(?)", "ann");
          });
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void rowsThatTriggersAndProceduresWriteAreReadBack(Server server, String writers)
      throws Exception {
    String[] triggers =
        Stream.of(
                trigger(server, "BEFORE INSERT", "users", "SET NEW.email = REVERSE(NEW.email)"),
                trigger(
                    server,
                    "AFTER INSERT",
                    "audit",
                    "INSERT INTO users (email) VALUES (NEW.email)"),
                new String[] {procedure(server, "sign_up", "INSERT INTO users (email) VALUES (p)")})
            .flatMap(Stream::of)
            .toArray(String[]::new);
    try (Shop shop = users(server, writers, triggers)) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO users (email) VALUES (?)", "b" + n);
            shop.update("INSERT INTO audit (email) VALUES (?)", "c" + n);
            shop.update("CALL sign_up(?)", "d" + n);
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStatementCannotHideBehindAnEscapedQuote(Server server) throws Exception {
    try (Shop shop =
        users(
            server,
            "this-jvm",
            procedure(
                server, "hide", "SET @a = 'a'' '; UPDATE users SET email = p; SET @a = ' ''b'"))) {
      shop.awaitAnswers();
      shop.update("CALL hide(?)", "hidden");
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void ddlOnOtherObjectsCostsNoScan(Server server, String writers) throws Exception {
    // A follower of PostgreSQL's log takes any change to its table's catalog row for an ALTER.
    String granted = writers.equals("any") ? "audit" : "users";
    try (Shop shop =
        users(
            server,
            writers,
            server == Server.POSTGRESQL
                ? "CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM users"
                : "SELECT 1")) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO users (email) VALUES (?)", "b" + n);
            switch (n) {
              case 1 ->
                  shop.execute(
                      "ALTER TABLE audit ADD COLUMN n INT",
                      "ALTER TABLE audit RENAME COLUMN n TO m",
                      "INSERT INTO audit (m) VALUES (1)");
              case 2 ->
                  shop.execute(
                      "CREATE VIEW names AS SELECT name FROM users", "SELECT * FROM names");
              case 3 ->
                  shop.execute(
                      shop.rig.isH2()
                          ? "CREATE TABLE copy AS SELECT * FROM audit"
                          : shop.rig.isMySql()
                              ? "CREATE TABLE copy LIKE audit"
                              : "CREATE TABLE copy (LIKE audit)",
                      "INSERT INTO copy (id) VALUES (1)");
              case 4 ->
                  shop.execute(
                      server == Server.POSTGRESQL ? "REFRESH MATERIALIZED VIEW totals" : "SELECT 1",
                      shop.rig.isMySql()
                          ? "SELECT 1"
                          : "GRANT SELECT ON " + granted + " TO PUBLIC");
              default -> {}
            }
            // A follower notices DDL a little later, and then passes lookups until the next
            // inspection.
            if (writers.equals("any") && n >= 1 && n <= 4) {
              shop.assertFindsAll();
              Thread.sleep(500);
              shop.awaitAnswers();
            }
          });
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void aNewTriggerCountsFromItsFirstWrite(Server server, String writers) throws Exception {
    try (Shop shop = users(server, writers)) {
      shop.awaitAnswers();
      shop.execute(
          server == Server.POSTGRESQL
              ? trigger(server, "AFTER INSERT", "audit", "UPDATE users SET email = NEW.email")
              : new String[] {
                "CREATE TRIGGER t AFTER INSERT ON audit FOR EACH ROW UPDATE users SET email = NEW.email"
              });
      shop.update("INSERT INTO audit (email) VALUES (?)", "renamed");
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void onlyTheGuardOfAnAlteredTableIsRebuilt(Server server) throws Exception {
    try (Shop shop = new Shop(server, "this-jvm", USERS, ANN, AUDIT)) {
      shop.rig.set("guard.other.column", "audit.email");
      shop.guard("users.email", "users", "email", Shop::absentText);
      shop.awaitAnswers();
      shop.execute("ALTER TABLE audit ADD COLUMN n INT", "UPDATE audit SET email = what");
      shop.assertRecovers();
      assertThat(shop.rig.count("Rebuilds")).isZero();
      shop.execute(
          server == Server.POSTGRESQL
              ? "ALTER TABLE users ALTER email TYPE text USING email || '!'"
              : "ALTER TABLE users ADD COLUMN n INT");
      shop.assertRecovers();
      assertThat(shop.rig.count("Rebuilds")).isOne();
    }
  }
}
