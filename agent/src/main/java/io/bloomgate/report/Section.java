package io.bloomgate.report;

import static io.bloomgate.report.Units.count;
import static io.bloomgate.report.Units.percent;
import static io.bloomgate.report.Units.time;
import static java.util.stream.Collectors.toList;

import io.bloomgate.report.Interval.Gauges;
import io.bloomgate.report.Interval.Stay;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One guard's part of the report, in the words that the text and the page share. */
final class Section {
  private static final int MOST_LISTED = 5;

  final Comparison comparison;
  final Verdict verdict;
  final LoadVerdict load;
  private final List<Gate> gates;

  Section(Comparison comparison, Verdict verdict, LoadVerdict load, List<Gate> gates) {
    this.comparison = comparison;
    this.verdict = verdict;
    this.load = load;
    this.gates = gates;
  }

  boolean passesGates() {
    return gates.stream().allMatch(gate -> gate.passes(comparison, verdict));
  }

  List<String> gates() {
    return gates.stream().map(gate -> gate.describe(comparison, verdict)).collect(toList());
  }

  String afterLabel() {
    return comparison.basis == Basis.SHADOW ? "after (estimated)" : "after";
  }

  /** The first row is the heading. */
  List<String[]> latencies() {
    List<String[]> rows = new ArrayList<>();
    rows.add(new String[] {"", "before", afterLabel(), "change"});
    for (int percent : new int[] {50, 90, 95, 99}) {
      rows.add(row("p" + percent, side -> side.percentile(percent)));
    }
    rows.add(row("mean", Distribution::mean));
    rows.add(
        new String[] {
          "samples", count(comparison.before.latencies.count()), count(comparison.lookups()), ""
        });
    return rows;
  }

  String[] row(String name, ToDoubleFunction<Distribution> figure) {
    Distribution before = comparison.before.latencies;
    Distribution after = comparison.after.latencies;
    double was = figure.applyAsDouble(before);
    double is = figure.applyAsDouble(after);
    return new String[] {
      name,
      before.count() == 0 ? "-" : time(was),
      after.count() == 0 ? "-" : time(is),
      before.count() == 0 || after.count() == 0 ? "-" : Units.change(is - was)
    };
  }

  /** Labelled findings, each of one line or several. */
  Map<String, String> facts() {
    Comparison c = comparison;
    Map<String, String> facts = new LinkedHashMap<>();
    Drop drop = verdict.drop;
    if (drop != null) {
      facts.put(
          "p95 change",
          Units.change(-drop.nanos)
              + "\n95% confidence: "
              + Units.change(-drop.most)
              + " to "
              + Units.change(-drop.least));
    }
    facts.put(
        "Queries saved",
        percent(c.share(c.saved))
            + " ("
            + count(c.saved)
            + " of "
            + count(c.lookups())
            + (c.basis == Basis.SHADOW ? " would have been)" : ")"));
    Gauges gauges = c.gauges;
    if (c.absent() > 0) {
      facts.put(
          "False positives",
          percent(c.measuredRate())
              + " measured ("
              + count(c.falsePositives)
              + " of "
              + count(c.absent())
              + " missing keys)"
              + (gauges == null
                  ? ""
                  : "\n"
                      + percent(c.expectedRate())
                      + " expected at this fill, "
                      + percent(gauges.configuredRate)
                      + " configured"));
    }
    facts.put("Mismatches", count(c.mismatches));
    if (c.watchedNanos > 0) {
      facts.put(c.basis == Basis.SHADOW ? "Not ready" : "Not armed", unarmed());
    }
    if (gauges != null && gauges.sizeInBytes > 0) {
      facts.put(
          "Filter", Units.plural(gauges.keys, "key") + " in " + Units.bytes(gauges.sizeInBytes));
    }
    return facts;
  }

  private String unarmed() {
    long nanos = comparison.unarmedNanos();
    if (nanos == 0) {
      return "never";
    }
    List<String> reasons = new ArrayList<>();
    for (Stay stay : comparison.unarmed()) {
      String reason = stay.reason.isEmpty() ? "" : ": " + stay.reason;
      reasons.add(time((double) stay.nanos) + " " + stay.state + reason);
    }
    return time((double) nanos)
        + " ("
        + percent(nanos / (double) comparison.watchedNanos)
        + " of the time)\n"
        + String.join("\n", shortened(reasons));
  }

  List<String> statements() {
    return shortened(comparison.statements().stream().map(Map.Entry::getKey).collect(toList()));
  }

  private static List<String> shortened(List<String> lines) {
    List<String> first = lines.stream().limit(MOST_LISTED).collect(toList());
    if (lines.size() > first.size()) {
      first.add("and " + (lines.size() - first.size()) + " more, which --format json lists");
    }
    return first;
  }
}
