package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.bloomgate.metrics.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
  @TempDir Path dir;

  private Path record(String name, Consumer<SimulatedRun> traffic) {
    try (SimulatedRun run = new SimulatedRun(dir.resolve(name), 1)) {
      traffic.accept(run);
    }
    return dir.resolve(name);
  }

  private Path compare(double newKeys) {
    return record(
        "compare-" + newKeys,
        run -> {
          run.newKeys = newKeys;
          run.mode("compare").run(10, 4000);
        });
  }

  @Test
  void keepsAGuardThatAnswersOver95Percent() {
    Call report = Call.json("report", compare(0.99));
    assertThat(report.status()).isZero();
    assertThat(report.word("guards/0/basis")).isEqualTo("compare");
    assertThat(report.word("guards/0/verdict")).isEqualTo("keep");
    assertThat(report.number("guards/0/p95Drop/ms")).isCloseTo(15.36, withinPercentage(2));
    assertThat(report.number("guards/0/queriesSavedShare")).isCloseTo(0.98, within(0.005));
    assertThat(report.number("guards/0/falsePositiveRate/measured")).isCloseTo(0.01, within(0.002));
    assertThat(report.number("guards/0/falsePositiveRate/expected")).isCloseTo(0.009, within(1e-9));
    assertThat(report.number("writes/added/meanMs")).isCloseTo(0.002, withinPercentage(1));
  }

  @Test
  void saysThatP95IsStillARoundTripWhenFewerAreAnswered() {
    Call report = Call.of("report", compare(0.8));
    assertThat(report.status()).isZero();
    assertThat(report.prose())
        .contains("Verdict: Not worth keeping for latency", "p95 is still a database round trip")
        .containsPattern("The database is spared 79[.\\d]*% of these queries");
    assertThat(Call.of("report", compare(0.7), "--min-p95-drop", "0.5ms").out())
        .contains("Verdict: Keep it");
  }

  @Test
  void judgesLoadApartFromLatency() throws Exception {
    Path recording = compare(0.8);
    Call report = Call.json("report", recording);
    assertThat(report.word("guards/0/verdict")).isEqualTo("not-for-latency");
    assertThat(report.word("guards/0/loadVerdict")).isEqualTo("keep");
    double share = report.number("guards/0/queriesSavedShare");
    double margin = 1.96 * Math.sqrt(share * (1 - share) / report.number("guards/0/after/samples"));
    assertThat(share - report.number("guards/0/queriesSavedShareLow"))
        .isCloseTo(margin, withinPercentage(5));
    assertThat(report.number("guards/0/queriesSavedShareHigh") - share)
        .isCloseTo(margin, withinPercentage(5));
    Map.of(
            "--min-saved=90%",
            "not-for-load",
            "--min-saved=" + share,
            "inconclusive",
            "--min-samples=1M",
            "too-few-samples")
        .forEach(
            (option, verdict) -> {
              Call strict = Call.json("report", recording, option);
              assertThat(strict.word("guards/0/loadVerdict")).isEqualTo(verdict);
              assertThat(strict.status()).isZero();
            });
    Path page = dir.resolve("page.html");
    assertThat(Call.of("report", recording, "--html", page).out())
        .contains("Verdict on load: Worth keeping for load");
    assertThat(page).content().contains("Not worth keeping for latency", "Worth keeping for load");
  }

  @Test
  void saysWhenP95DidNotMoveOrHadNoRoomTo() {
    assertThat(Call.of("report", compare(0)).prose())
        .contains("p95 did not move measurably", "100% found a row", "spared 0% of these queries");
    Path fast =
        record(
            "fast",
            run -> {
              run.roundTrip = SimulatedRun.logNormal(2e5, 0.1);
              run.mode("compare").run(2, 1000);
            });
    assertThat(Call.of("report", fast).prose()).contains("Not worth", "cannot fall that far");
  }

  @Test
  void doesNotDecideOnTooLittle() {
    Path few = record("few", run -> run.mode("compare").run(1, 100));
    assertThat(Call.json("report", few).word("guards/0/verdict")).isEqualTo("too-few-samples");
    assertThat(Call.of("report", few, "--fail-under", "1ms").status()).isEqualTo(1);
    Path lone = record("lone", run -> run.mode("on").run(1, 1000));
    assertThat(Call.json("report", lone).word("guards/0/verdict")).isEqualTo("no-baseline");
    Path close = compare(0.99);
    String drop = Call.json("report", close).word("guards/0/p95Drop/ms") + "0ms";
    assertThat(Call.json("report", close, "--min-p95-drop", drop).word("guards/0/verdict"))
        .isEqualTo("inconclusive");
  }

  @Test
  void gatesTakeATimeOrAShareButNoBareNumber() {
    Path run = compare(0.99);
    assertThat(Call.of("report", run, "--fail-under", "5ms").status()).isZero();
    assertThat(Call.of("report", run, "--fail-under", "99%").status()).isZero();
    assertThat(Call.of("report", run, "--fail-under-saved", "90%").status()).isZero();
    assertThat(Call.of("report", run, "--fail-under-saved", "0.99").status()).isEqualTo(1);
    assertThat(Call.of("report", compare(0.8), "--fail-under", "50%").status()).isEqualTo(1);
    Call failed = Call.of("report", run, "--fail-under", "20ms");
    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.out()).contains("Gate FAILED", "at least 20 ms");
    Call.of("report", run, "--fail-under", "5").assertRefused("ambiguous", "5ms", "50%");
    Call.of("report", run, "--fail-under", "0.5").assertRefused("ambiguous");
  }

  @Test
  void shadowEstimatesTheSavingFromItsOwnPeriodAlone() {
    Path shadow = record("shadow", run -> run.mode("off").run(5, 1000).mode("shadow").run(5, 1000));
    Call report = Call.json("report", shadow);
    assertThat(report.word("guards/0/basis")).isEqualTo("shadow");
    assertThat(report.number("guards/0/before/samples")).isEqualTo(4000);
    assertThat(report.number("guards/0/after/samples")).isEqualTo(4000);
    assertThat(report.number("guards/0/queriesSavedShare")).isCloseTo(0.98, within(0.01));
    assertThat(Call.of("report", shadow).out()).contains("estimated", "Worth switching on");
  }

  @Test
  void aMismatchIsAFindingWheneverItHappened() {
    for (int instance = 0; instance < 2; instance++) {
      record(
          "fleet",
          run -> {
            run.mismatches = 3;
            run.mode("shadow").run(3, 100).mode("compare").run(3, 1000);
          });
    }
    Call report = Call.json("report", dir.resolve("fleet"));
    assertThat(report.status()).isEqualTo(1);
    assertThat(report.word("guards/0/verdict")).isEqualTo("mismatch");
    assertThat(report.number("guards/0/mismatches")).isEqualTo(6);
  }

  @Test
  void prefersTheCompareRunToEverythingElseInADirectory() {
    record("all", run -> run.run(3, 1000));
    Path all =
        record(
            "all",
            run ->
                run.mode("shadow")
                    .run(3, 1000)
                    .mode("compare")
                    .run(2, 1000)
                    .mode("on")
                    .run(3, 1000));
    Call report = Call.json("report", all);
    assertThat(report.word("guards/0/basis")).isEqualTo("compare");
    assertThat(report.number("guards/0/before/samples") + report.number("guards/0/after/samples"))
        .isEqualTo(2000);
  }

  @Test
  void matchesAnUnguardedRecordingByStatement() {
    Path before =
        record(
            "before",
            run -> {
              run.database = "db:6543/shop";
              run.run(2, 1000);
              run.sql = "SELECT * FROM users WHERE email = ? AND active";
              run.run(1, 777);
            });
    Path after = record("after", run -> run.mode("on").run(3, 1000));
    Call report = Call.json("report", before, after);
    assertThat(report.word("guards/0/verdict")).isEqualTo("keep");
    assertThat(report.number("guards/0/before/samples")).isEqualTo(2000);
    assertThat(report.number("guards/0/after/samples")).isEqualTo(3000);
    Call.of("report", after, before).assertRefused("swap");
    Call.of("report", before).assertRefused(before.toString(), "advise");
    Call.of("report", after, "--guard", "mails").assertRefused("mails", "It has: emails");
    assertThat(Call.of("report", before, after, "--guard", "EMAILS").out())
        .contains("Guard emails");
  }

  @Test
  void listsTimeNotArmedWithItsReasons() {
    Path path =
        record(
            "unarmed",
            run -> {
              run.mode("compare").state("BUILDING", "first scan").run(2, 500);
              run.state("ARMED", "").run(7, 500).state("SUSPENDED", "CALL import").run(1, 500);
            });
    assertThat(Call.of("report", path).prose())
        .contains(
            "Not armed 3 s (30% of the time) 2 s BUILDING: first scan 1 s SUSPENDED: CALL import");
  }

  @Test
  void markupStaysTextInASelfContainedPage() throws IOException {
    String markup = "</pre><script src=\"x\">'&$1</script>";
    Path path =
        record(
            "markup",
            run -> {
              run.sql = "SELECT " + markup;
              run.mode("compare").run(3, 500).state("SUSPENDED", markup).run(1, 10);
            });
    Path page = dir.resolve("new/report.html");
    assertThat(Call.of("report", path, "--html", page).status()).isZero();
    assertThat(Files.readString(page))
        .contains("SELECT &lt;/pre&gt;&lt;script src=&quot;x&quot;&gt;&#39;&amp;$1", "<polyline")
        .doesNotContain("<script", "http:", "https:", "url(", "NaN", "Infinity");
    Call.of("report", path, "--html", dir).assertRefused("Cannot write " + dir);
  }

  @Test
  void aGuardThatSawNoLookupStillGetsItsReasons() throws IOException {
    Path path = record("idle", run -> run.mode("on").state("REFUSED", "a trigger").run(2, 0));
    Path page = dir.resolve("idle.html");
    assertThat(Call.of("report", path, "--html", page).out()).contains("REFUSED: a trigger");
    assertThat(Files.readString(page)).contains("REFUSED: a trigger");
    assertThat(Call.json("report", path, "--fail-under-saved", "0%").status()).isEqualTo(1);
  }

  @Test
  void noOutputDependsOnTheLocale() throws IOException {
    Path path = compare(0.95);
    String expected = everyOutput(path);
    Locale original = Locale.getDefault();
    try {
      for (String tag : new String[] {"de-DE", "tr-TR", "ar-EG"}) {
        Locale.setDefault(Locale.forLanguageTag(tag));
        assertThat(everyOutput(path)).isEqualTo(expected);
      }
    } finally {
      Locale.setDefault(original);
    }
  }

  private String everyOutput(Path path) throws IOException {
    Path page = dir.resolve("page.html");
    return Call.of("report", path, "--html", page).out()
        + Files.readString(page)
        + Call.json("report", path).out()
        + Call.of("advise", path).out()
        + Call.of("size", "--keys", "1.5M").out();
  }
}
