package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseCommandTest {
  @TempDir Path dir;

  /** Records a column's lookups, each of which takes {@code millis}; rows below 0 are unknown. */
  private void lookups(String column, int empty, int found, long millis, long rows) {
    try (Recorder recorder = Recorder.open(dir)) {
      Series series = recorder.series("db", "SELECT 1 WHERE " + column + " = ?", column, null);
      for (int i = 0; i < empty + found; i++) {
        series.record(Lane.BYPASSED, i < empty ? Outcome.EMPTY : Outcome.FOUND, millis * 1_000_000);
      }
      series.record(Lane.BYPASSED, Outcome.PASSED, 1);
      if (rows >= 0) {
        recorder.rowsEstimated("db", column, rows);
      }
    }
  }

  private static List<String> each(Call advice, String field) {
    return advice.at("columns").getAsJsonArray().asList().stream()
        .map(column -> column.getAsJsonObject().get(field).getAsString())
        .toList();
  }

  @Test
  void ranksByTimeSpentFindingNothingAndAppliesBothRulesAtTheirEdges() {
    lookups("often.k", 900, 100, 1, 10_000);
    lookups("slow.k", 31, 69, 100, 1_000_000);
    lookups("found.k", 30, 70, 10, 1_000_000);
    lookups("small.k", 100, 0, 2, 9_999);
    lookups("rare.k", 5, 0, 1, 1_000_000);
    Call advice = Call.json("advise", dir);
    assertThat(each(advice, "column"))
        .containsExactly("slow.k", "often.k", "found.k", "small.k", "rare.k");
    assertThat(each(advice, "advice"))
        .containsExactly("try", "try", "mostly-found", "small-table", "too-few-lookups");
    assertThat(advice.number("columns/0/emptyMs")).isCloseTo(3100, withinPercentage(1));
    assertThat(advice.number("columns/0/sizeInBytes")).isCloseTo(1.57e6, withinPercentage(3));
    Call lenient =
        Call.json("advise", dir, "--min-empty", "10%", "--min-keys", "1k", "--min-lookups", "5");
    assertThat(each(lenient, "advice")).containsOnly("try");
  }

  @Test
  void mergesSpellingsOfOneColumnButNotTwoSchemas() {
    lookups("users.email", 50, 0, 9, -1);
    lookups("\"USERS\".\"EMAIL\"", 50, 0, 9, 50_000);
    lookups("public.users.email", 50, 0, 9, -1);
    lookups("a.t.k", 50, 0, 1, -1);
    lookups("b.t.k", 50, 0, 1, -1);
    Call advice = Call.json("advise", dir);
    assertThat(each(advice, "column")).containsExactly("public.users.email", "a.t.k", "b.t.k");
    assertThat(advice.number("columns/0/lookups")).isEqualTo(153);
    assertThat(advice.number("columns/0/keys")).isEqualTo(50_000);
  }

  @Test
  void saysWhenATablesSizeIsUnknown() {
    lookups("users.email", 100, 0, 1, -1);
    assertThat(Call.of("advise", dir).prose())
        .contains("unknown unknown try, if it has 10,000 keys or more", "count their rows");
  }

  @Test
  void aLongKeyDoesNotWidenTheTable() {
    String key = "client_sessions(client_id, external_client_id, offline_flag, user_session_id)";
    lookups("users.email", 100, 0, 2, 50_000);
    lookups(key, 100, 0, 1, 12);
    assertThat(Call.of("advise", dir).out().lines())
        .contains("  " + key)
        .anyMatch(line -> line.matches(" {16,}101 +100% .* no: under 10,000 keys"))
        .allMatch(line -> line.length() <= 100);
  }

  @Test
  void itsSettingsCanBePasted() throws Exception {
    lookups("users.email", 100, 0, 3, 50_000);
    lookups("\"Größe\".\"a\\b c\"", 100, 0, 2, 50_000);
    lookups("用户.邮箱", 100, 0, 1, 50_000);
    String text = Call.of("advise", dir, "--false-positive-rate", "0.1%").out();
    Path file = dir.resolve("bloomgate.properties");
    Files.write(file, text.lines().filter(line -> line.matches("\\S+ = .*")).toList());
    Settings settings = SettingsLoader.read(file.toString(), new Properties());
    assertThat(settings.mode()).isEqualTo(Mode.SHADOW);
    assertThat(settings.guards())
        .allMatch(guard -> guard.falsePositiveRate() == 0.001)
        .extracting(guard -> guard.columnNames().get(0))
        .containsExactlyInAnyOrder("email", "a\\b c", "邮箱");
  }

  @Test
  void saysWhenThereIsNothingToGuard() {
    Recorder.open(dir).close();
    assertThat(Call.of("advise", dir).out()).contains("holds no lookup");
    lookups("users.id", 0, 100, 1, 50_000);
    assertThat(Call.of("advise", dir).out()).contains("No column is worth a new guard");
  }

  @Test
  void aMisspeltOptionDoesNotShowItsValue() {
    Call call = Call.of("advise", "--url", "jdbc:h2:mem:x", "--pasword=secret");
    call.assertRefused("--pasword");
    assertThat(call.err()).doesNotContain("secret");
  }
}
