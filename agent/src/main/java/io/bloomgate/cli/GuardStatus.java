package io.bloomgate.cli;

import static io.bloomgate.report.Units.count;
import static java.util.stream.Collectors.joining;

import io.bloomgate.guard.GuardMBean;
import io.bloomgate.guard.PassCause;
import io.bloomgate.report.Text;
import io.bloomgate.report.Units;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** One reading of a running guard. The fields' names are those of the JSON. */
final class GuardStatus {
  final String name;
  final String database;
  final String state;
  final String reason;
  final String mode;
  final long answered;
  final long passed;
  final double shareAnswered;
  final long notUnderstood;
  final long falsePositives;
  final long mismatches;
  final long rebuilds;
  final long keys;
  final long sizeInBytes;
  final double lagMillis;
  final Map<String, Long> passedByCause;
  final Map<String, Double> secondsByState;
  final List<Map<String, Object>> passedStatements;
  final List<Map<String, Object>> notUnderstoodStatements;
  final List<Map<String, Object>> rescanStatements;

  GuardStatus(RunningJvm.Guard guard) {
    GuardMBean bean = guard.bean;
    name = guard.name;
    database = guard.database;
    state = bean.getState();
    reason = bean.getReason();
    mode = bean.getMode();
    answered = bean.getAnswered();
    passedByCause = bean.getPassedByCause();
    passed = passedByCause.values().stream().mapToLong(Long::longValue).sum();
    shareAnswered = answered / (double) Math.max(1, answered + passed);
    notUnderstood = bean.getNotUnderstood();
    falsePositives = bean.getFalsePositives();
    mismatches = bean.getMismatches();
    rebuilds = bean.getRebuilds();
    keys = bean.getKeys();
    sizeInBytes = bean.getSizeInBytes();
    lagMillis = bean.getLagMillis();
    secondsByState = bean.getSecondsByState();
    passedStatements = bean.getPassedStatements();
    notUnderstoodStatements = bean.getNotUnderstoodStatements();
    rescanStatements = bean.getRescanStatements();
  }

  boolean needsAnOperator() {
    return state.equals("REFUSED") || mismatches > 0;
  }

  void writeTo(Text text) {
    text.line(name + " on " + database + ": " + state + ", mode " + mode);
    if (!reason.isEmpty()) {
      text.paragraph("  Reason    ", reason);
    }
    text.line(
        "  Answered  "
            + count(answered)
            + " of "
            + Units.plural(answered + passed, "lookup")
            + " ("
            + Units.percent(shareAnswered)
            + "); false positives "
            + count(falsePositives)
            + ", mismatches "
            + count(mismatches));
    text.line(
        "  Filter    "
            + Units.plural(keys, "key")
            + ", "
            + Units.bytes(sizeInBytes)
            + ", "
            + Units.plural(rebuilds, "rebuild")
            + (lagMillis > 0 ? ", " + Units.time(lagMillis * 1e6) + " behind" : ""));
    text.line(
        secondsByState.entrySet().stream()
            .filter(time -> time.getValue() > 0)
            .map(time -> time.getKey() + " " + Units.time(time.getValue() * 1e9))
            .collect(joining(", ", "  Time      ", "")));
    if (passed > 0) {
      text.line("\n  Passed to the database");
      Arrays.stream(PassCause.values())
          .filter(cause -> passedFor(cause) > 0)
          .sorted(Comparator.comparingLong(cause -> -passedFor(cause)))
          .forEach(
              cause ->
                  text.paragraph(
                      lead(passedFor(cause)), because(cause, passedFor(cause), answered + passed)));
    }
    writeStatements(text, "Lookups that pass most often", passedStatements, true);
    writeStatements(
        text,
        Units.plural(notUnderstood, "read")
            + " of the table not understood as a lookup of the key; check --sql says why",
        notUnderstoodStatements,
        false);
    writeStatements(text, "Statements that cause a rescan", rescanStatements, true);
  }

  /** A healthy guard has a few audits and replies to learn, which call for no remedy. */
  static String because(PassCause cause, long passes, long lookups) {
    boolean matters = passes * 100 >= lookups;
    String causeAlone = cause.explanation.split("; ", 2)[0];
    return cause.label + ": because " + (matters ? cause.explanation : causeAlone);
  }

  private long passedFor(PassCause cause) {
    return passedByCause.getOrDefault(cause.label, 0L);
  }

  private static void writeStatements(
      Text text, String title, List<Map<String, Object>> statements, boolean withCause) {
    if (!statements.isEmpty()) {
      text.line("\n  " + title);
    }
    for (Map<String, Object> statement : statements) {
      text.paragraph(
          lead((Long) statement.getOrDefault("count", 0L)),
          statement.get("sql") + (withCause ? "\n(" + statement.get("cause") + ")" : ""));
    }
  }

  private static String lead(long count) {
    return String.format("%13s  ", count(count));
  }
}
