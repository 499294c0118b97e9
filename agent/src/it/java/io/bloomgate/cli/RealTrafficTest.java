package io.bloomgate.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** From an application's statements, through the driver and a recording, to the commands. */
class RealTrafficTest {
  private static final String BY_TENANT = "SELECT id FROM users WHERE tenant_id = ? AND email = ?";

  @TempDir Path dir;

  @AfterEach
  void shutdown() {
    Bloomgate.shutdown();
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void advisesAGuardThatASecondRecordingJudges(Server server) throws Exception {
    Path before = dir.resolve("before");
    Path after = dir.resolve("after");
    try (Rig rig = unguarded(server, before)) {
      Connection app = rig.connect();
      lookUpByTenant(app, 300);
      Eventually.passes(
          () -> assertThat(Call.json("advise", before).number("columns/0/keys")).isEqualTo(1));
      addUsers(app, 20);
      Eventually.passes(
          () -> assertThat(Call.json("advise", before).number("columns/0/keys")).isEqualTo(21));
      app.close();
      Bloomgate.shutdown();

      assertThat(Call.json("advise", before).word("columns/0/advice")).isEqualTo("small-table");
      Call advice = Call.json("advise", before, "--min-keys=20");
      assertThat(advice.number("columns/0/lookups")).isEqualTo(300);
      assertThat(advice.number("columns/0/emptyShare")).isEqualTo(0.9);
      assertThat(advice.word("settings/1")).isEqualTo("guard.users-email.column = users.email");

      rig.set("guard.emails.column", "users.email").set("record.dir", after.toString());
      lookUpByTenant(rig.armed(), 400);
      long answered = rig.count("Answered");
      Bloomgate.shutdown();

      Call report = Call.json("report", before, after);
      assertThat(report.word("guards/0/basis")).isEqualTo("two-recordings");
      assertThat(report.number("guards/0/before/samples")).isEqualTo(300);
      assertThat(report.number("guards/0/after/samples")).isEqualTo(400);
      assertThat(whole(report, "queriesSaved")).isEqualTo(answered).isGreaterThan(300);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void keepsTheDatabasesOfOneServerApart(Server server) throws Exception {
    try (Rig busy = unguarded(server, dir);
        Rig quiet = unguarded(server, dir)) {
      addUsers(busy.oracle(), 20);
      lookUp(quiet.connect(), 30);
      lookUp(busy.connect(), 300);
      Eventually.passes(
          () -> {
            Call advice = Call.json("advise", dir);
            for (String column : new String[] {"columns/0/", "columns/1/"}) {
              boolean isBusy =
                  advice.word(column + "database").endsWith("/" + busy.database.name());
              assertThat(advice.number(column + "lookups")).isEqualTo(isBusy ? 300 : 30);
              assertThat(advice.number(column + "keys")).isEqualTo(isBusy ? 21 : 1);
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void advisesOnlyGuardsThatWouldArmAndOutlastTheWrites(Server server) throws Exception {
    try (Rig rig = unguarded(server, dir)) {
      rig.database.execute(
          "CREATE TABLE likes (who INT, what INT, note INT, PRIMARY KEY (who, what))",
          "CREATE TABLE sales (shop INT, sold DATE, PRIMARY KEY (shop, sold))",
          "CREATE TABLE tokens (token INT PRIMARY KEY, age INT)");
      Connection app = rig.connect();
      String like = "SELECT 1 FROM likes WHERE what = ? AND who = ? AND note = ?";
      for (int i = 0; i < 30; i++) {
        assertFindsNothing(app, like, i, i, 1_000_000);
        assertFindsNothing(
            app, "SELECT 1 FROM sales WHERE shop = ? AND sold = ?", i, LocalDate.EPOCH);
        assertFindsNothing(app, "SELECT 1 FROM tokens WHERE token = ?", i);
        Rig.execute(
            app,
            "INSERT INTO likes VALUES (1, " + i + ", 0)",
            "UPDATE likes SET note = note + 1",
            "UPDATE tokens SET token = token + 1 WHERE age > 9");
      }
      Eventually.passes(
          () ->
              assertThat(findings())
                  .containsExactlyInAnyOrder(
                      "likes(what, who) try 30 0",
                      "sales(shop, sold) refused null null",
                      "tokens.token rescans 30 30"));
      // This write comes after the last look at the catalog.
      Rig.execute(app, "UPDATE likes SET who = note WHERE who = 1 AND what = 1");
      app.close();
      Bloomgate.shutdown();
      assertThat(findings()).contains("likes(what, who) try 31 0");
      Call advice = Call.of("advise", dir, "--min-keys=0");
      assertThat(advice.prose()).contains("has the type", "UPDATE tokens SET token = token + ?");
      assertThat(advice.out().lines().filter(line -> line.startsWith("guard.")))
          .containsExactly("guard.likes-what-who.column = likes(what, who)");

      rig.set("guard.emails.column", "likes(what, who)").set("record.dir", null);
      Connection guarded = rig.connect();
      rig.await("ARMED");
      for (int i = 0; i < 30; i++) {
        assertFindsNothing(guarded, like, i, 2, 0);
      }
      assertThat(rig.count("Answered")).isGreaterThan(20);
    }
  }

  private List<String> findings() {
    return Call.json("advise", dir, "--min-keys=0").at("columns").getAsJsonArray().asList().stream()
        .map(JsonElement::getAsJsonObject)
        .map(
            key ->
                Stream.of("column", "advice", "writes", "rescans")
                    .map(field -> key.get(field).toString().replace("\"", ""))
                    .collect(joining(" ")))
        .toList();
  }

  private static void assertFindsNothing(Connection app, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement lookup = app.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        lookup.setObject(i + 1, values[i]);
      }
      assertThat(lookup.executeQuery().next()).isFalse();
    }
  }

  @Test
  void advisesOnADatabaseWithoutADialect() throws Exception {
    Properties info = new Properties();
    info.setProperty("bloomgate.record.dir", dir.toString());
    try (Connection app =
        DriverManager.getConnection("jdbc:bloom:hsqldb:mem:advise;shutdown=true", info)) {
      Rig.execute(
          app,
          "CREATE TABLE users (id INT, email VARCHAR(99))",
          "INSERT INTO users VALUES (1, 'ann@example.com')");
      lookUp(app, 100);
    }
    Bloomgate.shutdown();
    Call advice = Call.json("advise", dir);
    assertThat(advice.word("columns/0/column")).isEqualTo("users.email");
    assertThat(advice.number("columns/0/emptyShare")).isEqualTo(0.9);
    assertThat(advice.word("columns/0/advice")).isEqualTo("try-if-large");
    assertThat(recorded()).doesNotContain("example.com");
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void reportsEachModeWithTheCountsOfTheMBean(Server server) throws Exception {
    try (Rig rig = recording(server, dir).set("guard.emails.false-positive-rate", "20%")) {
      addUsers(rig.oracle(), 800);
      Connection app = rig.armed();
      rig.setMode("off");
      lookUp(app, 50);
      rig.setMode("shadow");
      rig.await("SHADOW");
      lookUp(app, 300);
      assertThat(rig.count("Answered")).isZero();
      long falsePositives = rig.count("FalsePositives");
      rig.setMode("compare");

      Call shadow = Call.json("report", dir);
      assertThat(shadow.word("guards/0/basis")).isEqualTo("shadow");
      assertThat(whole(shadow, "before/samples")).isEqualTo(300);
      assertThat(whole(shadow, "falsePositives")).isEqualTo(falsePositives).isPositive();
      // One absent key goes to the database in any mode, to learn the reply.
      assertThat(whole(shadow, "queriesSaved")).isEqualTo(270 - falsePositives - 1);

      lookUp(app, 1000);
      long answered = rig.count("Answered");
      long passed = rig.count("Passed") - 350;
      falsePositives = rig.count("FalsePositives") - falsePositives;
      rig.setMode("on");
      lookUp(app, 50);
      Bloomgate.shutdown();

      Call compare = Call.json("report", dir);
      assertThat(compare.word("guards/0/basis")).isEqualTo("compare");
      assertThat(whole(compare, "before/samples")).isBetween(400L, 600L);
      assertThat(whole(compare, "before/samples") + whole(compare, "after/samples"))
          .isEqualTo(answered + passed)
          .isEqualTo(1000);
      assertThat(whole(compare, "queriesSaved")).isEqualTo(answered).isPositive();
      assertThat(whole(compare, "falsePositives")).isEqualTo(falsePositives);
    }
  }

  @Test
  void aMismatchInShadowIsAFinding() throws Exception {
    try (Rig rig = recording(Server.H2, dir).set("mode", "shadow")) {
      Connection app = rig.connect();
      rig.await("SHADOW");
      lookUp(app, 20);
      Rig.update(rig.oracle(), Rig.INSERT, "unseen@example.com");
      assertThat(Rig.finds(app, "unseen@example.com")).isTrue();
    }
    Call report = Call.json("report", dir);
    assertThat(report.status()).isEqualTo(1);
    assertThat(report.word("guards/0/loadVerdict")).isEqualTo("mismatch");
    assertThat(whole(report, "mismatches")).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void recordsWritesAndSuspensionsButNoKey(Server server) throws Exception {
    try (Rig rig = recording(server, dir)) {
      Connection app = rig.armed();
      rig.setMode("compare");
      lookUp(app, 100);
      for (int i = 0; i < 5; i++) {
        Rig.update(app, Rig.INSERT, "secret" + i);
      }
      Rig.execute(
          app,
          "/* secret */ SELECT 'secret' FROM users WHERE email IN ('secret', 'secrets')",
          "SELECT id FROM users WHERE tenant_id = 7351937 -- secret",
          "INSERT INTO users (email, tenant_id) VALUES ('secret', 7351937)");
      app.setAutoCommit(false);
      Rig.execute(app, "UPDATE users SET email = concat(email, 'secret')");
      lookUp(app, 10);
      Thread.sleep(50);
      app.commit();
      rig.await("ARMED");
      Bloomgate.shutdown();
      assertThat(recorded())
          .contains("INSERT INTO users")
          .doesNotContain("secret", "example.com", "= 7351937", ", 7351937");
      assertThat(recorded()).doesNotContain(rig.database.password());
    }
    Call report = Call.json("report", dir);
    assertThat(report.number("writes/added/samples")).isEqualTo(7);
    assertThat(report.number("writes/added/meanMs"))
        .isPositive()
        .isLessThan(report.number("writes/whole/meanMs"));
    assertThat(report.at("guards/0/notArmed").getAsJsonArray())
        .anySatisfy(
            stay -> {
              assertThat(stay.toString()).contains("SUSPENDED", "the database computes it");
              assertThat(stay.getAsJsonObject().get("ms").getAsDouble()).isGreaterThan(49);
            });

    Path page = dir.resolve("page.html");
    assertThat(Call.of("report", dir, "--html", page, "--note=<b> is simulated").out())
        .contains("Note: <b> is simulated");
    assertThat(page).content().contains("&lt;b&gt; is simulated");
  }

  private static Rig recording(Server server, Path into) throws SQLException {
    return Rig.on(server).set("record.dir", into.toString());
  }

  private static Rig unguarded(Server server, Path into) throws SQLException {
    return recording(server, into).set("guard.emails.column", null);
  }

  private static void addUsers(Connection connection, int count) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(Rig.INSERT)) {
      for (int i = 0; i < count; i++) {
        insert.setString(1, "user" + i + "@example.com");
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** One key in ten exists. */
  private static String email(int i) {
    return i % 10 == 9 ? "ann@example.com" : "visitor" + i + "@example.com";
  }

  private static void lookUp(Connection app, int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      Rig.finds(app, email(i));
    }
  }

  private static void lookUpByTenant(Connection app, int count) throws SQLException {
    try (PreparedStatement lookup = app.prepareStatement(BY_TENANT)) {
      for (int i = 0; i < count; i++) {
        lookup.setLong(1, 1);
        lookup.setString(2, email(i));
        assertThat(lookup.executeQuery().next()).isEqualTo(i % 10 == 9);
      }
    }
  }

  private static long whole(Call report, String path) {
    return report.at("guards/0/" + path).getAsLong();
  }

  private String recorded() throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return Files.readString(files.findAny().orElseThrow());
    }
  }
}
