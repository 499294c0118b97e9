package io.bloomgate.report;

import io.bloomgate.metrics.Outcome;
import io.bloomgate.report.Interval.Timing;

/** The time that Bloomgate added to writes while any guard was set, beside their whole time. */
final class WriteCost {
  final Distribution added = new Distribution();
  final Distribution whole = new Distribution();

  void add(Interval interval) {
    if (interval.gauges.isEmpty() && interval.stays.isEmpty()) {
      return;
    }
    interval.added.values().forEach(sample -> added.add(sample.decode()));
    for (Timing timing : interval.timings) {
      if (timing.outcome == Outcome.WRITE && interval.added.containsKey(timing.shape)) {
        whole.add(timing.sample.decode());
      }
    }
  }

  String describe() {
    if (added.count() == 0) {
      return "none was recorded";
    }
    return "+"
        + Units.time(added.mean())
        + " on average, +"
        + Units.time(added.percentile(99))
        + " at p99, over "
        + Units.plural(added.count(), "write")
        + (whole.count() == 0 ? "" : " that took " + Units.time(whole.mean()) + " on average");
  }
}
