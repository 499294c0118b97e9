package io.bloomgate.schema;

import io.bloomgate.testing.Server;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * An upsert that meets a conflict gives its values to another row than the one that it proposed.
 */
class UpsertTest {
  private static final String USERS =
      "CREATE TABLE users (id INT PRIMARY KEY, tenant INT, email VARCHAR(20), n INT UNIQUE)";
  private static final String ANN = "INSERT INTO users VALUES (1, 1, 'ann', 1)";

  private static String upsert(Server server, String insert, String column) {
    return insert
        + (server == Server.POSTGRESQL
                ? " ON CONFLICT (n) DO UPDATE SET %s = EXCLUDED.%1$s"
                : " ON DUPLICATE KEY UPDATE %s = VALUES(%1$s)")
            .formatted(column);
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void theProposedValueJoinsTheOldRowsOtherColumns(Server server, String writers) throws Exception {
    try (Shop shop =
        new Shop(server, writers, USERS, ANN)
            .guard(
                "users(tenant, email)", "users", "tenant, email", n -> Shop.key(1, "absent" + n))) {
      shop.awaitAnswers();
      shop.update(upsert(server, "INSERT INTO users VALUES (2, 5, 'bob', 1)", "email"));
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void aTriggerMayHaveChangedTheProposedValue(Server server, String writers) throws Exception {
    String[] trigger =
        ComputedKeyTest.trigger(
            server, "BEFORE INSERT", "users", "SET NEW.email = reverse(NEW.email)");
    String[] ddl = Stream.concat(Stream.of(USERS, ANN), Stream.of(trigger)).toArray(String[]::new);
    try (Shop shop =
        new Shop(server, writers, ddl).guard("users.email", "users", "email", Shop::absentText)) {
      shop.awaitAnswers();
      shop.update(upsert(server, "INSERT INTO users (id, email, n) VALUES (2, 'xy', 1)", "email"));
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @MethodSource("io.bloomgate.schema.Shop#onServers")
  void valuesByPositionAreKnownOrReadBack(Server server, String writers) throws Exception {
    try (Shop shop =
        new Shop(server, writers, USERS, ANN)
            .guard("users.email", "users", "email", Shop::absentText)) {
      shop.assertAnswersWhile(
          n ->
              shop.update(
                  upsert(server, "INSERT INTO users VALUES (2, 1, ?, 1)", "email"), "bob" + n));
      shop.update(upsert(server, "INSERT INTO users VALUES (2, 1, reverse('xy'), 1)", "email"));
      shop.assertRecovers();
      shop.connection.setAutoCommit(false);
      shop.update("UPDATE users SET email = reverse('xz') WHERE id = 1");
      shop.update(upsert(server, "INSERT INTO users VALUES (2, 1, 'b', 1)", "id"));
      shop.connection.setAutoCommit(true);
      shop.assertRecovers();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void theProposedValueCascades(Server server) throws Exception {
    try (Shop shop =
        new Shop(
                server,
                "this-jvm",
                "CREATE TABLE parents (name VARCHAR(20) PRIMARY KEY, n INT UNIQUE)",
                "CREATE TABLE children (id INT PRIMARY KEY, name VARCHAR(20), FOREIGN KEY (name) REFERENCES parents (name) ON UPDATE CASCADE)",
                "INSERT INTO parents VALUES ('a', 1)",
                "INSERT INTO children VALUES (1, 'a')")
            .guard("children.name", "children", "name", Shop::absentText)) {
      shop.awaitAnswers();
      shop.update(upsert(server, "INSERT INTO parents VALUES ('d', 1)", "name"));
      shop.assertRecovers();
    }
  }
}
