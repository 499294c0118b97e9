package io.bloomgate.report;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import io.bloomgate.report.Interval.Gauges;
import io.bloomgate.report.Interval.Stay;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;

/** The report for programs. Times are in milliseconds, shares are from 0 to 1. */
final class ReportJson {
  private ReportJson() {}

  static JsonObject of(Report report) {
    JsonObject json = new JsonObject();
    json.addProperty("passed", !report.hasFinding());
    JsonArray guards = new JsonArray();
    report.sections.forEach(section -> guards.add(guard(section)));
    json.add("guards", guards);
    JsonObject writes = new JsonObject();
    writes.add("added", latencies(report.writes.added));
    writes.add("whole", latencies(report.writes.whole));
    json.add("writes", writes);
    json.add("notes", strings(report.notes));
    json.add("warnings", strings(report.warnings()));
    return json;
  }

  private static JsonObject guard(Section section) {
    Comparison c = section.comparison;
    JsonObject json = new JsonObject();
    json.addProperty("name", c.guard);
    json.addProperty("column", c.column());
    json.addProperty("basis", word(c.basis));
    json.addProperty("verdict", word(section.verdict.kind));
    json.add("reasons", strings(section.verdict.reasons));
    json.addProperty("loadVerdict", word(section.load.kind));
    json.add("loadReasons", strings(section.load.reasons));
    json.add("gates", strings(section.gates()));
    json.add("before", latencies(c.before.latencies));
    json.add("after", latencies(c.after.latencies));
    json.add("p95Drop", drop(section.verdict));
    json.addProperty("queriesSaved", c.saved);
    json.addProperty("queriesSavedShare", c.share(c.saved));
    json.addProperty("queriesSavedShareLow", c.lookups() == 0 ? null : section.load.least);
    json.addProperty("queriesSavedShareHigh", c.lookups() == 0 ? null : section.load.most);
    json.addProperty("found", c.found);
    json.addProperty("falsePositives", c.falsePositives);
    json.addProperty("otherwiseAsked", c.otherwiseAsked());
    json.addProperty("mismatches", c.mismatches);
    Gauges gauges = c.gauges;
    boolean tried = c.absent() > 0;
    JsonObject rate = new JsonObject();
    rate.addProperty("measured", tried ? c.measuredRate() : null);
    rate.addProperty("expected", tried && gauges != null ? c.expectedRate() : null);
    rate.addProperty("configured", gauges == null ? null : gauges.configuredRate);
    json.add("falsePositiveRate", rate);
    json.addProperty("keys", gauges == null ? null : gauges.keys);
    json.addProperty("sizeInBytes", gauges == null ? null : gauges.sizeInBytes);
    json.addProperty("watchedMs", millis((double) c.watchedNanos));
    json.add("notArmed", unarmed(c));
    json.add("statements", statements(c));
    return json;
  }

  private static JsonElement latencies(Distribution latencies) {
    if (latencies.count() == 0) {
      return JsonNull.INSTANCE;
    }
    JsonObject json = new JsonObject();
    json.addProperty("samples", latencies.count());
    for (int percent : new int[] {50, 90, 95, 99}) {
      json.addProperty("p" + percent + "Ms", millis(latencies.percentile(percent)));
    }
    json.addProperty("meanMs", millis(latencies.mean()));
    return json;
  }

  private static JsonElement drop(Verdict verdict) {
    Drop drop = verdict.drop;
    if (drop == null) {
      return JsonNull.INSTANCE;
    }
    JsonObject json = new JsonObject();
    json.addProperty("ms", millis(drop.nanos));
    json.addProperty("lowMs", millis(drop.least));
    json.addProperty("highMs", millis(drop.most));
    json.addProperty("share", drop.share);
    return json;
  }

  private static JsonArray unarmed(Comparison c) {
    JsonArray stays = new JsonArray();
    for (Stay stay : c.unarmed()) {
      JsonObject json = new JsonObject();
      json.addProperty("state", stay.state);
      json.addProperty("reason", stay.reason);
      json.addProperty("ms", millis((double) stay.nanos));
      stays.add(json);
    }
    return stays;
  }

  private static JsonArray statements(Comparison c) {
    JsonArray statements = new JsonArray();
    for (Map.Entry<String, Long> statement : c.statements()) {
      JsonObject json = new JsonObject();
      json.addProperty("sql", statement.getKey());
      json.addProperty("lookups", statement.getValue());
      statements.add(json);
    }
    return statements;
  }

  static JsonArray strings(Collection<String> strings) {
    JsonArray json = new JsonArray();
    strings.forEach(json::add);
    return json;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static double millis(double nanos) {
    return Math.rint(nanos) / 1e6;
  }
}
