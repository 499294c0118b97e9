package io.bloomgate.schema;

import static io.bloomgate.schema.Shop.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids that the database generates. */
class GeneratedIdTest {
  private static Shop orders(Server server, String writers, String id, String... before)
      throws Exception {
    List<String> ddl = new ArrayList<>(List.of(before));
    ddl.add("CREATE TABLE orders (id " + id + ", note VARCHAR(20))");
    ddl.add("INSERT INTO orders (note) VALUES ('first')");
    return new Shop(server, writers, ddl.toArray(String[]::new))
        .guard("orders.id", "orders", "id", Shop::absentId);
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void insertsOfEveryKindNeedNoScan(Server server, String writers) throws Exception {
    try (Shop shop = orders(server, writers, "%id")) {
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO orders (note) VALUES (?)", "plain");
            shop.execute(
                "INSERT INTO orders VALUES (DEFAULT, 'a'), (" + (-1001 - 2 * n) + ", 'b')",
                "INSERT INTO orders (note) SELECT note FROM orders WHERE id = 1");
            try (PreparedStatement insert =
                shop.connection.prepareStatement(
                    "INSERT INTO orders (note) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
              for (int i = 0; i < 3; i++) {
                insert.setString(1, "batch");
                insert.addBatch();
              }
              insert.executeBatch();
              ResultSet keys = insert.getGeneratedKeys();
              assertThat(keys.next()).isTrue();
              assertThat(shop.finds(shop.connection, keys.getLong(1))).isTrue();
            }
            if (shop.rig.isMySql()) {
              shop.update("INSERT INTO orders VALUES (?, 'null'), (?, 'zero')", null, 0);
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void anOpenInsertPassesOnlyTheIdsThatItCanHave(Server server) throws Exception {
    try (Shop shop = orders(server, "this-jvm", "%id")) {
      Connection writer = shop.rig.connect();
      shop.awaitAnswers();
      writer.setAutoCommit(false);
      Rig.update(writer, "INSERT INTO orders (note) VALUES ('open')");
      assertThat(shop.finds(writer, 2L)).isTrue();
      assertThat(shop.probe(20)).isBetween(8, 10);
      writer.commit();
      shop.assertRecovers();
      assertThat(shop.rig.count("Rebuilds")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void anOldSnapshotFindsARowThatWasDeletedBeforeItsReadBack(Server server) throws Exception {
    try (Shop shop = orders(server, "this-jvm", "%id")) {
      Connection reader = shop.rig.connect();
      shop.awaitAnswers();
      reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      reader.setAutoCommit(false);
      for (long id = 2; id < 30; id++) {
        shop.update("INSERT INTO orders (note) VALUES ('brief')");
        assertThat(Rig.ask(reader, "SELECT COUNT(*) FROM orders WHERE note = 'brief'"))
            .isEqualTo("1");
        shop.update("DELETE FROM orders WHERE id = ?", id);
        assertThat(shop.finds(reader, id)).isTrue();
        reader.commit();
      }
      shop.awaitAnswers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void aRestartedGeneratorLosesNoId(Server server, String writers) throws Exception {
    try (Shop shop = orders(server, writers, "%id")) {
      for (int i = 0; i < 5; i++) {
        shop.update("INSERT INTO orders (note) VALUES ('old')");
      }
      shop.update("DELETE FROM orders WHERE id < 5");
      shop.rig.rebuild();
      shop.update("INSERT INTO orders (note) VALUES ('old')");
      shop.awaitAnswers();
      shop.execute(
          server == Server.POSTGRESQL
              ? "SELECT setval('orders_id_seq', 1)"
              : shop.rig.isH2()
                  ? "TRUNCATE TABLE orders RESTART IDENTITY"
                  : "TRUNCATE TABLE orders");
      shop.update("INSERT INTO orders (note) VALUES ('new'), ('new')");
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "CACHE 20", "INCREMENT -1 START WITH 500 MAXVALUE 500", "MAXVALUE 999 CYCLE"})
  void sequencesWithAndWithoutAFloor(String options) throws Exception {
    try (Shop shop =
        orders(
            Server.POSTGRESQL,
            "this-jvm",
            "BIGINT DEFAULT nextval('s') PRIMARY KEY",
            "CREATE SEQUENCE s " + options)) {
      Connection other = shop.rig.connect();
      shop.assertAnswersWhile(
          n ->
              Rig.update(
                  n % 2 == 0 ? other : shop.connection,
                  "INSERT INTO orders (note) VALUES (?)",
                  "n" + n));
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void generatedUuids(Server server, String writers) throws Exception {
    String id =
        switch (server) {
          case POSTGRESQL -> "uuid DEFAULT gen_random_uuid()";
          case H2 -> "UUID DEFAULT RANDOM_UUID()";
          default -> "CHAR(36) DEFAULT (UUID())";
        };
    try (Shop shop =
        new Shop(
            server,
            writers,
            "CREATE TABLE tokens (id " + id + " PRIMARY KEY, owner INT, note VARCHAR(20))")) {
      shop.guard(
          "tokens.id",
          "tokens",
          "id",
          n -> key(shop.rig.isMySql() ? new UUID(7, n).toString() : new UUID(7, n)));
      shop.assertAnswersWhile(
          n -> {
            shop.update("INSERT INTO tokens (owner) VALUES (?)", n + 1);
            // The second row is no longer where its insert put it.
            shop.connection.setAutoCommit(false);
            shop.update("INSERT INTO tokens (owner) VALUES (?)", 100 + n);
            shop.update("UPDATE tokens SET owner = ? WHERE owner = ?", 200 + n, 100 + n);
            shop.connection.setAutoCommit(true);
          });
    }
  }
}
