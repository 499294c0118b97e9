package io.bloomgate.report;

import com.google.gson.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The before/after report: a section and two verdicts for each guard. */
public final class Report {
  /** What to judge, and by which thresholds. */
  public static final class Rules {
    private final @Nullable String guard;
    private final Duration worthwhileDrop;
    private final double worthwhileShare;
    private final long leastSamples;
    private final List<Gate> gates;

    /** With a null guard, all are judged. */
    public Rules(
        @Nullable String guard,
        Duration worthwhileDrop,
        double worthwhileShare,
        long leastSamples,
        List<Gate> gates) {
      this.guard = guard;
      this.worthwhileDrop = worthwhileDrop;
      this.worthwhileShare = worthwhileShare;
      this.leastSamples = leastSamples;
      this.gates = gates;
    }
  }

  final List<Section> sections = new ArrayList<>();
  final WriteCost writes = new WriteCost();

  /** One line on each recording. */
  final List<String> sources = new ArrayList<>();

  final List<String> notes = new ArrayList<>();

  private final Set<String> warnings = new LinkedHashSet<>();

  private Report() {}

  /** Reports on a compare run, a shadow run, or periods with and without the filter. */
  public static Report of(Recording recording, Rules rules) throws RecordingException {
    Survey survey = Survey.of(recording);
    List<Comparison> comparisons = new ArrayList<>();
    for (String guard : guards(recording, survey, rules)) {
      comparisons.add(new Comparison(guard, survey));
    }
    Report report = new Report();
    recording.forEach(
        interval -> {
          comparisons.forEach(comparison -> comparison.addBefore(interval));
          comparisons.forEach(comparison -> comparison.addAfter(interval));
          report.writes.add(interval);
        });
    report.cite("Recording", recording, survey);
    report.judge(comparisons, rules);
    return report;
  }

  /** Compares the unguarded lookups of one recording with the guarded ones of another. */
  public static Report of(Recording before, Recording after, Rules rules)
      throws RecordingException {
    Survey without = Survey.of(before);
    Survey with = Survey.of(after);
    if (!with.hasGuardedLookups()) {
      throw new RecordingException(
          after
              + " holds no guarded lookup. "
              + (without.hasGuardedLookups()
                  ? "The recording without the filter comes first: swap the two."
                  : "Record it with a guard and mode = on, or report on a shadow run alone."));
    }
    List<Comparison> comparisons = new ArrayList<>();
    for (String guard : guards(after, with, rules)) {
      comparisons.add(new Comparison(guard, without, with));
    }
    Report report = new Report();
    before.forEach(interval -> comparisons.forEach(comparison -> comparison.addBefore(interval)));
    after.forEach(
        interval -> {
          comparisons.forEach(comparison -> comparison.addAfter(interval));
          report.writes.add(interval);
        });
    report.cite("Before", before, without);
    report.cite("After", after, with);
    report.judge(comparisons, rules);
    return report;
  }

  private static Collection<String> guards(Recording recording, Survey survey, Rules rules)
      throws RecordingException {
    if (survey.guards().isEmpty()) {
      List<String> lines = recording.warnings();
      lines.add(recording + " was recorded without a guard. The advise command suggests one.");
      throw new RecordingException(String.join("\n", lines));
    }
    if (rules.guard == null) {
      return survey.guards();
    }
    for (String guard : survey.guards()) {
      if (guard.equalsIgnoreCase(rules.guard)) {
        return Collections.singleton(guard);
      }
    }
    throw new RecordingException(
        recording
            + " has no guard named "
            + rules.guard
            + ". It has: "
            + String.join(", ", survey.guards())
            + ".");
  }

  private void cite(String role, Recording recording, Survey survey) {
    long start = survey.times.getMin();
    sources.add(
        role
            + ": "
            + recording
            + " ("
            + Units.plural(recording.files(), "file")
            + ", "
            + Units.time((survey.times.getMax() - start) * 1e6)
            + " from "
            + Instant.ofEpochMilli(start).truncatedTo(ChronoUnit.SECONDS)
            + ")");
    warnings.addAll(recording.warnings());
  }

  private void judge(List<Comparison> comparisons, Rules rules) {
    for (Comparison comparison : comparisons) {
      Verdict verdict = new Verdict(comparison, rules.worthwhileDrop.toNanos(), rules.leastSamples);
      LoadVerdict load = new LoadVerdict(comparison, rules.worthwhileShare, rules.leastSamples);
      sections.add(new Section(comparison, verdict, load, rules.gates));
    }
  }

  /** One write may serve several guards, so its cost is not divided among them. */
  String describeWrites() {
    boolean shared = sections.size() > 1 && writes.added.count() > 0;
    return writes.describe() + (shared ? " (all guards together)" : "");
  }

  /** Adds a line of the operator's to the top of every format. */
  public void note(String line) {
    notes.add(line);
  }

  /** Whether a gate failed or a filter was caught in a mismatch. */
  public boolean hasFinding() {
    return sections.stream().anyMatch(s -> s.comparison.mismatches > 0 || !s.passesGates());
  }

  /** Names the files that were left out, wholly or in part. */
  public List<String> warnings() {
    return new ArrayList<>(warnings);
  }

  public String text() {
    return ReportText.of(this);
  }

  public JsonObject json() {
    return ReportJson.of(this);
  }

  /** Returns a page that loads nothing else and runs no script. */
  public String html() {
    return ReportPage.of(this);
  }
}
