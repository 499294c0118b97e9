package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.catalog.Column;
import io.bloomgate.key.CaseEncoder;
import io.bloomgate.key.KeyEncoder;
import io.bloomgate.key.TextEncoder;
import io.bloomgate.testing.Server;
import io.bloomgate.vendor.mysql.MySqlColumns;
import java.sql.SQLException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Asks each server which strings it calls equal, and checks that the fold never parts them. */
class EncoderSweepTest {
  /** Characters of the first two planes that a case mapping changes or reaches. */
  private static List<String> casedCharacters() {
    return IntStream.range(' ', 0x20000)
        .filter(
            c ->
                c < 0x370
                    || Character.isLowerCase(c)
                    || Character.isUpperCase(c)
                    || Character.isTitleCase(c))
        .mapToObj(Character::toString)
        .toList();
  }

  private static long storedKey(Column column, String text) {
    List<Long> keys = new ArrayList<>(List.of(0L));
    assertThat(column.keys.get(0).encoder(0).ofWrite(text, keys::add)).isTrue();
    return keys.get(keys.size() - 1);
  }

  /** Checks pairs of a stored text and a text that finds it; returns the non-ASCII ones checked. */
  private static int checkPairs(Inspected db, Column column, boolean caseFolded, String query)
      throws SQLException {
    int beyondAscii = 0;
    for (Sql.Row pair : Sql.rows(db.own, query)) {
      long sought = column.keys.get(0).encoder(0).ofLookup(pair.text(1), caseFolded);
      if (sought != 0) {
        assertThat(storedKey(column, pair.text(0)))
            .as("%s finds %s: %s", pair.text(1), pair.text(0), query)
            .isEqualTo(sought);
        beyondAscii += TextEncoder.isPrintableAscii(pair.text(0)) ? 0 : 1;
      }
    }
    return beyondAscii;
  }

  private static void fillWithCases(Inspected db) throws SQLException {
    db.insert("INSERT INTO t VALUES (?)", casedCharacters().stream().map(c -> "xI" + c).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "C", "en-x-icu", "tr-x-icu", "lt-x-icu"})
  void caseFunctionsOnPostgresql(String collation) throws Exception {
    try (Inspected db =
        new Inspected(Server.POSTGRESQL, "CREATE TABLE t (k text COLLATE \"" + collation + "\")")) {
      db.execute(
          "INSERT INTO t SELECT 'xI' || chr(c) FROM generate_series(1, 131071) c WHERE c NOT BETWEEN 55296 AND 57343");
      Column column = db.column("t", "k");
      int checked = 0;
      for (String mapped : List.of("lower(k)", "upper(k)", "upper(lower(k))")) {
        // Each text is sought with every other that the mapping makes equal to it, and with its
        // image.
        checked +=
            checkPairs(
                db,
                column,
                true,
                "WITH m AS (SELECT k, "
                    + mapped
                    + " COLLATE \"C\" AS image FROM t) SELECT a.k, b.k FROM m a JOIN m b USING (image) WHERE a.k <> b.k UNION ALL SELECT k, image FROM m WHERE k COLLATE \"C\" <> image AND right(k, 1) COLLATE \"C\" <> right(image, 1)");
      }
      assertThat(checked).isGreaterThanOrEqualTo(collation.equals("C") ? 0 : 1000);
    }
  }

  @Test
  void citext() throws Exception {
    try (Inspected db =
        new Inspected(Server.POSTGRESQL, "CREATE EXTENSION citext", "CREATE TABLE t (k citext)")) {
      fillWithCases(db);
      Column column = db.column("t", "k");
      assertThat(checkPairs(db, column, false, "SELECT a.k, b.k FROM t a JOIN t b USING (k)"))
          .isGreaterThan(2);
      assertThat(column.keys.get(0).encoder(0).ofLookup("É", false))
          .isEqualTo(storedKey(column, "é"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"en", "tr", "lt"})
  void caseFunctionsOnH2FollowTheJvmLocale(String language) {
    Locale locale = Locale.forLanguageTag(language);
    KeyEncoder encoder = new CaseEncoder(CaseEncoder.Blind.UNDER_FUNCTIONS, 0, 0);
    int checked = 0;
    for (String c : casedCharacters()) {
      String stored = "xI" + c;
      for (String mapped : List.of(stored.toLowerCase(locale), stored.toUpperCase(locale))) {
        long sought = encoder.ofLookup(mapped.replace('ı', 'I').replace('İ', 'i'), true);
        if (sought != 0) {
          assertThat(encoder.ofLookup(stored, false)).as(stored).isEqualTo(sought);
          checked += c.charAt(0) > '~' ? 1 : 0;
        }
      }
    }
    assertThat(checked).isGreaterThan(10);
  }

  @Test
  void caseFunctionsAndIgnoreCaseOnH2() throws Exception {
    try (Inspected db =
        new Inspected(
            Server.H2, "CREATE TABLE t (k VARCHAR_IGNORECASE(9))", "CREATE INDEX ON t (k)")) {
      fillWithCases(db);
      Column column = db.column("t", "k");
      assertThat(checkPairs(db, column, false, "SELECT a.k, b.k FROM t a JOIN t b USING (k)"))
          .isGreaterThan(4);
      assertThat(
              checkPairs(
                  db,
                  column,
                  true,
                  "SELECT k, lower(k) FROM t UNION ALL SELECT k, upper(k) FROM t"))
          .isGreaterThan(10);
      assertThat(column.keys.get(0).encoder(0).ofLookup("É", false))
          .isEqualTo(storedKey(column, "é"));
    }
  }

  @Test
  void castsAreCaseBlindOnceH2IgnoresCase() throws Exception {
    try (Inspected db =
        new Inspected(
            Server.H2,
            "CREATE TABLE t (k VARCHAR(9))",
            "INSERT INTO t VALUES ('é')",
            "SET IGNORECASE TRUE")) {
      assertThat(db.finds("SELECT 1 FROM t WHERE k = CAST(? AS VARCHAR)", "É")).isTrue();
      Column column = db.column("t", "k");
      assertThat(column.keys.get(0).encoder(0).ofLookup("É", false))
          .isEqualTo(storedKey(column, "é"));
    }
  }

  /** Every character of the basic plane, then strings of those that contract, expand or vanish. */
  private static Set<String> collationProbes() {
    Set<String> probes = new LinkedHashSet<>();
    IntStream.range(0, 0x10000)
        .filter(c -> !Character.isSurrogate((char) c))
        .forEach(c -> probes.add("x" + (char) c + "x"));
    for (int c = 0xA0; c < 0x30000; c++) {
      String decomposed = Normalizer.normalize(Character.toString(c), Normalizer.Form.NFKD);
      if (decomposed.length() < 6 && !decomposed.equals(Character.toString(c))) {
        probes.add("x" + Character.toString(c) + "x");
        probes.add("x" + decomposed + "x");
        probes.add("x" + Normalizer.normalize(Character.toString(c), Normalizer.Form.NFD) + "x");
      }
    }
    // Thai and Lao write these vowels before the consonant that they follow.
    for (String pair : List.of("เก", "ไม", "ເກ", "ᦵᦀ", "ꪵꪀ")) {
      probes.add(pair);
      probes.add(new StringBuilder(pair).reverse().toString());
    }
    int[] tricky =
        "aAelLsSy?[ -·\u0387ßåäæüﬁ𝐚😀\u0001\u00A0\u0301\u0306\u200B".codePoints().toArray();
    Random random = new Random(1);
    for (int i = 0; i < 6000; i++) {
      int[] picked =
          random.ints(1 + random.nextInt(4), 0, tricky.length).map(n -> tricky[n]).toArray();
      probes.add(new String(picked, 0, picked.length));
    }
    return probes;
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void listedCollations(Server server) throws Exception {
    try (Inspected db =
        new Inspected(server, "CREATE TABLE probes (k VARCHAR(9) COLLATE utf8mb4_bin)")) {
      db.execute("SET sql_mode = ''");
      db.insert("INSERT INTO probes VALUES (?)", collationProbes());
      List<String> collations = new ArrayList<>(MySqlColumns.LEARNED);
      collations.addAll(MySqlColumns.EXACT);
      collations.addAll(MySqlColumns.NARROW);
      Set<String> known =
          Sql.texts(db.own, "SELECT collation_name FROM information_schema.collations");
      if (server == Server.MARIADB) {
        known.add("utf8mb4_uca1400_ai_ci");
      }
      collations.retainAll(known);
      assertThat(collations).hasSizeGreaterThan(10);
      for (String collation : collations) {
        String fits =
            collation.startsWith("utf8") ? "" : " WHERE k NOT LIKE 'x_x' OR k < 'x\u0250'";
        db.execute(
            "DROP TABLE IF EXISTS t",
            "CREATE TABLE t (k VARCHAR(9) COLLATE " + collation + ", KEY (k))",
            "INSERT INTO t SELECT k FROM probes" + fits);
        String pairs =
            "SELECT b.k, a.k FROM (SELECT MAX(k) AS k FROM t GROUP BY k HAVING COUNT(*) > 1) a STRAIGHT_JOIN t b ON a.k = b.k";
        Column column = db.column("t", "k");
        int beyondAscii =
            checkPairs(db, column, false, pairs)
                + checkPairs(db, column, false, pairs.replace("b.k, a.k", "a.k, b.k"));
        if (MySqlColumns.LEARNED.contains(collation)) {
          assertThat(beyondAscii).as(collation).isGreaterThan(50);
        }
      }
    }
  }
}
