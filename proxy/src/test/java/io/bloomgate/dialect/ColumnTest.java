package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Write;
import io.bloomgate.testing.Server;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which columns are guarded, and what the refusal of the others says. */
class ColumnTest {
  private static final String PARENT = "CREATE TABLE parent (k VARCHAR(9) PRIMARY KEY)";

  @ParameterizedTest
  @EnumSource
  void describesAnOrdinaryColumn(Server server) throws Exception {
    try (Inspected db =
        new Inspected(
            server,
            "CREATE TABLE users (id SERIAL, gone INT, email VARCHAR(99) DEFAULT NULL, tag VARCHAR(9) DEFAULT 'NULL', born DATE)",
            "ALTER TABLE users DROP COLUMN gone")) {
      Column email = db.column("Users", "EMAIL");
      assertThat(email.name).isEqualToIgnoringCase("email");
      assertThat(email.selected.get(0).position).isEqualTo(1);
      assertThat(email.selected.get(0).hasDefault).isFalse();
      assertThat(email.textColumns).hasSize(2);
      assertThat(db.column("users", "tag").selected.get(0).hasDefault).isTrue();
      assertThat(
              db.dialect.column(
                  db.own,
                  db.catalog(),
                  List.of(),
                  new KeyNames(email.schema.toUpperCase(Locale.ROOT), "users", List.of("email"))))
          .isEqualTo(email);
      assertThat(db.column("users", "missing")).isNull();
      assertThat(db.column("missing'; --", "email")).isNull();
      assertThat(email.selected.get(0).generator).isNull();
      assertThat(db.column("users", "id").selected.get(0).generator).isNotNull();
      assertThat(db.refusal("users", "born")).containsIgnoringCase("type date");

      db.execute(
          db.isMySql()
              ? "ALTER TABLE users MODIFY email VARCHAR(50)"
              : "ALTER TABLE users ALTER email SET DATA TYPE VARCHAR(50)");
      assertThat(db.column("users", "email")).isNotEqualTo(email);
    }
  }

  @ParameterizedTest
  @EnumSource
  void namesAreQuoted(Server server) throws Exception {
    try (Inspected db = new Inspected(server)) {
      char quote = db.isMySql() ? '`' : '"';
      String table = "a\"b`c'; {x} ?\\";
      db.execute(
          "CREATE TABLE "
              + Identifier.quote(table, quote)
              + " ("
              + Identifier.quote("se\"l`ect", quote)
              + " INT)",
          "INSERT INTO " + Identifier.quote(table, quote) + " VALUES (7)");
      Column column = db.column(table, "se\"l`ect");
      assertThat(db.scan(column)).containsExactly(column.keys.get(0).encoder(0).ofLookup(7, false));
      assertThat(db.dialect.estimateRows(db.own, column)).isOne();
      assertThat(db.session(db.own, column).shadowed).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void describesWhatNoStatementShows(Server server) throws Exception {
    try (Inspected db = new Inspected(server, PARENT)) {
      db.execute(
          "CREATE TABLE t (a VARCHAR(9), b VARCHAR(9), price DECIMAL(10, 2), weight REAL,"
              + " plain VARCHAR(9), low VARCHAR(9) GENERATED ALWAYS AS (lower(plain))"
              + (db.isH2() ? "," : " STORED,")
              + " FOREIGN KEY (a) REFERENCES parent (k) ON UPDATE CASCADE,"
              + " FOREIGN KEY (b) REFERENCES parent (k) ON DELETE CASCADE)",
          "CREATE VIEW v AS SELECT * FROM parent");
      assertThat(cascadesInto(db.column("t", "a"))).containsExactly("k");
      assertThat(cascadesInto(db.column("t", "b"))).isEmpty();
      assertThat(db.refusal("parent", "k")).isNull();
      Attribute low = db.column("t", "low").selected.get(0);
      assertThat(low.computedOnInsert).isTrue();
      assertThat(low.changesWith).isEqualTo(db.column("t", "plain").selected.get(0).bit());
      assertThat(db.refusal("t", "price")).isNull();
      assertThat(db.refusal("t", "weight")).contains("guard a text, integer");
      assertThat(db.refusal("v", "k")).contains("is a view");

      Inspected reader = db.asAccountWith("SELECT");
      reader.assumeNoTriggers = true;
      assertThat(cascadesInto(reader.column("t", "a"))).containsExactly("k");
      assertThat(cascadesInto(reader.column("t", "b"))).isEmpty();
    }
  }

  /** The columns of other tables whose update reaches this one, and "*" for any write of one. */
  private static List<String> cascadesInto(Column column) {
    return column.definition.cascades.stream()
        .filter(cascade -> cascade.to.equals(column.selected.get(0)))
        .map(cascade -> cascade.from == null ? "*" : cascade.from.toLowerCase(Locale.ROOT))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void describesSetDefaultIdentityAndDomains(Server server) throws Exception {
    try (Inspected db =
        new Inspected(
            server,
            PARENT,
            "CREATE DOMAIN email AS VARCHAR(9) DEFAULT 'x'",
            "CREATE TABLE t (a VARCHAR(9) DEFAULT 'x' REFERENCES parent ON DELETE SET DEFAULT,"
                + " id INT GENERATED BY DEFAULT AS IDENTITY, e email, k INT, \"Ab\" INT, \"aB\" INT)")) {
      assertThat(cascadesInto(db.column("t", "a"))).containsExactly("*");
      assertThat(db.column("t", "id").selected.get(0).generator).isNotNull();
      assertThat(db.column("t", "e").selected.get(0).hasDefault).isTrue();
      assertThat(db.column("t", "e").selected.get(0).length).isEqualTo(9);
      assertThat(db.refusal("t", "k")).isNull();
      assertThat(db.refusal("t", "ab")).contains("Ab or aB");
      assertThat(db.column("t", "aB").selected.get(0).position).isEqualTo(5);
    }
  }

  @Test
  void h2() throws Exception {
    try (Inspected db =
        new Inspected(
            Server.H2,
            "CREATE TABLE t (hidden INT INVISIBLE, k INT DEFAULT 1 DEFAULT ON NULL, u INT ON UPDATE 2, big CLOB)",
            "CREATE SYNONYM s FOR t",
            "CREATE LINKED TABLE linked ('', 'jdbc:h2:mem:', '', '', 'INFORMATION_SCHEMA.USERS')")) {
      Column column = db.column("t", "k");
      assertThat(column.selected.get(0).position).isZero();
      assertThat(column.selected.get(0).defaultOnNull).isTrue();
      assertThat(db.column("t", "hidden").selected.get(0).position).isEqualTo(-1);
      assertThat(db.column("t", "u").selected.get(0).changesWith).as("any update").isEqualTo(-1);
      assertThat(db.refusal("t", "big")).contains("LARGE OBJECT");
      assertThat(db.refusal("s", "k")).contains("synonym");
      assertThat(db.refusal("linked", "user_name")).contains("linked");
    }
    try (Inspected db =
        new Inspected(Server.H2, "SET COLLATION ENGLISH STRENGTH PRIMARY", PARENT)) {
      assertThat(db.asAccountWith("SELECT").refusal("parent", "k")).contains("SET COLLATION");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MODE=REGULAR, true, false",
    "DATABASE_TO_UPPER=FALSE, false, true",
    "MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE, true, true",
    "MODE=MySQL;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE, true, true",
    "MODE=MSSQLServer;DATABASE_TO_UPPER=FALSE;CASE_INSENSITIVE_IDENTIFIERS=TRUE, true, true",
    "MODE=MariaDB;NON_KEYWORDS=USER, true, false",
    "MODE=Oracle, true, false",
    "MODE=DB2, true, false",
    "MODE=Derby, true, false",
    "MODE=HSQLDB, true, false",
    "MODE=STRICT, true, false",
    "MODE=LEGACY;IGNORECASE=TRUE, true, false"
  })
  void h2Modes(String settings, boolean anyCase, boolean quotedLower) throws Exception {
    String url = "jdbc:h2:mem:modes;" + settings;
    try (Inspected db = new Inspected(Server.H2, DriverManager.getConnection(url))) {
      assertThat(db.dialect.server(db.own, url).refusal).isNull();
      db.execute(
          "CREATE TABLE users (email CHAR(9) CHECK (length(email) > 0))",
          "INSERT INTO users VALUES ('a')");
      Column column = db.column("USERS", "email");
      assertThat(db.scan(column))
          .containsExactly(column.keys.get(0).encoder(0).ofLookup("a", false));
      Catalog catalog = db.catalog();
      assertThat(catalog.sameTable(new Identifier("Users", false), column.table))
          .isEqualTo(anyCase);
      assertThat(catalog.sameColumn(new Identifier("email", true), column.name))
          .isEqualTo(quotedLower);
      assertThat(catalog.schemaOf(new Identifier("users", false), db.session(db.own).path))
          .isEqualTo(column.schema);
      assertThat(catalog.onWrite(Inspected.name("users"), Write.Kind.INSERT)).isNull();
      assertThat(catalog.onRead(Inspected.name("INFORMATION_SCHEMA.TABLES"))).isNull();
      assertThat(db.dialect.isAlive(db.own, 99, Duration.ZERO)).isFalse();
    }
  }

  @Test
  void postgresql() throws Exception {
    String longName = "n".repeat(70);
    try (Inspected db =
        new Inspected(
            Server.POSTGRESQL,
            "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
            "CREATE TYPE mood AS ENUM ('a')",
            "CREATE TABLE t (loose text COLLATE loose, n name, m mood, k uuid DEFAULT gen_random_uuid(), "
                + longName
                + " int)",
            "CREATE TABLE secured (k int); ALTER TABLE secured ENABLE ROW LEVEL SECURITY",
            "CREATE TABLE parts (k int) PARTITION BY RANGE (k); CREATE TABLE part PARTITION OF parts DEFAULT",
            "CREATE TABLE base (k int); CREATE TABLE heir () INHERITS (base)",
            "CREATE MATERIALIZED VIEW frozen AS SELECT 1 AS k")) {
      assertThat(db.refusal("t", "loose")).contains("nondeterministic");
      assertThat(db.refusal("t", "n")).contains("type name");
      assertThat(db.refusal("t", "m")).contains("mood");
      assertThat(db.column("t", "k").selected.get(0).hasDefault).isTrue();
      assertThat(
              db.catalog()
                  .sameColumn(new Identifier(longName + "x", false), db.column("t", longName).name))
          .isTrue();
      assertThat(db.refusal("secured", "k")).contains("row-level security");
      assertThat(db.refusal("frozen", "k")).contains("not a permanent table");
      for (List<String> family : List.of(List.of("parts", "part"), List.of("base", "heir"))) {
        for (String table : family) {
          assertThat(db.column(table, "k").definition.names)
              .extracting(name -> name.simple.text)
              .containsExactlyInAnyOrderElementsOf(family);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void mySql(Server server) throws Exception {
    try (Inspected db =
        new Inspected(
            server,
            "CREATE TABLE t (hidden INT INVISIBLE, k CHAR(36) DEFAULT (uuid()), e ENUM('a'), danish VARCHAR(9) COLLATE utf8mb4_danish_ci)",
            "CREATE TABLE T (other INT)",
            "CREATE TABLE old (k INT) ENGINE = MyISAM")) {
      assertThat(db.column("t", "k").selected.get(0).position).isZero();
      assertThat(db.column("t", "k").selected.get(0).hasDefault).isTrue();
      assertThat(db.column("t", "other")).isNull();
      assertThat(db.catalog().sameTable(new Identifier("T", false), "t")).isFalse();
      assertThat(db.refusal("t", "e")).contains("enum");
      assertThat(db.refusal("t", "danish")).contains("utf8mb4_danish_ci", "utf8mb4_bin");
      assertThat(db.refusal("old", "k")).contains("MyISAM", "InnoDB");
      if (server == Server.MARIADB) {
        db.execute("CREATE TABLE history (k INT) WITH SYSTEM VERSIONING");
        assertThat(db.refusal("history", "k")).contains("SYSTEM VERSIONED");
      } else {
        db.execute("CREATE TABLE accents (k CHAR(9) COLLATE utf8mb4_0900_as_cs)");
        assertThat(db.refusal("accents", "k")).contains("utf8mb4_0900_as_cs");
      }
      db.execute(
          "CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM old");
      assertThat(db.refusal("t", "k")).isNull();
      db.execute("ALTER EVENT nightly DO UPDATE t SET k = uuid()");
      assertThat(db.refusal("t", "k")).contains("event nightly", "harmless = nightly");
      db.harmless = Set.of("nightly");
      assertThat(db.refusal("t", "k")).isNull();
    }
  }
}
