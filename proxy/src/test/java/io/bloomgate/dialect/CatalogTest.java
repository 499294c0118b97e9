package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.CatalogSnapshot;
import io.bloomgate.catalog.Consequences;
import io.bloomgate.catalog.Hazard;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.sql.Lexer;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.Write;
import io.bloomgate.testing.Server;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Hidden writers are hazards, and what ordinary schemas hold is not. */
class CatalogTest {
  private static final String USERS =
      "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(99), updated_at TIMESTAMP NULL)";
  private static final String ORDERS =
      "CREATE TABLE orders (id SERIAL, user_id INT, made TIMESTAMP DEFAULT CURRENT_TIMESTAMP, note VARCHAR(9) CHECK (length(note) > 0),"
          + " FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE)";

  /** Public, for H2 to load. */
  public static final class Audit implements org.h2.api.Trigger {
    @Override
    public void fire(Connection c, Object[] oldRow, Object[] newRow) {}
  }

  private static Hazard read(Catalog catalog, String name) {
    return catalog.onRead(Inspected.name(name));
  }

  private static Hazard call(Catalog catalog, String name) {
    return catalog.onCall(Inspected.name(name));
  }

  private static List<Write.Kind> hazardousWrites(Catalog catalog, String name) {
    return Stream.of(Write.Kind.values())
        .filter(kind -> catalog.onWrite(Inspected.name(name), kind) != null)
        .toList();
  }

  /** The writes that a statement sets off, each with the object that makes it. */
  private static List<String> hiddenWrites(Inspected db, String sql) throws SQLException {
    Plan plan = Recogniser.plan(Lexer.read(sql, db.session(db.own).syntax));
    Consequences found =
        new CatalogSnapshot()
            .inspected(List.of(db.catalog()), db.harmless)
            .consequencesOf(plan, null);
    assertThat(found.hazard).as(sql).isNull();
    return found.writes.entrySet().stream()
        .map(
            each ->
                each.getKey().kind + " " + each.getKey().table.simple + " by " + each.getValue())
        .toList();
  }

  /** A statement that makes a body one that cannot be read. */
  private static String unreadable(Inspected db) {
    return db.isMySql() ? "SET sql_big_selects = 1" : "EXECUTE 'SELECT 1'";
  }

  /** Creates the function {@code writer}, whose body cannot be read. */
  private static void createWriter(Inspected db) throws SQLException {
    createWriter(db, unreadable(db) + "; ");
  }

  private static void createWriter(Inspected db, String firstStatement) throws SQLException {
    String insert = firstStatement + "INSERT INTO users (id, email) VALUES (1, 'hidden');";
    db.execute(
        switch (db.dialect.family()) {
          case H2 -> "CREATE ALIAS writer FOR 'java.lang.System.nanoTime'";
          case POSTGRESQL ->
              "CREATE FUNCTION writer() RETURNS int LANGUAGE plpgsql AS $$BEGIN "
                  + insert
                  + " RETURN 1; END$$";
          default ->
              "CREATE FUNCTION writer() RETURNS INT READS SQL DATA BEGIN "
                  + insert
                  + " RETURN 1; END";
        });
  }

  /** Creates a trigger whose body is the same statement on both procedural servers. */
  private static void createTrigger(
      Inspected db, String name, String event, String table, String body) throws SQLException {
    String head = "CREATE TRIGGER " + name + " BEFORE " + event + " ON " + table + " FOR EACH ROW ";
    switch (db.dialect.family()) {
      case H2 -> db.execute(head + "CALL '" + Audit.class.getName() + "'");
      case POSTGRESQL ->
          db.execute(
              "CREATE FUNCTION "
                  + name
                  + "_fn() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
                  + body.replaceFirst("^SET ", "")
                  + "; RETURN NEW; END$$",
              head + "EXECUTE FUNCTION " + name + "_fn()");
      default -> db.execute(head + body);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOrdinarySchemaIsHarmless(Server server) throws Exception {
    try (Inspected db =
        new Inspected(
            server,
            USERS,
            ORDERS,
            "CREATE VIEW totals AS SELECT lower(u.email) AS who, count(*) AS n, max(CASE WHEN o.note LIKE 'é''%' THEN 1 END) AS m"
                + " FROM users u LEFT JOIN orders o ON o.user_id = u.id GROUP BY lower(u.email)",
            "CREATE VIEW big AS SELECT * FROM totals WHERE n > (SELECT avg(n) FROM totals)")) {
      Catalog catalog = db.catalog();
      for (String table :
          List.of(
              "users",
              "orders",
              "totals",
              "big",
              "information_schema.tables",
              "INFORMATION_SCHEMA.COLUMNS")) {
        assertThat(read(catalog, table)).as(table).isNull();
      }
      assertThat(hazardousWrites(catalog, "users")).isEmpty();
      assertThat(hazardousWrites(catalog, "orders")).isEmpty();
      for (String function :
          List.of("count", "LOWER", "coalesce", "now", "concat", "row_number", "nullif")) {
        assertThat(call(catalog, function)).as(function).isNull();
      }
      assertThat(hazardousWrites(catalog, "big")).hasSize(3);
      assertThat(read(catalog, "later").uninspected).isTrue();
      assertThat(call(catalog, "later").vouch).isEqualTo("later");
      assertThat(read(catalog, "elsewhere.users").uninspected).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRoutineTaintsWhatLeadsToIt(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS)) {
      createWriter(db);
      db.execute(
          "CREATE VIEW inner_view AS SELECT writer() AS w",
          "CREATE VIEW outer_view AS SELECT * FROM inner_view");
      Catalog catalog = db.catalog();
      assertThat(call(catalog, "writer").uninspected).isFalse();
      Hazard hazard = read(catalog, "outer_view");
      assertThat(hazard.reason)
          .isEqualToIgnoringCase(
              "routine writer"
                  + (db.isH2() ? "" : ", whose body Bloomgate cannot read")
                  + ", through view outer_view");
      assertThat(hazard.vouch).isEqualToIgnoringCase("writer");

      Catalog limited = db.asAccountWith("SELECT, INSERT, UPDATE, DELETE").catalog();
      assertThat(call(limited, "writer")).isNotNull();
      assertThat(read(limited, "outer_view")).isNotNull();

      for (String vouched :
          List.of(
              "writer",
              "inner_view",
              db.column("users", "id").schema.toLowerCase(Locale.ROOT) + ".writer")) {
        db.harmless = Set.of(vouched);
        assertThat(read(db.catalog(), "outer_view")).as(vouched).isNull();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aBodyThatCanBeReadShowsItsWritesToAllThatLeadsToIt(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS, ORDERS)) {
      createWriter(db, "");
      db.execute("CREATE VIEW calls AS SELECT writer() AS w");
      createTrigger(
          db,
          "audit",
          "DELETE",
          "orders",
          "SET " + (db.isMySql() ? "@n" : "OLD.id") + " = writer()");
      for (String sql :
          List.of(
              "SELECT writer()",
              "SELECT * FROM calls",
              "DELETE FROM orders",
              "DELETE FROM users")) {
        assertThat(hiddenWrites(db, sql)).as(sql).containsExactly("INSERT users by routine writer");
      }
      assertThat(hiddenWrites(db, "UPDATE orders SET note = 'a'")).isEmpty();
      assertThat(db.refusal("orders", "note")).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTriggerTaintsItsEventAndTheCascadesToIt(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS, ORDERS)) {
      createTrigger(db, "audit", "DELETE", "orders", unreadable(db));
      Catalog catalog = db.catalog();
      assertThat(hazardousWrites(catalog, "orders")).containsExactly(Write.Kind.DELETE);
      assertThat(hazardousWrites(catalog, "users")).containsExactly(Write.Kind.DELETE);
      assertThat(catalog.onWrite(Inspected.name("orders"), Write.Kind.DELETE).reason)
          .isEqualToIgnoringCase("trigger audit on orders, whose body Bloomgate cannot read");
      assertThat(
              hazardousWrites(
                  db.asAccountWith("SELECT, INSERT, UPDATE, DELETE").catalog(), "orders"))
          .contains(Write.Kind.DELETE);
      assertThat(db.refusal("users", "email")).isNull();
      assertThat(db.refusal("orders", "note")).containsIgnoringCase("harmless = audit");

      db.harmless = Set.of("audit");
      assertThat(hazardousWrites(db.catalog(), "users")).isEmpty();
      assertThat(db.refusal("orders", "note")).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aTriggerMayAssignOtherColumns(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS)) {
      createTrigger(db, "touch", "UPDATE", "users", "SET NEW.updated_at = now()");
      assertThat(db.refusal("users", "email")).isNull();
      assertThat(hazardousWrites(db.catalog(), "users")).isEmpty();

      createTrigger(db, "tidy", "INSERT", "users", "SET NEW.EMAIL = trim(NEW.email)");
      assertThat(db.column("users", "email").selected.get(0).computedOnInsert).isTrue();
      assertThat(db.column("users", "email").selected.get(0).changesWith).isZero();
      assertThat(db.column("users", "id").selected.get(0).computedOnInsert).isFalse();

      createWriter(db);
      createTrigger(db, "sly", "UPDATE", "users", "SET NEW.email = writer()");
      assertThat(db.refusal("users", "id")).contains("routine writer", "harmless = sly");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void defaultsChecksAndDomainsMayCallRoutines(Server server) throws Exception {
    try (Inspected db =
        new Inspected(
            server, USERS, "CREATE DOMAIN positive AS INT DEFAULT abs(1) CHECK (abs(VALUE) > 0)")) {
      createWriter(db);
      db.execute(
          "CREATE TABLE defaulted (n BIGINT DEFAULT writer())",
          "CREATE TABLE checked (n BIGINT CHECK (n < writer()))",
          "CREATE TABLE plain (n positive)");
      Catalog catalog = db.catalog();
      assertThat(hazardousWrites(catalog, "defaulted"))
          .containsExactly(Write.Kind.INSERT, Write.Kind.UPDATE);
      assertThat(hazardousWrites(catalog, "checked"))
          .containsExactly(Write.Kind.INSERT, Write.Kind.UPDATE);
      assertThat(hazardousWrites(catalog, "plain")).isEmpty();
      assertThat(db.refusal("users", "email")).isNull();

      db.execute("CREATE DOMAIN sly AS BIGINT CHECK (VALUE < writer())");
      assertThat(db.refusal("users", "email")).containsIgnoringCase("harmless = writer");
    }
  }

  @Test
  void h2() throws Exception {
    try (Inspected db =
        new Inspected(
            Server.H2,
            USERS,
            ORDERS,
            "CREATE SYNONYM people FOR users",
            "CREATE TRIGGER peek BEFORE SELECT ON orders CALL '" + Audit.class.getName() + "'",
            "CREATE SYNONYM sales FOR orders",
            "CREATE TABLE undone (n INT)",
            "CREATE TRIGGER undo AFTER INSERT, ROLLBACK ON undone FOR EACH ROW CALL '"
                + Audit.class.getName()
                + "'",
            "CREATE VIEW inserting AS SELECT * FROM FINAL TABLE (INSERT INTO users (id) VALUES (1))",
            "SET BUILTIN_ALIAS_OVERRIDE TRUE",
            "CREATE ALIAS soundex FOR 'java.lang.Math.sqrt'")) {
      Catalog catalog = db.catalog();
      assertThat(read(catalog, "people")).isNull();
      assertThat(hazardousWrites(catalog, "people")).hasSize(3);
      assertThat(read(catalog, "sales").vouch).isEqualTo("PEEK");
      assertThat(hazardousWrites(catalog, "undone")).containsExactly(Write.Kind.INSERT);
      assertThat(read(catalog, "inserting")).isNotNull();
      assertThat(call(catalog, "soundex")).isNotNull();
      assertThat(call(catalog, "csvwrite")).isNotNull();
    }
  }

  @Test
  void postgresqlExtensionsAndPureFunctionsAreHarmless() throws Exception {
    try (Inspected db = new Inspected(Server.POSTGRESQL, USERS)) {
      for (String extension :
          List.of(
              "citext",
              "pgcrypto",
              "\"uuid-ossp\"",
              "pg_trgm",
              "hstore",
              "unaccent",
              "btree_gist",
              "moddatetime")) {
        db.admin("CREATE EXTENSION " + extension);
      }
      db.execute(
          "CREATE FUNCTION tidy(t text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT lower(t)'",
          "CREATE INDEX ON users (tidy(email))",
          "CREATE TYPE span AS RANGE (subtype = float8)",
          "CREATE SEQUENCE numbers",
          "CREATE TRIGGER touch BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION moddatetime(updated_at)");
      Catalog catalog = db.catalog();
      for (String function :
          List.of(
              "crypt",
              "uuid_generate_v4",
              "similarity",
              "max",
              "tidy",
              "span",
              "nextval",
              "set_config",
              "pg_catalog.pg_try_advisory_lock",
              "information_schema._pg_expandarray")) {
        assertThat(call(catalog, function)).as(function).isNull();
      }
      for (String relation : List.of("pg_class", "pg_catalog.pg_stat_activity", "numbers")) {
        assertThat(read(catalog, relation)).as(relation).isNull();
      }
      assertThat(hazardousWrites(catalog, "users")).isEmpty();
      assertThat(db.refusal("users", "email")).isNull();
    }
  }

  @Test
  void postgresqlHiddenWriters() throws Exception {
    try (Inspected db = new Inspected(Server.POSTGRESQL, USERS)) {
      createWriter(db);
      db.execute(
          "CREATE FUNCTION calm() RETURNS int STABLE LANGUAGE plpgsql AS $$BEGIN RETURN writer(); END$$",
          "CREATE FUNCTION atomic() RETURNS int STABLE BEGIN ATOMIC SELECT calm(); END",
          "CREATE FUNCTION dynamic() RETURNS int STABLE LANGUAGE plpgsql AS $$BEGIN EXECUTE 'SELECT wri' || 'ter()'; END$$",
          "CREATE FUNCTION upper(int) RETURNS int LANGUAGE sql AS 'SELECT writer()'",
          "CREATE VIEW xml AS SELECT query_to_xml('SELECT writer()', true, true, '')",
          "CREATE VIEW moves AS SELECT set_config('search_path', 'other', false)",
          "CREATE TABLE ruled (n int); CREATE RULE copy AS ON INSERT TO ruled DO ALSO INSERT INTO users VALUES (NEW.n)",
          "CREATE TABLE secured (n int); CREATE POLICY p ON secured USING (n = writer())",
          "CREATE TABLE parts (n int) PARTITION BY RANGE (n); CREATE TABLE part PARTITION OF parts DEFAULT",
          "CREATE SCHEMA other; CREATE TABLE other.twin (n int DEFAULT writer()); CREATE TABLE twin (n int)");
      createTrigger(db, "audit", "INSERT", "part", "PERFORM writer()");
      Catalog catalog = db.catalog();
      for (String function :
          List.of("calm", "atomic", "dynamic", "upper", "query_to_xml", "ts_stat")) {
        assertThat(call(catalog, function)).as(function).isNotNull();
      }
      assertThat(call(catalog, "pg_catalog.upper")).isNull();
      for (String relation : List.of("xml", "moves", "secured")) {
        assertThat(read(catalog, relation)).as(relation).isNotNull();
      }
      assertThat(hazardousWrites(catalog, "ruled")).containsExactly(Write.Kind.INSERT);
      assertThat(hazardousWrites(catalog, "parts"))
          .containsExactly(Write.Kind.INSERT, Write.Kind.UPDATE);
      assertThat(hazardousWrites(catalog, "twin")).isNotEmpty();
      assertThat(hazardousWrites(catalog, "public.twin")).isEmpty();
      assertThat(hazardousWrites(catalog, "pg_trigger")).hasSize(3);

      db.execute("CREATE OPERATOR !!! (RIGHTARG = int, FUNCTION = upper)");
      assertThat(db.refusal("users", "email")).contains("operator", "harmless = writer");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anAccountThatCannotSeeTriggersIsRefused(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS, ORDERS)) {
      Inspected reader = db.asAccountWith("SELECT");
      assertThat(reader.refusal("users", "email")).contains("GRANT TRIGGER", "assume-no-triggers");
      assertThat(hazardousWrites(reader.catalog(), "orders")).hasSize(3);
      reader.assumeNoTriggers = true;
      assertThat(reader.refusal("users", "email")).isNull();
      assertThat(hazardousWrites(reader.catalog(), "orders")).isEmpty();
      assertThat(db.asAccountWith("SELECT, TRIGGER").refusal("users", "email")).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void triggersAreSeenThroughRolesPatternsAndTableGrants(Server server) throws Exception {
    try (Inspected db = new Inspected(server, USERS, ORDERS)) {
      Inspected reader = db.asAccountWith("SELECT");
      String name = db.database.name();
      db.admin("GRANT SELECT (id), TRIGGER ON users TO " + name + "u6");
      assertThat(reader.refusal("users", "email")).isNull();
      assertThat(reader.refusal("orders", "note")).isNotNull();

      db.admin(
          "CREATE ROLE " + name + "r",
          "GRANT TRIGGER ON " + name + ".* TO " + name + "r",
          "GRANT " + name + "r TO " + name + "u6");
      assertThat(reader.refusal("orders", "note")).isNotNull();
      reader.execute("SET ROLE " + name + "r");
      assertThat(reader.refusal("orders", "note")).isNull();

      db.admin(
          "CREATE USER " + name + "p IDENTIFIED BY 'pw'",
          "GRANT ALL ON `" + name.replace('e', '_') + "`.* TO " + name + "p");
      try (Inspected patterned =
          new Inspected(server, DriverManager.getConnection(db.database.url(), name + "p", "pw"))) {
        assertThat(patterned.refusal("orders", "note")).isNull();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void rowLimitsDoNotHideObjects(Server server) throws Exception {
    try (Inspected db =
        new Inspected(server, USERS, ORDERS, "CREATE TABLE merged (n INT) ENGINE = MERGE")) {
      Connection limited = db.connect("?maxRows=1&sessionVariables=sql_select_limit=1");
      Catalog catalog = db.dialect.inspect(limited, Set.of(), false);
      assertThat(hazardousWrites(catalog, "users")).isEmpty();
      assertThat(hazardousWrites(catalog, "orders")).isEmpty();
      assertThat(hazardousWrites(catalog, "merged")).hasSize(3);
      assertThat(
              db.dialect.column(
                  limited,
                  catalog,
                  List.of(db.database.name()),
                  new KeyNames(null, "users", List.of("email"))))
          .isNotNull();
    }
  }

  /** A listed name that is not built in would let a stored function of that name pass. */
  @ParameterizedTest
  @CsvSource({"MARIADB, mysql-family", "MARIADB, mariadb", "MYSQL, mysql-family", "MYSQL, mysql"})
  void listedFunctionsAreBuiltIn(Server server, String list) throws Exception {
    try (Inspected db = new Inspected(server);
        InputStream in =
            Catalog.class.getResourceAsStream(
                "/io/bloomgate/vendor/mysql/" + list + "-functions.txt")) {
      String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      List<String> stored = new ArrayList<>();
      for (String name : (text.replaceAll("#.*", "").trim() + " control").split("\\s+", -1)) {
        try {
          db.execute("DO " + name + "()");
        } catch (SQLException e) {
          if (e.getErrorCode() == 1305 || e.getErrorCode() == 1630) {
            stored.add(name);
          }
        }
      }
      // JSON_TABLE is built in only after FROM; MySQL 9.6 moved the old hashes to a component.
      stored.removeAll(List.of("json_table", "md5", "sha", "sha1"));
      assertThat(stored).containsExactly("control");
    }
  }
}
