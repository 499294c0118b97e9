package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.PgBouncer;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CheckCommandTest {
  private static final String EMAILS = "guard.emails.column = users.email\n";
  private static final String ALONE = "writers = this-jvm\n" + EMAILS;

  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource(names = {"H2_TCP", "POSTGRESQL", "MARIADB"})
  void foretellsWhatARunningGuardDoes(Server server) throws Exception {
    List<List<String>> cases =
        List.of(
            List.of("answered", "SELECT id FROM users WHERE email = 'x@example.com'"),
            List.of(
                server == Server.MARIADB ? "passed" : "answered",
                "SELECT COUNT(*) FROM users WHERE lower(email) = 'x'"),
            List.of("passed", "SELECT id FROM users WHERE email = 'x' FOR UPDATE"),
            List.of("passed", "SELECT id FROM users WHERE name = 'x'"),
            List.of("passed", "SELECT id FROM users WHERE email = 'x' OR id = 9"),
            List.of("harmless", "SELECT id FROM roles WHERE name = 'x'"),
            List.of("harmless", "UPDATE users SET name = 'x'"),
            List.of("known-keys", "UPDATE users SET email = 'y' WHERE id = 9"),
            List.of("read-back", "UPDATE users SET email = lower(name) WHERE id = 9"),
            List.of("opaque", "UPDATE users SET email = lower(name) WHERE id > 9"));
    try (Rig rig = Rig.on(server)) {
      Connection app = rig.armed();
      Call check =
          check(
              rig.database,
              ALONE,
              cases.stream().map(c -> "--sql=" + c.get(1)).toArray(String[]::new));
      assertThat(check.status()).as(check.out() + check.err()).isZero();
      assertThat(check.word("guards/0/state")).isEqualTo("ARMED");
      assertThat(check.number("guards/0/keys")).isEqualTo(1);
      assertThat(check.number("guards/0/sizeInBytes")).isEqualTo((double) rig.count("SizeInBytes"));
      assertThat(check.out()).doesNotContain("x@example.com", rig.database.password());

      for (int i = 0; i < cases.size(); i++) {
        String sql = cases.get(i).get(1);
        String treatment = check.word("statements/" + i + "/treatment");
        assertThat(treatment).as(sql).isEqualTo(cases.get(i).get(0));
        if (sql.startsWith("SELECT")) {
          assertThat(rig.sameTwice(app, sql)).as(sql).isEqualTo(treatment.equals("answered"));
        } else {
          app.setAutoCommit(false);
          Rig.execute(app, sql);
          assertThat(rig.state())
              .as(sql)
              .isEqualTo(treatment.equals("opaque") ? "SUSPENDED" : "ARMED");
        }
      }
      assertThat(rig.count("Rebuilds")).as("the application noticed no peer").isZero();
    }
  }

  @Test
  void namesTheKeysOfSeveralColumnsAndTheRowsThatAreReadBack() throws Exception {
    String byPair = "SELECT note FROM likes WHERE who = ? AND what = ? AND note = ?";
    String settings =
        "writers = this-jvm\nguard.pair.query = "
            + byPair
            + "\nguard.ids.column = users.id\nguard.names.column = users(tenant_id, name)";
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute("CREATE TABLE likes (who INT, what INT, note TEXT, UNIQUE (what, who))");
      assertThat(check(rig.database, settings).at("guards").getAsJsonArray())
          .map(guard -> guard.getAsJsonObject().get("keyColumns").toString().replace("\"", ""))
          .containsExactly("[[who],[what,who]]", "[[id]]", "[[name,tenant_id]]");
      Call text =
          check(
              rig.database,
              settings,
              "--format=text",
              "--sql=" + byPair,
              "--sql=SELECT 1 FROM users WHERE tenant_id = ?",
              "--sql=INSERT INTO users (email, tenant_id, name) VALUES (?, ?, ?)",
              "--sql=UPDATE users SET name = ? WHERE email = ?");
      assertThat(text.prose())
          .containsSubsequence(
              "the key is (what, who); the filter also holds each row's who alone",
              "the key is (name, tenant_id), and a lookup must compare each column",
              "pair answers it when the key (what, who) is absent",
              "it does not compare every column of users(tenant_id, name)",
              "read back for ids",
              "only lookups of ids that it could generate",
              "read back for names",
              "the lookups that could find them");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          guard.emails.column = users.mail  | 1 | BUILDING  | was not found
          guard.emails.column = users.made  | 1 | REFUSED   | has the type
          guard.x.query = DELETE FROM users | 1 | REFUSED   | not a lookup by key
          """)
  void saysWhyAColumnWillNotDo(String guard, int status, String state, String reason)
      throws Exception {
    try (Rig rig = Rig.on(Server.H2_TCP)) {
      rig.database.execute("ALTER TABLE users ADD made DATE");
      Call check = check(rig.database, "writers = this-jvm\n" + guard);
      assertThat(check.status()).isEqualTo(status);
      assertThat(check.word("guards/0/state")).isEqualTo(state);
      assertThat(check.word("guards/0/reason")).isNotEmpty().contains(reason);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          audit-rate = 0                         | 1 | SHADOW    | set writers
          writers = this-jvm; mode = shadow      | 0 | SHADOW    | mode is shadow
          writers = this-jvm; mode = off         | 0 | SUSPENDED | mode is off
          writers = this-jvm; max-memory = 1MiB  | 1 | SUSPENDED | raise max-memory
          writers = this-jvm; max-memory = 8MiB  | 1 | ARMED     | pass more lookups
          guard.emails.database = elsewhere      | 1 | SKIPPED   | guard.emails.database
          """)
  void saysWhichSettingIsInTheWay(String settings, int status, String state, String reason)
      throws Exception {
    try (Rig rig = Rig.on(Server.H2_TCP)) {
      String all = EMAILS + "guard.emails.expected-keys = 10M\n" + settings.replace(";", "\n");
      Call check = check(rig.database, all);
      assertThat(check.status()).isEqualTo(status);
      assertThat(check.word("guards/0/state")).isEqualTo(state);
      assertThat(check.word("guards/0/reason")).contains(reason);
    }
  }

  @Test
  void printsAHarmlessLineThatWorksAndNoticesAMissingGrant() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute(
          "CREATE PROCEDURE tidy() LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT 1'; END $$");
      Call opaque = check(rig.database, ALONE, "--sql=CALL tidy()", "--format=text");
      String line = opaque.out().lines().reduce((first, second) -> second).orElseThrow();
      assertThat(opaque.out()).contains("would arm", "opaque write");
      assertThat(line.trim()).startsWith("harmless = ");

      rig.database.execute("REVOKE SELECT ON users FROM CURRENT_USER");
      Call vouched = check(rig.database, ALONE + line, "--sql=CALL tidy()");
      assertThat(vouched.word("statements/0/treatment")).isEqualTo("harmless");
      assertThat(vouched.status()).isEqualTo(1);
      assertThat(vouched.word("guards/0/reason")).contains("SELECT");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void printsTheSqlThatTheChangeLogNeeds(Server server) throws Exception {
    String settings = "writers = any\nguard.roles.column = roles.name\n" + EMAILS;
    try (Rig rig = Rig.on(server)) {
      Call refused = check(rig.database, settings, "--format=text");
      assertThat(refused.status()).isEqualTo(1);
      assertThat(refused.out()).contains("(REFUSED)", "REPLICATION");
      Call stranger = check(rig.database, settings + "feed.user = nobody\nfeed.password = hunter2");
      assertThat(stranger.word("guards/0/reason")).contains("feed.user").doesNotContain("hunter2");

      String printed = refused.out().split("to run on this database:\n", 2)[1];
      try (Connection admin = rig.database.connectAsAdmin()) {
        Rig.execute(admin, printed.lines().toArray(String[]::new));
      }
      Call mended = check(rig.database, settings);
      assertThat(mended.status()).as(mended.out()).isZero();
      assertThat(mended.at("setupSql").getAsJsonArray()).isEmpty();
      assertThat(rig.answers(rig.set("writers", "any").armed())).isTrue();
    }
  }

  @Test
  void judgesABareNameAsTheSessionResolvesIt() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute(
          "CREATE SCHEMA other", "CREATE VIEW other.roles AS SELECT email AS name FROM users");
      String bare = "UPDATE roles SET name = 'x'";
      Call check =
          check(rig.database, ALONE, "--sql=" + bare, "--sql=UPDATE other.roles SET name = 'x'");
      assertThat(check.word("statements/0/treatment")).isEqualTo("harmless");
      assertThat(check.word("statements/1/treatment")).isEqualTo("opaque");
      Connection app = rig.armed();
      app.setAutoCommit(false);
      Rig.execute(app, bare);
      assertThat(rig.state()).isEqualTo("ARMED");
    }
  }

  @Test
  void warnsOfOtherSessionsOfTheAccount() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.oracle();
      Call check = check(rig.database, EMAILS + "writers = this-jvm");
      assertThat(check.word("notes/0")).contains("other session", "shadow");
    }
  }

  @Test
  void triesRedisAndLeavesNothingThere() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.POSTGRESQL)) {
      String settings = EMAILS + "writers = redis\nredis.url = ";
      Call check = check(rig.database, settings + redis.url());
      assertThat(check.status()).as(check.out()).isZero();
      assertThat(check.word("notes/0")).contains("can hold the filters");
      assertThat(redis.call("DBSIZE")).matches("\\D*0\\s*");

      redis.call("CONFIG SET requirepass other");
      Call denied = check(rig.database, settings + redis.url().replace("//", "//:hunter2@"));
      assertThat(denied.status()).isEqualTo(1);
      assertThat(denied.word("guards/0/reason")).contains("Redis");
      assertThat(denied.out() + denied.err()).doesNotContain("hunter2");
    }
  }

  @Test
  void refusesOtherWritersOnH2() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.H2_TCP)) {
      for (String writers : List.of("any", "redis\nredis.url = " + redis.url())) {
        Call check = check(rig.database, EMAILS + "writers = " + writers);
        assertThat(check.word("guards/0/state")).isEqualTo("REFUSED");
        assertThat(check.word("guards/0/reason")).contains("this-jvm");
      }
    }
  }

  @Test
  void foretellsTheRefusalBehindAPoolerInTransactionMode() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL);
        PgBouncer pooler = new PgBouncer(rig.database, "transaction", 1)) {
      Call check =
          check(
              ALONE,
              pooler.url(),
              "--user=" + rig.database.user(),
              "--password=" + rig.database.password());
      assertThat(check.word("guards/0/state")).isEqualTo("REFUSED");
      assertThat(check.word("guards/0/reason")).contains("PgBouncer in transaction mode");
    }
  }

  @Test
  void neitherCreatesAnH2DatabaseNorRunsItsInit() throws Exception {
    String url = "jdbc:h2:" + dir.resolve("shop");
    String init = "jdbc:bloom:h2:" + dir.resolve("shop") + ";INIT=CREATE TABLE users (email TEXT)";
    check(EMAILS, init).assertRefused("must exist already");
    try (Stream<Path> files = Files.list(dir)) {
      assertThat(files).noneMatch(file -> file.toString().endsWith(".mv.db"));
    }
    DriverManager.getConnection(url).close();
    assertThat(check(EMAILS, init).word("guards/0/state")).isEqualTo("BUILDING");
  }

  @Test
  void refusesGuardsOnADatabaseWithoutADialect() throws Exception {
    Call check = check(ALONE, "jdbc:hsqldb:mem:check;shutdown=true", "--sql=SELECT 1");
    assertThat(check.status()).isEqualTo(1);
    assertThat(check.word("guards/0/reason")).contains("only H2, PostgreSQL");
    assertThat(check.word("statements/0/treatment")).isEqualTo("passed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:h2:relative;PASSWORD=hunter2        | --user=me           | Cannot connect
          jdbc:mariadb://me:hunter2@127.0.0.1/db   | --user=me           | Cannot connect
          jdbc:postgresql://x:y/db?password=hunter2| --user=me           | not accepted
          postgres://me:hunter2@127.0.0.1/db       | --user=me           | not accepted
          jdbc:h2:mem:x                            | --pasword=hunter2   | --password
          jdbc:h2:mem:x                            | --pasword hunter2   | --password
          jdbc:h2:mem:x                            | -phunter2           | --help
          jdbc:h2:mem:x                            | --user --password=hunter2 | --user
          jdbc:h2:mem:x                            | --driver=absent.jar | absent.jar
          """)
  void aWrongCallShowsNoPassword(String url, String more, String message) throws Exception {
    Call check = check(ALONE, url, more.split(" ", -1));
    check.assertRefused(message);
    assertThat(check.err()).doesNotContain("hunter2");
  }

  @Test
  void namesSettingsThatCannotBeUsed() throws Exception {
    check("writer = this-jvm", "jdbc:h2:mem:x").assertRefused("check.properties", "writers");
    check("mode = on", "jdbc:h2:mem:x").assertRefused("names no guard");
  }

  private Call check(TestDatabase database, String settings, String... more) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(more));
    arguments.addAll(List.of("--user=" + database.user(), "--password=" + database.password()));
    return check(settings, database.url(), arguments.toArray(String[]::new));
  }

  private Call check(String settings, String url, String... more) throws IOException {
    Path file = Files.writeString(dir.resolve("check.properties"), settings);
    List<Object> call =
        new ArrayList<>(List.of("check", "--config", file, "--url", url, "--driver", driver(url)));
    call.addAll(List.of(more));
    return call.contains("--format=text") ? Call.of(call.toArray()) : Call.json(call.toArray());
  }

  private static String driver(String url) {
    Class<?> driver =
        url.contains(":h2:")
            ? org.h2.Driver.class
            : url.contains(":hsqldb:")
                ? org.hsqldb.jdbc.JDBCDriver.class
                : url.contains(":mariadb:")
                    ? org.mariadb.jdbc.Driver.class
                    : org.postgresql.Driver.class;
    return Path.of(
            URI.create(driver.getProtectionDomain().getCodeSource().getLocation().toString()))
        .toString();
  }
}
