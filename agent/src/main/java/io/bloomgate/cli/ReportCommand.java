package io.bloomgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.report.Gate;
import io.bloomgate.report.Recording;
import io.bloomgate.report.RecordingException;
import io.bloomgate.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "report",
    header = "Compares lookups before and after, and gives verdicts on latency and load.",
    customSynopsis = {
      "java -jar bloomgate-agent.jar report [OPTIONS] DIR",
      "   or: java -jar bloomgate-agent.jar report [OPTIONS] BEFORE AFTER"
    },
    sortOptions = false,
    footer = "%nExits with 1 when a gate fails or the recording holds a mismatch.")
final class ReportCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..2",
      paramLabel = "DIR",
      hideParamSyntax = true,
      description =
          "The record.dir of a compare or shadow run, or one of its files. Given two, the first was"
              + " recorded without the filter and the second with it.")
  List<Path> recordings = new ArrayList<>();

  @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as a page.")
  @Nullable Path html;

  @Option(
      names = "--note",
      paramLabel = "TEXT",
      description = "A line for the top of the report, such as how it was measured. Repeatable.")
  List<String> notes = new ArrayList<>();

  @Option(names = "--guard", paramLabel = "NAME", description = "Report on this guard alone.")
  @Nullable String guard;

  @Option(
      names = "--fail-under",
      paramLabel = "TIME|PERCENT",
      converter = P95Gate.class,
      description = "Fail unless p95 fell by this time (5ms), or by this share of itself (50%%).")
  List<Gate> p95Gates = new ArrayList<>();

  @Option(
      names = "--fail-under-saved",
      paramLabel = "SHARE",
      converter = Numbers.Share.class,
      description = "Fail unless this share of the queries was saved (90%%).")
  @Nullable Double leastSaved;

  @Option(
      names = "--min-p95-drop",
      paramLabel = "TIME",
      description = "The drop in p95 that makes a guard worth keeping. Default: 5ms.")
  Duration worthwhileDrop = Duration.ofMillis(5);

  @Option(
      names = "--min-saved",
      paramLabel = "SHARE",
      converter = Numbers.Share.class,
      description =
          "The share of queries saved that makes it worth keeping for load. Default: 30%%.")
  double worthwhileShare = 0.3;

  @Option(
      names = "--min-samples",
      paramLabel = "COUNT",
      converter = Numbers.Count.class,
      description = "The lookups that a verdict needs on each side. Default: ${DEFAULT-VALUE}.")
  long leastSamples = 200;

  @Mixin Output output = new Output();

  @Override
  public Integer call() throws RecordingException {
    List<Gate> gates = new ArrayList<>(p95Gates);
    if (leastSaved != null) {
      gates.add(Gate.queriesSaved(leastSaved));
    }
    Report.Rules rules =
        new Report.Rules(guard, worthwhileDrop, worthwhileShare, leastSamples, gates);
    Recording first = Recording.open(recordings.get(0));
    Report report =
        recordings.size() == 1
            ? Report.of(first, rules)
            : Report.of(first, Recording.open(recordings.get(1)), rules);
    notes.forEach(report::note);
    if (html != null) {
      write(html, report.html());
    }
    output.warn(report.warnings());
    output.print(report::text, report::json);
    return report.hasFinding() ? Main.FINDING : Main.SUCCESS;
  }

  private void write(Path file, String page) {
    if (file.toString().endsWith(".rec")) {
      throw output.wrongCall("--html would overwrite the recording " + file + ". Name a page.");
    }
    try {
      Path dir = file.toAbsolutePath().getParent();
      if (dir != null && !Files.isDirectory(dir)) {
        Files.createDirectories(dir);
      }
      Files.write(file, page.getBytes(UTF_8));
    } catch (IOException e) {
      throw output.wrongCall("Cannot write " + file + " (" + e + "). Give --html another file.");
    }
  }

  static final class P95Gate implements ITypeConverter<Gate> {
    @Override
    public Gate convert(String text) {
      String value = text.trim();
      if (value.matches("(?i).*(%|percent)")) {
        return Gate.p95Drop(new Numbers.Share().convert(value));
      }
      if (value.matches(".*\\d")) {
        throw new TypeConversionException(
            "'"
                + text
                + "' is ambiguous without a unit. Write a time by which p95 must fall, such as 5ms,"
                + " or a share of p95, such as 50%.");
      }
      return Gate.p95Drop(Numbers.duration(value));
    }
  }
}
