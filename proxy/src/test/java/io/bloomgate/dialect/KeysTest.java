package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.catalog.Column;
import io.bloomgate.key.Keys;
import io.bloomgate.testing.Server;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a write is predicted to store, what a scan reads and what a lookup finds must agree. */
class KeysTest {
  private static final UUID ID = UUID.fromString("123e4567-e89b-42d3-a456-4266141740ab");

  private static final List<String> TEXTS =
      List.of(
          "a",
          "A",
          "a ",
          "a  ",
          " a",
          "a b",
          "a?b",
          "ab",
          "abcde   ",
          "abcde\t\n",
          "abcdefgh",
          "é",
          "e",
          "ß",
          "ss",
          "a中b",
          "a😀b",
          "😀😀😀😀ab",
          "Ünï",
          "иван",
          "a\u0001",
          "?",
          "");

  /** Stores each value that the server takes, and checks all three views of it. */
  private static int check(Inspected db, String type, List<?> values) throws Exception {
    db.execute("DROP TABLE IF EXISTS t", "CREATE TABLE t (k " + type + ")");
    Column column = db.column("t", "k");
    int answered = 0;
    for (Object value : values) {
      db.execute("DELETE FROM t");
      try {
        db.insert("INSERT INTO t VALUES (?)", List.of(value));
      } catch (SQLException rejected) {
        continue;
      }
      Set<Long> stored = db.scan(column);
      Set<Long> predicted = new HashSet<>();
      if (column.keys.get(0).encoder(0).ofWrite(value, predicted::add)) {
        assertThat(predicted).as("%s into %s", value, type).containsAll(stored);
      }
      for (Object sought : values) {
        long key = column.keys.get(0).encoder(0).ofLookup(sought, false);
        if (key != 0 && db.finds("SELECT 1 FROM t WHERE k = ?", sought)) {
          assertThat(stored).as("%s finds %s in %s", sought, value, type).contains(key);
          answered++;
        }
      }
    }
    return answered;
  }

  @ParameterizedTest
  @EnumSource
  void textOfEveryLengthAndPadding(Server server) throws Exception {
    try (Inspected db = new Inspected(server)) {
      for (String type : List.of("VARCHAR(5)", "CHAR(5)", "TEXT")) {
        assertThat(check(db, type, TEXTS)).as(type).isGreaterThan(8);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void textThatMySqlCutsOrConverts(Server server) throws Exception {
    try (Inspected db = new Inspected(server)) {
      db.execute("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'");
      for (String collation :
          List.of(
              "utf8mb4_bin",
              "utf8mb4_unicode_ci",
              "utf8mb3_general_ci",
              "utf8mb3_bin",
              "latin1_swedish_ci",
              "latin1_bin",
              "ascii_general_ci")) {
        assertThat(check(db, "CHAR(5) COLLATE " + collation, TEXTS)).isGreaterThan(8);
      }
      List<String> nearLimit = List.of("a".repeat(255), "a".repeat(256), "é".repeat(127) + "ab");
      assertThat(check(db, "TINYTEXT", nearLimit)).isPositive();
      Keys keys = db.column("t", "k").keys.get(0).encoder(0);
      assertThat(nearLimit.stream().map(text -> keys.ofWrite(text, key -> {})))
          .containsExactly(true, false, false);
    }
  }

  @ParameterizedTest
  @EnumSource
  void onlyWellFormedStringsAreTextKeys(Server server) throws Exception {
    try (Inspected db = new Inspected(server, "CREATE TABLE t (k VARCHAR(50))")) {
      Keys keys = db.column("t", "k").keys.get(0).encoder(0);
      for (Object odd : List.of(1, 0L, false, 1.0, ID, new byte[] {97}, "ab\uD800", "\uDC00a")) {
        assertThat(keys.ofLookup(odd, false)).isZero();
        assertThat(keys.ofWrite(odd, key -> {})).isFalse();
      }
      for (String passed : Arrays.asList(null, "", "  ", "a\0")) {
        assertThat(keys.ofLookup(passed, false)).isZero();
        assertThat(keys.ofWrite(passed, key -> {})).isTrue();
      }
      assertThat(keys.ofLookup("Ann Lee?", false)).isNotZero();
      assertThat(keys.ofLookup("Ann", true))
          .isEqualTo(db.isMySql() ? 0 : keys.ofLookup("ann", false));
      assertThat(keys.ofLookup("ИВАН", true))
          .isEqualTo(db.isMySql() ? 0 : keys.ofLookup("иван", false));
      // The lower case of a final sigma depends on the server.
      assertThat(keys.ofLookup("ΟΔΟΣ", true)).isZero();
      assertThat(keys.ofLookup("иван", false)).isNotIn(0L, keys.ofLookup("пётр", false));
    }
  }

  @ParameterizedTest
  @EnumSource
  void integersOfEveryWidth(Server server) throws Exception {
    List<Object> values =
        List.of(
            0,
            1,
            (short) 2,
            (byte) -5,
            127,
            128,
            300,
            -32768,
            32768,
            16777215,
            Integer.MAX_VALUE,
            1L << 31,
            Long.MAX_VALUE,
            Long.MIN_VALUE,
            new BigInteger("18446744073709551615"),
            new BigDecimal("1.00"),
            new BigDecimal("1.4"),
            new BigDecimal("9007199254740993"),
            9007199254740992L,
            2.5,
            "127",
            "-5",
            "01",
            "1abc");
    try (Inspected db = new Inspected(server)) {
      List<String> types = new ArrayList<>(List.of("SMALLINT", "INT", "BIGINT"));
      if (db.isMySql()) {
        db.execute("SET sql_mode = ''");
        types.addAll(
            List.of(
                "TINYINT(1)",
                "TINYINT UNSIGNED",
                "MEDIUMINT",
                "INT(9) ZEROFILL",
                "BIGINT UNSIGNED"));
      }
      for (String type : types) {
        assertThat(check(db, type + " UNIQUE", values)).as(type).isGreaterThan(5);
      }
      Keys keys = db.column("t", "k").keys.get(0).encoder(0);
      for (Object passed :
          List.of("1", 1.0, 1f, true, new BigDecimal("1.4"), new BigDecimal("1E+999999999"))) {
        assertThat(keys.ofLookup(passed, false)).isZero();
      }
      assertThat(keys.ofLookup(0, false) == 0).isEqualTo(db.isMySql());
      assertThat(keys.ofWrite("42", key -> {})).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = "MYSQL", mode = EnumSource.Mode.EXCLUDE)
  void uuids(Server server) throws Exception {
    try (Inspected db = new Inspected(server)) {
      assertThat(check(db, "UUID", List.of(ID, new UUID(1, 2), new UUID(0, 0)))).isEqualTo(2);
      Keys keys = db.column("t", "k").keys.get(0).encoder(0);
      assertThat(keys.ofLookup(ID.toString().toUpperCase(Locale.ROOT), false))
          .isEqualTo(keys.ofLookup(ID, false));
      for (String spelling :
          List.of(ID.toString().replace("-", ""), "1-2-3-4-5", ID.toString().replace('1', '١'))) {
        assertThat(keys.ofLookup(spelling, false)).isZero();
        assertThat(keys.ofWrite(spelling, key -> {})).isFalse();
      }
    }
  }

  @Test
  void connectorJReadsMariaDbsUuids() throws Exception {
    try (Inspected db =
            new Inspected(
                Server.MARIADB, "CREATE TABLE t (k UUID)", "INSERT INTO t VALUES ('" + ID + "')");
        Connection c =
            DriverManager.getConnection(
                db.database.url().replace(":mariadb:", ":mysql:"), db.database.credentials())) {
      Column column = db.column("t", "k");
      assertThat(db.scan(c, column))
          .containsExactly(column.keys.get(0).encoder(0).ofLookup(ID, false));
    }
  }

  @ParameterizedTest
  @EnumSource
  void byteStrings(Server server) throws Exception {
    List<byte[]> values =
        List.of(
            new byte[] {97},
            new byte[] {97, 0, 0, 0},
            new byte[] {0, -1, 2, 3},
            new byte[] {0, -1, 2, 3, 4},
            new byte[4]);
    try (Inspected db = new Inspected(server)) {
      if (db.isMySql()) {
        db.execute("SET sql_mode = ''");
      }
      for (String type :
          server == Server.POSTGRESQL ? List.of("bytea") : List.of("BINARY(4)", "VARBINARY(4)")) {
        assertThat(check(db, type, values)).as(type).isGreaterThan(2);
      }
    }
  }
}
