package io.bloomgate.report;

import static io.bloomgate.report.Units.count;
import static io.bloomgate.report.Units.percent;
import static io.bloomgate.report.Units.time;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether a guard is worth keeping for latency, and why. */
final class Verdict {
  enum Kind {
    KEEP,
    NOT_FOR_LATENCY,
    INCONCLUSIVE,
    TOO_FEW_SAMPLES,
    NO_BASELINE,
    MISMATCH
  }

  final Kind kind;
  final String headline;
  final List<String> reasons = new ArrayList<>();

  /** Null when the samples are too few to go by. */
  final @Nullable Drop drop;

  Verdict(Comparison c, long worthwhileNanos, long leastSamples) {
    long before = c.before.latencies.count();
    drop = Math.min(before, c.lookups()) < leastSamples ? null : c.drop();
    boolean shadow = c.basis == Basis.SHADOW;
    if (c.mismatches > 0) {
      kind = Kind.MISMATCH;
      headline = "Do not rely on this guard";
      reasons.add(
          "The filter said \"absent\" for a key that exists ("
              + Units.plural(c.mismatches, "time")
              + "). Something writes this table that the writers setting rules out. Fix that,"
              + " then record into a fresh directory.");
    } else if (before == 0 && c.lookups() > 0) {
      kind = Kind.NO_BASELINE;
      headline = "Nothing to compare with";
      reasons.add(
          "None of these lookups was recorded without the filter. Run with mode = compare, or name"
              + " a recording made with mode = off before this one.");
    } else if (drop == null) {
      kind = Kind.TOO_FEW_SAMPLES;
      headline = "Too few samples to judge";
      reasons.add(
          "There are "
              + Units.plural(before, "lookup")
              + " before and "
              + count(c.lookups())
              + " after, and p95 needs "
              + count(Math.max(leastSamples, Drop.LEAST_SAMPLES))
              + " on each side. Record for longer, with mode = compare.");
    } else {
      String rule = time((double) worthwhileNanos);
      String movement = movement(drop, shadow);
      if (drop.least >= (double) worthwhileNanos) {
        kind = Kind.KEEP;
        headline = shadow ? "Worth switching on" : "Keep it";
        reasons.add(movement + ", which meets the " + rule + " rule.");
      } else if (drop.most >= (double) worthwhileNanos) {
        kind = Kind.INCONCLUSIVE;
        headline = "Too close to call";
        reasons.add(
            movement + ", and the confidence interval includes " + rule + ". Record for longer.");
      } else {
        kind = Kind.NOT_FOR_LATENCY;
        headline = shadow ? "Not worth switching on for latency" : "Not worth keeping for latency";
        reasons.add(movement + ", which does not meet the " + rule + " rule.");
      }
      explainLimits(c, worthwhileNanos);
    }
  }

  private static String movement(Drop drop, boolean shadow) {
    if (drop.least <= 0 && drop.most >= 0) {
      return shadow ? "p95 would not move measurably" : "p95 did not move measurably";
    }
    String fell = shadow ? "p95 would fall by " : "p95 fell by ";
    String rose = shadow ? "p95 would rise by " : "p95 rose by ";
    return (drop.nanos > 0 ? fell : rose) + time(Math.abs(drop.nanos));
  }

  private void explainLimits(Comparison c, long worthwhileNanos) {
    double was = c.before.latencies.percentile(95);
    if (was < (double) worthwhileNanos) {
      reasons.add("Without the filter p95 is only " + time(was) + ", so it cannot fall that far.");
    }
    if (c.share(c.saved) >= 0.95) {
      return;
    }
    List<String> rest = new ArrayList<>();
    addShare(rest, c.share(c.found), " found a row");
    addShare(rest, c.share(c.falsePositives), " were false positives");
    addShare(
        rest,
        c.share(c.otherwiseAsked()),
        " were sent for other reasons, such as audits or time not armed");
    reasons.add(
        "p95 is still a database round trip: it collapses only once more than 95% of lookups are"
            + " answered, and here "
            + Units.percentDown(c.share(c.saved))
            + (c.basis == Basis.SHADOW ? " would be" : " were")
            + ". Of all lookups, "
            + String.join("; ", rest)
            + ".");
  }

  private static void addShare(List<String> parts, double share, String what) {
    if (share > 0) {
      parts.add(percent(share) + what);
    }
  }
}
