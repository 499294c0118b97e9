package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Never regenerate format-1.rec: it stands for the files that users already have. */
class RecordingFilesTest {
  private static final double LOOKUPS = 2000;

  @TempDir Path dir;
  private String fixture;

  @BeforeEach
  void readFixture() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("format-1.rec")) {
      fixture = new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private Path file(String name, String text) throws IOException {
    return Files.writeString(dir.resolve(name), text);
  }

  private static double lookups(Call report) {
    return report.number("guards/0/before/samples") + report.number("guards/0/after/samples");
  }

  @Test
  void formatOneStillOpens() throws IOException {
    Call report = Call.json("report", file("a.rec", fixture));
    assertThat(report.err()).isEmpty();
    assertThat(lookups(report)).isEqualTo(LOOKUPS);
    assertThat(report.word("guards/0/verdict")).isEqualTo("keep");
    assertThat(report.number("guards/0/before/p95Ms")).isEqualTo(15.302656);
    assertThat(report.number("guards/0/queriesSaved")).isEqualTo(983);
    assertThat(report.word("guards/0/notArmed/0/reason")).isEqualTo("scanning users");
    assertThat(report.number("writes/added/samples")).isEqualTo(220);
    assertThat(Call.json("advise", dir).number("columns/0/keys")).isEqualTo(8_000_000);
  }

  @Test
  void laterKindsOfLineAndExtraFieldsAreSkipped() throws IOException {
    StringBuilder text = new StringBuilder();
    StringBuilder interval = new StringBuilder();
    for (String line : fixture.lines().toList()) {
      if (line.startsWith("end\t")) {
        CRC32 checksum = new CRC32();
        checksum.update(
            interval.append("novelty\t1\n").toString().getBytes(StandardCharsets.UTF_8));
        text.append(interval).append("end\t" + Long.toHexString(checksum.getValue()) + "\n");
        interval.setLength(0);
      } else {
        (text.isEmpty() ? text : interval).append(line).append("\textra\n");
      }
    }
    Call report = Call.json("report", file("a.rec", text.toString()));
    assertThat(report.err()).isEmpty();
    assertThat(lookups(report)).isEqualTo(LOOKUPS);
  }

  @Test
  void whatIsNoRecordingIsRefusedByName() throws IOException {
    Call.of("report", dir).assertRefused(dir + " holds no usable recording", "record.dir");
    Call.of("advise", dir.resolve("typo")).assertRefused("typo does not exist");
    Call.of("report", file("empty.rec", "")).assertRefused("empty.rec is empty");
    Call.of("advise", file("a.csv", "a,b\n")).assertRefused("a.csv is not a Bloomgate recording");
    Call.of("report", dir).assertRefused("empty.rec", "a.csv");
  }

  @Test
  void badFilesBesideAGoodOneAreWarningsButANewerOneIsRefused() throws IOException {
    file("a.rec", fixture);
    file("copy.rec", fixture.substring(0, fixture.length() / 2));
    file("foreign.rec", "hello");
    file("report.html", "<html>");
    Call report = Call.json("report", dir);
    assertThat(report.status()).isZero();
    assertThat(lookups(report)).isEqualTo(LOOKUPS);
    assertThat(report.err()).contains("copy.rec is a copy", "foreign.rec").doesNotContain(".html");
    file("next.rec", "bloomgate-recording\t2\tanything");
    Call.of("report", dir).assertRefused("next.rec has the newer format 2");
  }

  @Test
  void aCutOffFileKeepsItsWholeIntervals() throws IOException {
    Path cut = file("cut.rec", fixture.substring(0, fixture.lastIndexOf("\nlatency") + 30));
    Call report = Call.json("report", cut);
    assertThat(report.status()).isZero();
    assertThat(report.err()).contains("cut.rec is cut off; using its");
    assertThat(lookups(report)).isEqualTo(LOOKUPS - 500);
  }

  @Test
  void noCutOrChangedByteGoesUnnoticedOrCrashes() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    int body = fixture.indexOf('\n') + 1;
    for (int i = 0; i < 100; i++) {
      int at = random.nextInt(body, fixture.length() - 1);
      String start = fixture.substring(0, at);
      boolean cut = i % 2 == 0 && !start.matches("(?s).*\nend\t\\w+\n?");
      Path path = file("bad.rec", cut ? start : start + '~' + fixture.substring(at + 1));
      Call report = Call.of("report", path, "--html", dir.resolve("page.html"));
      assertThat(report.err()).as("at %d", at).contains("bad.rec").doesNotContain("\tat ");
    }
    for (int at = 0; at <= body; at++) {
      Call.of("report", file("bad.rec", fixture.substring(0, at))).assertRefused("bad.rec");
    }
  }
}
