package io.bloomgate;

import static java.util.Collections.singletonMap;
import static java.util.stream.Collectors.toList;

import io.bloomgate.config.Mode;
import io.bloomgate.guard.GuardBean;
import io.bloomgate.guard.Status;
import io.bloomgate.metrics.LatencyBuckets;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The guards as Prometheus series, read from their MBeans at each scrape. */
final class GuardCollector {
  private static final String PREFIX = "bloomgate_";

  /** A guard's values of one metric, each under the labels that it adds to the guard's. */
  private interface Values extends Function<GuardBean, Map<Labels, Number>> {}

  private GuardCollector() {}

  static MetricSnapshots collect() {
    return MetricSnapshots.of(
        counter("answered", "Lookups answered without the database", one(GuardBean::getAnswered)),
        counter("passed", "Lookups sent to the database", by("cause", GuardBean::getPassedByCause)),
        counter("not_understood", "Other reads of the table", one(GuardBean::getNotUnderstood)),
        counter(
            "false_positives", "Lookups let through in vain", one(GuardBean::getFalsePositives)),
        counter("audits", "Absent verdicts that were checked", one(GuardBean::getAudits)),
        counter("mismatches", "Absent verdicts that were wrong", one(GuardBean::getMismatches)),
        counter("rebuilds", "Scans of the table after the first", one(GuardBean::getRebuilds)),
        counter("state_seconds", "Time in each state", by("state", GuardBean::getSecondsByState)),
        gauge("state", "1 for the guard's state", by("state", GuardCollector::states)),
        gauge("mode", "1 for the guard's mode", by("mode", GuardCollector::modes)),
        gauge("keys", "Keys in the filter", one(GuardBean::getKeys)),
        gauge("size_bytes", "Memory of the filter", one(GuardBean::getSizeInBytes)),
        gauge(
            "estimated_false_positive_rate",
            "Share of absent keys that the filter lets through",
            one(GuardBean::getEstimatedFalsePositiveRate)),
        gauge("build_progress", "From 0 to 1", one(GuardBean::getBuildProgress)),
        gauge("lag_seconds", "Lag of the change log", one(guard -> guard.getLagMillis() / 1000)),
        passLatencies());
  }

  private static Values one(Function<GuardBean, Number> value) {
    return guard -> singletonMap(Labels.EMPTY, value.apply(guard));
  }

  private static Values by(String label, Function<GuardBean, Map<String, ? extends Number>> read) {
    return guard -> {
      Map<Labels, Number> values = new HashMap<>();
      read.apply(guard).forEach((text, value) -> values.put(Labels.of(label, text), value));
      return values;
    };
  }

  private static Map<String, Integer> states(GuardBean guard) {
    return oneOf(Stream.of(Status.State.values()).map(Enum::name), guard.getState());
  }

  private static Map<String, Integer> modes(GuardBean guard) {
    return oneOf(
        Stream.of(Mode.values()).map(mode -> mode.name().toLowerCase(Locale.ROOT)),
        guard.getMode());
  }

  private static Map<String, Integer> oneOf(Stream<String> all, String current) {
    Map<String, Integer> flags = new HashMap<>();
    all.forEach(each -> flags.put(each, each.equals(current) ? 1 : 0));
    return flags;
  }

  private static MetricSnapshot counter(String name, String help, Values values) {
    CounterSnapshot.Builder metric = CounterSnapshot.builder().name(PREFIX + name).help(help);
    points(values, (value, labels) -> new CounterDataPointSnapshot(value, labels, null, 0))
        .forEach(metric::dataPoint);
    return metric.build();
  }

  private static MetricSnapshot gauge(String name, String help, Values values) {
    GaugeSnapshot.Builder metric = GaugeSnapshot.builder().name(PREFIX + name).help(help);
    points(values, (value, labels) -> new GaugeDataPointSnapshot(value, labels, null))
        .forEach(metric::dataPoint);
    return metric.build();
  }

  private static <T> List<T> points(Values values, BiFunction<Double, Labels, T> point) {
    return GuardBean.all().stream()
        .flatMap(
            guard ->
                values.apply(guard).entrySet().stream()
                    .map(
                        value ->
                            point.apply(
                                value.getValue().doubleValue(),
                                labelsOf(guard).merge(value.getKey()))))
        .collect(toList());
  }

  private static MetricSnapshot passLatencies() {
    HistogramSnapshot.Builder metric =
        HistogramSnapshot.builder()
            .name(PREFIX + "pass_duration_seconds")
            .help("Time that passed lookups waited for the database");
    for (GuardBean guard : GuardBean.all()) {
      LatencyBuckets latencies = guard.passLatencies();
      metric.dataPoint(
          HistogramDataPointSnapshot.builder()
              .labels(labelsOf(guard))
              .classicHistogramBuckets(
                  ClassicHistogramBuckets.of(LatencyBuckets.bounds(), latencies.counts()))
              .sum(latencies.totalSeconds())
              .build());
    }
    return metric.build();
  }

  private static Labels labelsOf(GuardBean guard) {
    return Labels.of("guard", guard.guardName(), "database", guard.database());
  }
}
