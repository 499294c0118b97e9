package io.bloomgate.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.CountingServer;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code advise --url}, on traffic that Bloomgate never saw. */
@Tag("slow")
class AdviseFromStatisticsTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
  void findsThePlantedLookups(Server server) throws Exception {
    try (TestDatabase database = CountingServer.create(server);
        Connection admin = database.connectAsAdmin();
        Connection app = database.connect()) {
      if (server == Server.POSTGRESQL) {
        Call lacksView = advise(database);
        lacksView.assertRefused("CREATE EXTENSION");
        assertThat(lacksView.err()).doesNotContain("restart");
        Rig.execute(admin, "CREATE EXTENSION pg_stat_statements");
      } else {
        String digests = "performance_schema.events_statements_summary_by_digest";
        advise(database).assertRefused("GRANT SELECT ON " + digests);
        Rig.execute(admin, "GRANT SELECT ON " + digests + " TO " + database.user());
      }
      plant(app);

      // The second run must not take the first one's queries for the application's.
      Call text = advise(database, "--format=text");
      Call json = advise(database, "--format=json");
      assertThat(findings(json))
          .as(json.out())
          .containsExactlyInAnyOrder(
              "users.email try 0.9 true 52 0",
              "likes(what, who) try 1.0 true 50 0",
              "users.id mostly-found 0.0 true 52 0",
              "users.tenant cannot-tell null false 52 0",
              "likes.note cannot-tell null false 50 0",
              "sales(shop, sold) refused 1.0 true null null",
              "tokens.token rescans 1.0 true 50 50");
      assertThat(json.err())
          .contains(server == Server.POSTGRESQL ? "pg_read_all_stats" : "max_digest_length")
          .doesNotContain("not weighed");
      assertThat(text.status()).isZero();
      assertThat(text.out().lines().filter(line -> line.startsWith("guard.")))
          .containsExactlyInAnyOrder(
              "guard.users-email.column = users.email",
              "guard.likes-what-who.column = likes(what, who)");
      assertThat(text.prose()).contains("COUNT and EXISTS return a row whatever they find");
      assertThat(text.out() + json.out()).doesNotContain("example.com", database.password());
    }
  }

  @Test
  void aRecordingReadsEachTableOnceAndCountsOnlyTheBusyOneAgain(@TempDir Path dir)
      throws Exception {
    try (Rig rig = Rig.on(CountingServer.create(Server.POSTGRESQL));
        Connection admin = rig.database.connectAsAdmin()) {
      Rig.execute(admin, "CREATE EXTENSION pg_stat_statements");
      rig.database.execute("CREATE TABLE quiet (a INT PRIMARY KEY, b INT)");
      Connection app = rig.set("guard.emails.column", null).set("record.dir", "" + dir).connect();
      Rig.execute(app, "SELECT b FROM quiet WHERE a = 1", "SELECT a FROM quiet WHERE b = 1");
      String calls = "SELECT sum(calls) FROM pg_stat_statements WHERE query LIKE '%s'";
      Eventually.passes(
          () -> {
            Rig.finds(app, "nobody");
            Rig.update(app, Rig.INSERT, rig.freshKey());
            assertThat(Rig.ask(admin, calls.formatted("%users_ TABLESAMPLE%"))).isEqualTo("2");
          });
      assertThat(Rig.ask(admin, calls.formatted("%quiet_ TABLESAMPLE%"))).isEqualTo("1");
      assertThat(Rig.ask(admin, calls.formatted("WITH RECURSIVE typed%"))).isEqualTo("2");
    }
  }

  private static void plant(Connection app) throws Exception {
    Rig.execute(
        app,
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(99) UNIQUE, tenant INT)",
        "CREATE TABLE likes (seen TIMESTAMP, note INT, who INT, what INT, PRIMARY KEY (who, what))",
        "CREATE TABLE sales (shop INT, sold DATE, PRIMARY KEY (shop, sold))",
        "CREATE TABLE tokens (token INT PRIMARY KEY, age INT)",
        "INSERT INTO users VALUES (1, 'ann@example.com', 1), (2, 'bob@example.com', 1)",
        "INSERT INTO users (tenant, id, email) VALUES (1, 3, lower('Cy@example.com'))");
    for (int i = 0; i < 50; i++) {
      Rig.finds(app, i % 10 == 0 ? "ann@example.com" : i + "@example.com");
      Rig.execute(
          app,
          "SELECT email FROM users WHERE id = 1",
          "SELECT email FROM users WHERE tenant = 1",
          "SELECT COUNT(*) FROM likes WHERE note = -7",
          "SELECT note FROM likes l WHERE l.who = -1 AND l.what IN (1, 2)",
          "SELECT shop FROM sales WHERE shop = 1 AND sold = '2020-01-01'",
          "SELECT age FROM tokens WHERE token = " + i,
          "INSERT INTO users (id, tenant, email) VALUES (%d, 2, 'new%<d@example.com')"
              .formatted(10 + i),
          "INSERT INTO likes (note, who, what, seen) VALUES (0, 1, " + i + ", now())",
          "UPDATE tokens SET token = token + 1 WHERE age > 9");
    }
    String wide = IntStream.range(0, 200).mapToObj(i -> "age AS age" + i).collect(joining(", "));
    Rig.execute(app, "SELECT " + wide + " FROM tokens");
  }

  private static List<String> findings(Call advice) {
    return advice.at("columns").getAsJsonArray().asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(key -> key.get("lookups").getAsLong() >= 50)
        .map(
            key ->
                Stream.of(
                        "column", "advice", "emptyShare", "emptyShareIsExact", "writes", "rescans")
                    .map(field -> key.get(field).toString().replace("\"", ""))
                    .collect(joining(" "))
                    // MySQL spells ID, one of its keywords, in capitals.
                    .toLowerCase(Locale.ROOT))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, shared_preload_libraries",
    "MARIADB, performance_schema = ON",
    "H2_TCP, record.dir"
  })
  void saysHowToGetStatistics(Server server, String remedy) throws Exception {
    try (TestDatabase database = server.create()) {
      if (server == Server.POSTGRESQL) {
        advise(database).assertRefused(remedy, "CREATE EXTENSION");
        try (Connection admin = database.connectAsAdmin()) {
          Rig.execute(admin, "CREATE EXTENSION pg_stat_statements");
        }
        assertThat(advise(database).err()).doesNotContain("CREATE EXTENSION");
      }
      advise(database).assertRefused(remedy);
    }
  }

  @Test
  void takesOneSource() {
    Call.of("advise").assertRefused("DIR", "--url");
    Call.of("advise", "dir", "--url=jdbc:h2:mem:", "--driver=h2.jar").assertRefused("not both");
    Call.of("advise", "--url=jdbc:h2:mem:").assertRefused("--driver");
    Call urlAsDirectory = Call.of("advise", "jdbc:h2:mem:;PASSWORD=hunter2");
    urlAsDirectory.assertRefused("--url");
    assertThat(urlAsDirectory.err()).doesNotContain("hunter2");
  }

  private static Call advise(TestDatabase database, String... more) throws Exception {
    var driver = DriverManager.getDriver(database.url()).getClass().getProtectionDomain();
    Stream<String> call =
        Stream.of(
            "advise",
            "--min-keys=0",
            "--url=" + database.url(),
            "--driver=" + Path.of(driver.getCodeSource().getLocation().toURI()),
            "--user=" + database.user(),
            "--password=" + database.password());
    return Call.of(Stream.concat(call, Stream.of(more)).toArray());
  }
}
