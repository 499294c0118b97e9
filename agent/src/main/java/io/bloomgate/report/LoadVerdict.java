package io.bloomgate.report;

import static io.bloomgate.report.Units.count;
import static io.bloomgate.report.Units.percent;
import static io.bloomgate.report.Units.time;

import java.util.ArrayList;
import java.util.List;

/**
 * Whether a guard is worth keeping for the queries that it saves, and why. It needs no baseline.
 */
final class LoadVerdict {
  enum Kind {
    KEEP,
    NOT_FOR_LOAD,
    INCONCLUSIVE,
    TOO_FEW_SAMPLES,
    MISMATCH
  }

  /** For 95% confidence. */
  private static final double Z = 1.96;

  final Kind kind;
  final String headline;
  final List<String> reasons = new ArrayList<>();

  /** The bounds of the share of queries saved, by Wilson's score interval. */
  final double least;

  final double most;

  LoadVerdict(Comparison c, double worthwhileShare, long leastSamples) {
    double lookups = (double) Math.max(1, c.lookups());
    double share = c.share(c.saved);
    double weight = Z * Z / lookups;
    double margin = Z * Math.sqrt((share * (1 - share) + weight / 4) / lookups);
    least = Math.max(0, (share + weight / 2 - margin) / (1 + weight));
    most = Math.min(1, (share + weight / 2 + margin) / (1 + weight));

    boolean shadow = c.basis == Basis.SHADOW;
    String use = shadow ? "switching on" : "keeping";
    String rule = percent(worthwhileShare);
    String saving =
        "The database "
            + (shadow ? "would be" : "is")
            + " spared "
            + percent(share)
            + " of these queries (95% confidence: "
            + percent(least)
            + " to "
            + percent(most)
            + ")";
    if (c.mismatches > 0) {
      kind = Kind.MISMATCH;
      headline = "No saving makes up for a wrong answer";
      return;
    } else if (c.lookups() < Math.max(1, leastSamples)) {
      kind = Kind.TOO_FEW_SAMPLES;
      headline = "Too few samples to judge";
      reasons.add(
          "It needs "
              + Units.plural(Math.max(1, leastSamples), "lookup")
              + " with the filter, and has "
              + count(c.lookups())
              + ". Record for longer.");
      return;
    } else if (least >= worthwhileShare) {
      kind = Kind.KEEP;
      headline = "Worth " + use + " for load";
      reasons.add(saving + ", which meets the " + rule + " rule.");
    } else if (most >= worthwhileShare) {
      kind = Kind.INCONCLUSIVE;
      headline = "Too close to call";
      reasons.add(saving + ", and the rule is " + rule + ". Record for longer.");
    } else {
      kind = Kind.NOT_FOR_LOAD;
      headline = "Not worth " + use + " for load";
      reasons.add(saving + ", which does not meet the " + rule + " rule.");
    }
    if (c.before.latencies.count() > 0) {
      reasons.add(
          "The mean goes from "
              + time(c.before.latencies.mean())
              + " to "
              + time(c.after.latencies.mean())
              + ".");
    }
    if (c.saved > 0) {
      reasons.add("This counts these lookups alone, and not the guard's own scans and read-backs.");
    }
  }
}
