package io.bloomgate.schema;

import static io.bloomgate.schema.Shop.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.contract.Seen;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.math.BigDecimal;
import java.sql.Connection;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Partitions, domains, decimals, cascades, scripts, and further forms of lookup. */
class TablesAndTypesTest {
  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onPostgres")
  void partitionsAreTheirTable(Server server, String writers) throws Exception {
    try (Shop shop =
        new Shop(
                server,
                writers,
                "CREATE TABLE events (code text, month int, PRIMARY KEY (code, month)) PARTITION BY LIST (month)",
                "CREATE TABLE jan PARTITION OF events FOR VALUES IN (1)",
                "CREATE TABLE feb PARTITION OF events FOR VALUES IN (2)",
                "CREATE TABLE apr (month int NOT NULL, code text NOT NULL)",
                "INSERT INTO apr VALUES (4, 'attached')")
            .guard("events.code", "events", "code", Shop::absentText)) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO events VALUES (?, 1)", "a" + n);
            shop.update("INSERT INTO feb VALUES (?, 2)", "b" + n);
            shop.update("UPDATE jan SET code = ? WHERE code = ?", "c" + n, "a" + n);
          });
      shop.execute(
          "CREATE TABLE mar PARTITION OF events FOR VALUES IN (3)",
          "INSERT INTO mar VALUES ('new', 3)");
      shop.assertRecovers();
      shop.execute("ALTER TABLE events ATTACH PARTITION apr FOR VALUES IN (4)");
      shop.assertRecovers();
      shop.update("INSERT INTO apr VALUES (4, ?)", "reordered");
      shop.assertRecovers();
      if (writers.equals("any")) {
        shop.rig.database.execute("INSERT INTO apr VALUES (4, 'outside')");
        Eventually.passes(shop::assertFindsAll);
        shop.assertRecovers();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aDomainIsItsBaseType(Server server) throws Exception {
    try (Shop shop =
        new Shop(
                server,
                "this-jvm",
                "CREATE DOMAIN word AS VARCHAR(20) DEFAULT 'unnamed' CHECK (VALUE <> '')",
                "CREATE DOMAIN tag AS word",
                "CREATE TABLE tags (id INT PRIMARY KEY, name tag)")
            .guard("tags.name", "tags", "name", Shop::absentText)) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO tags VALUES (?, ?)", 100 + n, "t" + n);
            shop.update("INSERT INTO tags (id) VALUES (?)", n + 1);
          });
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void aDecimalWithoutAFractionIsAnInteger(Server server, String writers) throws Exception {
    try (Shop shop =
        new Shop(server, writers, "CREATE TABLE t (id NUMERIC(24, 0) PRIMARY KEY, n INT UNIQUE)")
            .guard("t.id", "t", "id", Shop::absentId)) {
      shop.assertAnswersWhile(
          n ->
              shop.update(
                  "INSERT INTO t VALUES (?, ?), (?, ?), (?, ?)",
                  n + 1L,
                  100 + n,
                  BigDecimal.TEN.pow(22).add(BigDecimal.valueOf(n)),
                  200 + n,

                  // A rounded key is read back, which with a shared filter takes the primary key.
                  new BigDecimal((1000 + n) + (writers.equals("redis") ? ".0" : ".6")),
                  300 + n));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2, this-jvm",
    "POSTGRESQL, this-jvm",
    "MARIADB, this-jvm",
    "MYSQL, this-jvm",
    "POSTGRESQL, any",
    "MYSQL, any",
    "MARIADB, redis"
  })
  void aCascadeAddsTheParentsNewKey(Server server, String writers) throws Exception {
    try (Shop shop =
        new Shop(
                server,
                writers,
                "CREATE TABLE accounts (name VARCHAR(20) PRIMARY KEY)",
                "CREATE TABLE profiles (name VARCHAR(20) PRIMARY KEY, FOREIGN KEY (name) REFERENCES accounts (name) ON UPDATE CASCADE ON DELETE CASCADE)",
                "CREATE TABLE photos (id INT PRIMARY KEY, owner VARCHAR(20), FOREIGN KEY (owner) REFERENCES profiles (name) ON UPDATE CASCADE ON DELETE CASCADE)",
                "INSERT INTO accounts VALUES ('a0'), ('b')",
                "INSERT INTO profiles VALUES ('a0'), ('b')",
                "INSERT INTO photos VALUES (1, 'a0'), (2, 'b')")
            .guard("photos.owner", "photos", "owner", Shop::absentText)) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("UPDATE accounts SET name = ? WHERE name = ?", "a" + (n + 1), "a" + n);
            shop.update("DELETE FROM accounts WHERE name = ?", "b");
          });
      shop.update("UPDATE accounts SET name = CONCAT(name, '!')");
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void everyScriptIsAnsweredWhereCaseIsIgnored(Server server, String writers) throws Exception {
    List<String> names = List.of("محمد", "李雷", "zoë", "Жанна");
    String type = server == Server.H2 ? "VARCHAR_IGNORECASE(20)" : "VARCHAR(20)";
    try (Shop shop =
        new Shop(server, writers, "CREATE TABLE people (name " + type + " PRIMARY KEY)")) {
      String sql =
          "SELECT 1 FROM people WHERE "
              + (server == Server.POSTGRESQL ? "lower(name) = lower(?)" : "name = ?");
      // Only the letters beyond ASCII tell these from the stored keys.
      shop.guard(sql, "people", "name", n -> key(names.get(n % 4) + (char) (0x4E00 + n) + "7"));
      shop.assertAnswersWhile(
          n -> {
            String name = names.get(n % 4) + (n < 4 ? 7 : 10 + n);
            shop.update("INSERT INTO people VALUES (?)", name);
            assertThat(shop.finds(shop.connection, name.toUpperCase(Locale.ROOT))).isTrue();
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void arraysWithQueriesAndLoweredKeys(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      for (String sql :
          List.of(
              "WITH u AS (SELECT id FROM users WHERE email = ?) SELECT * FROM u",
              "WITH u AS (SELECT id FROM users WHERE email = ?), r AS (SELECT * FROM roles) SELECT COUNT(*) FROM r JOIN u ON u.id = r.user_id",
              "SELECT id FROM users WHERE email = LOWER(?)")) {
        assertThat(rig.sameTwice(connection, sql, "Nobody@x")).as(sql).isTrue();
        assertThat(rig.same(connection, sql, "ann@example.com")).as(sql).isFalse();
      }
      assertThat(
              rig.sameTwice(
                  connection,
                  "WITH users AS (SELECT 'x' AS email) SELECT * FROM users WHERE email = ?",
                  "x"))
          .isFalse();
      for (String array :
          rig.isMySql()
              ? List.<String>of()
              : List.of("?", server == Server.H2 ? "CAST(? AS VARCHAR ARRAY)" : "?::text[]")) {
        String sql = "SELECT id FROM users WHERE email = ANY(" + array + ")";
        assertThat(rig.sameTwice(connection, sql, arrayOf("a", null, "b"))).as(sql).isTrue();
        assertThat(rig.sameTwice(connection, sql, (Object) new String[] {"c"})).as(sql).isTrue();
        assertThat(rig.same(connection, sql, arrayOf("a", "ann@example.com"))).as(sql).isFalse();
        assertThat(rig.same(connection, sql, arrayOf())).as(sql).isFalse();
      }
    }
  }

  private static Seen.Binder arrayOf(String... keys) {
    return (statement, index) ->
        statement.setArray(index, statement.getConnection().createArrayOf("varchar", keys));
  }
}
