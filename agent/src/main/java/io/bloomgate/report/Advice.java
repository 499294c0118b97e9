package io.bloomgate.report;

import static io.bloomgate.report.Units.count;
import static io.bloomgate.report.Units.percent;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.bloomgate.check.CountedTraffic;
import io.bloomgate.filter.Sizing;
import io.bloomgate.metrics.WriteEffect;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which keys deserve a guard, and the settings with which to try them. */
public final class Advice {
  private static final double DEFAULT_RATE = 0.01;
  private static final int MOST_REJECTS_LISTED = 15;

  /** What makes a guard worth trying. */
  public static final class Rules {
    private final double emptyShare;
    private final long leastKeys;
    private final long leastLookups;
    private final double falsePositiveRate;

    /** More than {@code emptyShare} of the lookups must find nothing. */
    public Rules(double emptyShare, long leastKeys, long leastLookups, double falsePositiveRate) {
      this.emptyShare = emptyShare;
      this.leastKeys = leastKeys;
      this.leastLookups = leastLookups;
      this.falsePositiveRate = falsePositiveRate;
    }
  }

  private enum Finding {
    TRY,
    TRY_IF_LARGE,
    ALREADY_GUARDED,
    TOO_FEW_LOOKUPS,
    MOSTLY_FOUND,
    SMALL_TABLE,
    REFUSED,
    RESCANS,
    CANNOT_TELL
  }

  private final List<Candidate> candidates;
  private final List<String> warnings;
  private final Rules rules;

  /** The server's name for its statistics, or empty for a recording. */
  private final String statistics;

  /** Reads the recording. */
  public Advice(Recording recording, Rules rules) throws RecordingException {
    this.candidates = Candidates.of(recording);
    this.warnings = recording.warnings();
    this.rules = rules;
    statistics = "";
  }

  /** Goes by a server's own statistics. */
  public Advice(CountedTraffic traffic, Rules rules) {
    this.candidates = Candidates.of(traffic);
    this.warnings = traffic.warnings;
    this.rules = rules;
    statistics = traffic.statistics.name;
  }

  /** Names the files or statements that were left out, wholly or in part. */
  public List<String> warnings() {
    return warnings;
  }

  private Finding judge(Candidate candidate) {
    if (!candidate.guard.isEmpty()) {
      return Finding.ALREADY_GUARDED;
    } else if (!candidate.exact
        && candidate.lookups >= rules.leastLookups
        && (candidate.judged() < rules.leastLookups
            || candidate.emptyShare() <= rules.emptyShare)) {
      return candidate.refusal.isEmpty() ? Finding.CANNOT_TELL : Finding.REFUSED;
    } else if (candidate.judged() < rules.leastLookups) {
      return Finding.TOO_FEW_LOOKUPS;
    } else if (candidate.emptyShare() <= rules.emptyShare) {
      return Finding.MOSTLY_FOUND;
    } else if (!candidate.refusal.isEmpty()) {
      return Finding.REFUSED;
    } else if (candidate.rows == Candidate.UNKNOWN) {
      return Finding.TRY_IF_LARGE;
    } else if (candidate.rows < rules.leastKeys) {
      return Finding.SMALL_TABLE;
    }
    return candidate.writes.outweigh(candidate.emptyNanos, candidate.rows, candidate.seconds)
        ? Finding.RESCANS
        : Finding.TRY;
  }

  private boolean isWorthTrying(Candidate candidate) {
    return judge(candidate) == Finding.TRY || judge(candidate) == Finding.TRY_IF_LARGE;
  }

  private String explain(Candidate candidate) {
    switch (judge(candidate)) {
      case TRY:
        return "try a guard";
      case TRY_IF_LARGE:
        return "try, if it has " + count(rules.leastKeys) + " keys or more";
      case ALREADY_GUARDED:
        return "has the guard " + candidate.guard + ": see report";
      case TOO_FEW_LOOKUPS:
        return "unclear: under "
            + count(rules.leastLookups)
            + (statistics.isEmpty() ? " results read" : " calls");
      case MOSTLY_FOUND:
        return "no: not over " + percent(rules.emptyShare) + " empty";
      case CANNOT_TELL:
        return "unclear: record it";
      case REFUSED:
        return "no: it would not arm";
      case RESCANS:
        return "no: writes would keep it rescanning";
      default:
        return "no: under " + count(rules.leastKeys) + " keys";
    }
  }

  /** What an operator would have to mend or put up with, or empty. */
  private String obstacle(Candidate candidate) {
    long rescans = candidate.writes.count(WriteEffect.RESCAN);
    if (judge(candidate) == Finding.REFUSED) {
      return candidate.refusal;
    } else if (rescans == 0 || !(isWorthTrying(candidate) || judge(candidate) == Finding.RESCANS)) {
      return "";
    }
    return Units.plural(rescans, "write")
        + " in "
        + Units.time(candidate.seconds * 1e9)
        + " would have had the table scanned again. For the cause and the remedy, give check --sql"
        + " the commonest:\n"
        + candidate.writes.commonestRescan();
  }

  private long memory(long keys) {
    return Sizing.of(Sizing.withRoomToGrow(keys), rules.falsePositiveRate).bytes();
  }

  /** Shadow mode comes first because it changes no answer. */
  private List<String> settings() {
    List<String> lines = new ArrayList<>();
    Set<String> names = new HashSet<>();
    Set<String> columns = new HashSet<>();
    candidates.forEach(candidate -> names.add(candidate.guard));
    for (Candidate candidate : candidates) {
      String folded = Candidate.fold(candidate.column);
      if (!isWorthTrying(candidate) || !columns.add(folded)) {
        continue;
      }
      String stem = folded.replaceAll("[^a-z0-9_]+", "-").replaceAll("^-|-$", "");
      String name = stem;
      for (int i = 2; !names.add(name) || name.isEmpty(); i++) {
        name = stem + i;
      }
      lines.add("guard." + name + ".column = " + candidate.column.replace("\\", "\\\\"));
      if (rules.falsePositiveRate != DEFAULT_RATE) {
        String rate =
            BigDecimal.valueOf(rules.falsePositiveRate).stripTrailingZeros().toPlainString();
        lines.add("guard." + name + ".false-positive-rate = " + rate);
      }
    }
    if (!lines.isEmpty()) {
      lines.add(0, "mode = shadow");
    }
    return lines;
  }

  public String text() {
    Text text = new Text();
    if (candidates.isEmpty()) {
      text.paragraph(
          "",
          (statistics.isEmpty() ? "The recording" : statistics)
              + " holds no lookup by equality, such as SELECT ... WHERE email = ?, so there"
              + " is nothing for a guard to answer.");
      return text.toString();
    }
    text.line("Columns, by the database time spent finding nothing:");
    text.line("");
    table(text);
    if (!statistics.isEmpty()) {
      text.line("");
      text.paragraph(
          "",
          "These are estimates from "
              + statistics
              + ", which counts calls and rows: the calls minus the rows found nothing. Where a call"
              + " can return several rows that is a lower bound (>=). COUNT and EXISTS return a row"
              + " whatever they find, so for them it cannot tell; a recording (record.dir) can. The"
              + " time is the empty calls' share of the server's own, without the network.");
    }
    for (Candidate candidate : candidates) {
      if (!obstacle(candidate).isEmpty()) {
        text.line("");
        text.line(candidate.column + ":");
        text.paragraph("  ", obstacle(candidate));
      }
    }
    if (candidates.stream().anyMatch(candidate -> judge(candidate) == Finding.TRY_IF_LARGE)) {
      text.line("");
      text.paragraph(
          "",
          "The recording does not say how large some tables are, so count their rows yourself; a"
              + " million keys take "
              + Units.bytes(memory(1_000_000))
              + ". Nor does it say whether their guards would arm, or what the writes would cost them;"
              + " the check command does, on H2, PostgreSQL, MySQL and MariaDB.");
    }
    text.line("");
    List<String> settings = settings();
    if (settings.isEmpty()) {
      text.line("No column is worth a new guard.");
    } else {
      text.line("Add these to bloomgate.properties. In shadow mode no answer changes:");
      text.line("");
      settings.forEach(text::line);
      text.line("");
      text.line(
          "Try them with the check command. Then run the application with record.dir, and run report.");
    }
    return text.toString();
  }

  private void table(Text text) {
    boolean manyDatabases = candidates.stream().map(c -> c.database).distinct().count() > 1;
    List<String[]> rows = new ArrayList<>();
    rows.add(
        new String[] {"column", "lookups", "empty", "time", "writes", "keys", "memory", "advice"});
    int rejects = 0;
    for (Candidate c : candidates) {
      if (isWorthTrying(c) || ++rejects <= MOST_REJECTS_LISTED) {
        boolean sized = c.rows != Candidate.UNKNOWN;
        rows.add(
            new String[] {
              manyDatabases ? c.column + " on " + c.database : c.column,
              count(c.lookups),
              c.judged() == 0 ? "unknown" : (c.exact ? "" : ">= ") + percent(c.emptyShare()),
              Units.time((double) c.emptyNanos),
              sized ? count(c.writes.count()) : "unknown",
              sized ? count(c.rows) : "unknown",
              sized ? Units.bytes(memory(c.rows)) : "unknown",
              explain(c)
            });
      }
    }
    text.table("lrrrrrrl", rows);
    if (rejects > MOST_REJECTS_LISTED) {
      text.line("  and " + (rejects - MOST_REJECTS_LISTED) + " more, which --format json lists");
    }
  }

  public JsonObject json() {
    JsonArray columns = new JsonArray();
    for (Candidate c : candidates) {
      boolean sized = c.rows != Candidate.UNKNOWN;
      JsonObject column = new JsonObject();
      column.addProperty("database", c.database);
      column.addProperty("column", c.column);
      column.addProperty("commonestStatement", c.commonestStatement());
      column.addProperty("lookups", c.lookups);
      column.addProperty("emptyShare", c.judged() == 0 ? null : c.emptyShare());
      column.addProperty("emptyShareIsExact", c.exact);
      column.addProperty("emptyMs", ReportJson.millis((double) c.emptyNanos));
      column.addProperty("keys", sized ? c.rows : null);
      column.addProperty("sizeInBytes", sized ? memory(c.rows) : null);
      column.addProperty("advice", ReportJson.word(judge(c)));
      column.addProperty("reason", obstacle(c));
      column.addProperty("writes", sized ? c.writes.count() : null);
      column.addProperty("readBacks", sized ? c.writes.count(WriteEffect.READ_BACK) : null);
      column.addProperty("rescans", sized ? c.writes.count(WriteEffect.RESCAN) : null);
      columns.add(column);
    }
    JsonObject json = new JsonObject();
    json.addProperty("source", statistics.isEmpty() ? "recording" : statistics);
    json.add("columns", columns);
    json.add("settings", ReportJson.strings(settings()));
    json.add("warnings", ReportJson.strings(warnings));
    return json;
  }
}
