package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** For each type and collation, a lookup finds what the database's own equality finds. */
@ParameterizedClass
@EnumSource(value = Server.class, mode = EnumSource.Mode.EXCLUDE, names = "H2_TCP")
class KeyTypeTest extends Contract {
  private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174abc");

  private static final List<Object> TEXTS =
      List.of(
          "Ann",
          "straße",
          "søren",
          "café",
          "ﬁn",
          "pad ",
          "über",
          "a\u0001z",
          "𝐚b",
          "x😀",
          "İd",
          "\u212Aey",
          "l·l",
          "01",
          "1abc",
          "a?b",
          "q中q",
          "fourteen-chars  ",
          "fourteen-tabs.\t",
          "");

  private static final List<Object> TEXT_PROBES =
      List.of(
          "ann",
          "ANN",
          "Ann ",
          "strasse",
          "strase",
          "soren",
          "cafe",
          "CAFÉ",
          "fin",
          "pad",
          "pad  ",
          "uber",
          "yber",
          "az",
          "ab",
          "x😁",
          "id",
          "key",
          "ll",
          "1",
          "a\ud800b",
          "q?q",
          "qq",
          "fourteen-chars",
          "fourteen-tabs.",
          " ",
          "a\0",
          0,
          1,
          false,
          1.0);

  private static final List<Object> NUMBERS =
      List.of(0, 1, -5, 100L, (short) 7, new BigDecimal("9"));

  private static final List<Object> NUMBER_PROBES =
      List.of(
          1L,
          (short) 1,
          "1",
          "01",
          " 1",
          "1.0",
          "1abc",
          "abc",
          1.0,
          1.4,
          true,
          false,
          new BigDecimal("1.00"),
          new BigDecimal("1.4"),
          BigInteger.ONE,
          (1L << 32) + 1,
          -1L);

  @AfterEach
  void restoreTheTable() throws SQLException {
    rig.restart("DROP TABLE users", rig.createUsers());
  }

  @Test
  void text() throws Exception {
    List<String> types = new ArrayList<>(List.of("VARCHAR(14)", "CHAR(14)"));
    String collated = "VARCHAR(14) COLLATE ";
    types.addAll(
        switch (server) {
          case POSTGRESQL ->
              List.of("TEXT", collated + "\"C\"", collated + "\"en-x-icu\"", "CITEXT");
          case MARIADB ->
              List.of(
                  collated + "utf8mb4_uca1400_ai_ci",
                  collated + "latin1_swedish_ci",
                  collated + "utf8mb4_bin");
          case MYSQL ->
              List.of(
                  collated + "utf8mb4_general_ci",
                  collated + "utf8mb3_unicode_ci",
                  collated + "utf8mb4_0900_bin");
          default -> List.of("VARCHAR_IGNORECASE(14)");
        });
    if (isPostgres()) {
      execute(app, "CREATE EXTENSION citext");
    }
    for (String type : types) {
      assertSameEquality(type, TEXTS, TEXT_PROBES, "nobody");
      for (String function : List.of("lower", "upper")) {
        String sql =
            "SELECT id FROM users WHERE %1$s(email) = %1$s(?) ORDER BY id".formatted(function);
        TEXT_PROBES.forEach(probe -> compare(type, sql, probe));
        softly
            .assertThat(rig.sameTwice(app, sql, "nobody") || rig.isMySql())
            .as(type + sql)
            .isTrue();
      }
    }
  }

  @Test
  void integers() throws Exception {
    for (String type : List.of("BIGINT", rig.isMySql() ? "TINYINT" : "SMALLINT")) {
      assertSameEquality(type, NUMBERS, NUMBER_PROBES, 55);
    }
    if (rig.isMySql()) {
      BigInteger top = BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE);
      assertSameEquality("BIGINT UNSIGNED", List.of(1, top), NUMBER_PROBES, 55);
    }
  }

  @Test
  void uuids() throws Exception {
    String text = ID.toString();
    List<Object> probes =
        List.of(
            ID, text, text.toUpperCase(Locale.ROOT), text.replace("-", ""), "{" + text + "}", "x");
    if (server == Server.MYSQL) {
      assertSameEquality("CHAR(36)", List.of(text), probes, new UUID(1, 1).toString());
    } else {
      assertSameEquality("UUID", List.of(ID), probes, new UUID(0x4000, 1L << 63));
    }
  }

  @Test
  void whatCannotBePredictedIsRefusedAndStillFound() throws Exception {
    List<String> types = new ArrayList<>(List.of("DOUBLE PRECISION"));
    types.addAll(
        switch (server) {
          case POSTGRESQL -> List.of("TEXT COLLATE loose");
          case MARIADB, MYSQL -> List.of("VARCHAR(9) COLLATE utf8mb4_danish_ci", "ENUM('a', 'b')");
          default -> List.of("REAL");
        });
    if (isPostgres()) {
      execute(
          app,
          "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
    }
    for (String type : types) {
      create(type);
      rig.orderRebuild();
      rig.await("REFUSED");
      assertThat(rig.reason()).as(type).containsIgnoringCase("email");
      assertThat(rig.sameTwice(app, LOOKUP, type.matches("DOUBLE.*|REAL") ? 5 : "a")).isFalse();
    }
  }

  @Test
  void decimals() throws Exception {
    assertSameEquality(
        "DECIMAL(10, 2)",
        List.of(5, new BigDecimal("7.00")),
        List.of(5L, new BigDecimal("5.000"), new BigDecimal("5.5"), 7, 8),
        1234);
    assertStaysArmed(
        "a fraction that is rounded",
        () -> update(app, "INSERT INTO users VALUES (9, ?)", new BigDecimal("8.999")));
    assertThat(rig.sameTwice(app, LOOKUP, 9)).isFalse();
    Eventually.until("an absent key is answered", () -> rig.same(app, LOOKUP, 77));
    assertThat(rig.same(app, LOOKUP, 9)).isFalse();
  }

  @Test
  void aGeneratedColumnIsReadBack() throws Exception {
    create("INT GENERATED ALWAYS AS (id + 1)" + (rig.isH2() ? "" : " STORED"));
    rig.rearm();
    assertStaysArmed("an insert", () -> execute(app, "INSERT INTO users (id) VALUES (4)"));
    assertThat(rig.sameTwice(app, LOOKUP, 5)).isFalse();
    Eventually.until("an absent key is answered", () -> rig.same(app, LOOKUP, 77));
    assertThat(rig.same(app, LOOKUP, 5)).isFalse();
  }

  private void create(String type) throws SQLException {
    execute(
        app,
        "DROP TABLE IF EXISTS roles",
        "DROP TABLE users",
        "CREATE TABLE users (id INT, email " + type + ")");
  }

  /** Keys reach the first filter from their statements, and the second from a scan. */
  private void assertSameEquality(
      String type, List<Object> stored, List<Object> probes, Object absent) throws Exception {
    create(type);
    rig.rearm();
    String insert = (rig.isMySql() ? "INSERT IGNORE" : "INSERT") + " INTO users VALUES (?, ?)";
    assertStaysArmed(
        type,
        () -> {
          for (Object value : stored) {
            Throwable thrown =
                catchThrowable(() -> update(app, insert, stored.indexOf(value), value));
            assertThat(thrown == null || stateOf(thrown).equals("22001"))
                .as(type + thrown)
                .isTrue();
          }
        });
    String sql = LOOKUP + " ORDER BY id";
    for (int filter = 0; filter < 2; filter++) {
      softly.assertThat(rig.sameTwice(app, sql, absent)).as(type).isTrue();
      for (Object probe : Stream.concat(stored.stream(), probes.stream()).toList()) {
        compare(type, sql, probe);
        if (probe instanceof String) {
          for (int as : new int[] {Types.CHAR, Types.OTHER}) {
            compare(type, sql, (Seen.Binder) (on, i) -> on.setObject(i, probe, as));
          }
        }
      }
      if (filter == 0) {
        rig.rebuild();
        rig.rearm();
      }
    }
  }

  /** The first execution may only learn a reply, which the second then replays. */
  private void compare(String type, String sql, Object probe) {
    Seen.query(app, sql, probe);
    softly
        .assertThatCode(() -> rig.same(app, sql, probe))
        .as(type + " " + probe)
        .doesNotThrowAnyException();
  }
}
