package io.bloomgate.schema;

import static io.bloomgate.schema.Shop.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys of several columns. */
class SeveralColumnsTest {
  private static final String ITEMS =
      "CREATE TABLE items (id INT PRIMARY KEY, shop INT NOT NULL, sku VARCHAR(20) NOT NULL, sold BOOLEAN, CONSTRAINT uk UNIQUE (shop, sku))";

  private static Shop items(Server server, String writers, String guard) throws Exception {
    return new Shop(
            server, writers, ITEMS, "INSERT INTO items VALUES (1, 0, 'a', NULL), (2, 1, 'b', NULL)")
        .guard(guard, "items", "shop, sku", n -> key(n % 2, "none" + n));
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void insertsAndPartialUpdatesNeedNoScan(Server server, String writers) throws Exception {
    try (Shop shop = items(server, writers, "items(SKU, shop)")) {
      shop.assertAnswersWhile(
          n -> {
            shop.update(
                "INSERT INTO items VALUES (?, ?, ?, NULL), (?, 0, ?, NULL)",
                100 + n,
                1,
                "c" + n,
                200 + n,
                "d" + n);
            shop.update("UPDATE items SET sku = ? WHERE id = ?", "e" + n, 1);
            shop.update("UPDATE items SET sku = ? WHERE shop = ? AND sku = ?", "f" + n, 1, "c" + n);
            shop.update(
                "UPDATE items SET shop = COALESCE(?, shop) WHERE id IN (?, ?)", 5 + n, 2, 200 + n);
          });
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#everywhere")
  void aQueryTakesTheUniqueIndexAndKeepsItsFirstColumn(Server server, String writers)
      throws Exception {
    try (Shop shop = items(server, writers, "SELECT 1 FROM items WHERE shop = ? AND sku = ?")) {
      shop.assertAnswersWhile(n -> shop.update("UPDATE items SET sku = ? WHERE id = 1", "e" + n));
      // An integer for a text cannot be predicted, but no row has this shop.
      assertThat(
              shop.rig.sameTwice(
                  shop.connection,
                  "SELECT 1 FROM items WHERE shop = ? AND sku = ?",
                  77,
                  (Object) null))
          .isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void anUpdateThatNamesNoRowsLeavesAQueryItsFirstColumn(Server server) throws Exception {
    try (Shop shop = items(server, "this-jvm", "SELECT 1 FROM items WHERE shop = ? AND sku = ?")) {
      shop.awaitAnswers();
      shop.connection.setAutoCommit(false);
      shop.update("UPDATE items SET sku = CONCAT(sku, 'x') WHERE id > 0");
      long answered = shop.rig.count("Answered");
      assertThat(shop.finds(shop.connection, 77, "a")).isFalse();
      assertThat(shop.finds(shop.connection, 77, "b")).isFalse();
      assertThat(shop.rig.count("Answered")).isGreaterThan(answered);
      shop.connection.setAutoCommit(true);
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void lookupsMustFixEveryColumnOfOneRow(Server server) throws Exception {
    try (Shop shop = items(server, "this-jvm", "items(shop, sku)")) {
      Rig rig = shop.rig;
      Connection connection = shop.connection;
      for (String where :
          List.of(
              "(shop, sku) = (?, ?) AND ? <> ?",
              "(shop, sku) IN ((?, ?), (?, ?))",
              "shop = ? AND sku = ? OR shop = ? AND sku = ?")) {
        boolean twoKeys = !where.contains("<>");
        String sql = "SELECT id FROM items WHERE " + where;
        // Each value exists, but in another row than its partner.
        assertThat(rig.sameTwice(connection, sql, 0, "b", 1, twoKeys ? "a" : 2)).as(where).isTrue();
        assertThat(rig.same(connection, sql, 0, "a", 1, twoKeys ? "x" : 2)).as(where).isFalse();
      }
      assertThat(
              rig.sameTwice(
                  connection,
                  "SELECT id FROM items WHERE shop IN (?, ?) AND sku IN (?, ?)",
                  0,
                  9,
                  "b",
                  "x"))
          .isTrue();
      assertThat(
              rig.sameTwice(
                  connection,
                  "SELECT id FROM items WHERE shop IN (?, ?) AND sku IN (?, ?)",
                  0,
                  1,
                  "b",
                  "x"))
          .isFalse();
      assertThat(
              rig.sameTwice(
                  connection,
                  "SELECT a.id FROM items a, items b WHERE a.shop = ? AND b.sku = ?",
                  0,
                  "b"))
          .isFalse();
      assertThat(rig.sameTwice(connection, "SELECT id FROM items WHERE sku = ?", "none")).isFalse();
      String exists = "SELECT EXISTS(SELECT 1 FROM items WHERE shop = ? AND sku = ?)";
      rig.same(connection, exists, 40, "p");
      assertThat(rig.same(connection, exists, 41, "q")).isTrue();
    }
  }
}
