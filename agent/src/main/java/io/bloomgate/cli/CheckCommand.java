package io.bloomgate.cli;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.bloomgate.check.DryRun;
import io.bloomgate.check.DryRun.Forecast;
import io.bloomgate.check.StatementExplanation;
import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsException;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.report.Text;
import io.bloomgate.report.Units;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    header = "Says whether each guard would arm, and how statements would be treated.",
    customSynopsis =
        "java -jar bloomgate-agent.jar check --config FILE --url URL --driver JAR [OPTIONS]",
    sortOptions = false,
    footer = {
      "",
      "It changes nothing, and is safe beside a running application.",
      "Exits with 1 when a guard would not work as configured."
    })
final class CheckCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The settings. Default: the file that the agent would find.")
  @Nullable String config;

  @Mixin Target target = new Target();

  @Option(
      names = "--sql",
      paramLabel = "TEXT",
      description = "A statement to explain, which is not run. Repeatable.")
  List<String> statements = new ArrayList<>();

  @Mixin Output output = new Output();

  private final List<StatementExplanation> treatments = new ArrayList<>();

  @Override
  public Integer call() throws InputException {
    Settings settings = settings();
    DryRun dryRun;
    OtherWriters writers;
    try (Connection connection = target.connect()) {
      dryRun = target.dryRun(connection, settings);
      writers = new OtherWriters(settings, target, dryRun.forecasts);
      writers.check(connection);
      Optional.ofNullable(dryRun.otherClients()).ifPresent(writers.notes::add);
    } catch (SQLException e) {
      throw new InputException(
          "Cannot read the catalog: " + target.describe(e) + "\nCheck the account's rights.");
    }
    statements.forEach(sql -> treatments.add(dryRun.explain(sql)));
    output.print(() -> text(dryRun, writers), () -> json(dryRun, writers));
    return passed(dryRun) ? Main.SUCCESS : Main.FINDING;
  }

  private Settings settings() throws InputException {
    Settings settings;
    try {
      settings = SettingsLoader.read(config, new Properties());
    } catch (SettingsException e) {
      throw new InputException(String.valueOf(e.getMessage()));
    }
    if (settings.guards().isEmpty()) {
      throw new InputException(
          settings.source() == null
              ? "No settings file was found. Name it with --config."
              : settings.source()
                  + " names no guard. Add one, such as: guard.emails.column = users.email");
    }
    return settings;
  }

  /** A URL to which no guard applies is most likely a slip in {@code guard.NAME.database}. */
  private static boolean passed(DryRun dryRun) {
    return dryRun.forecasts.stream().noneMatch(forecast -> forecast.obstructed)
        && !dryRun.forecasts.stream().allMatch(forecast -> forecast.state.equals("SKIPPED"));
  }

  private String text(DryRun dryRun, OtherWriters writers) {
    Text text = new Text();
    text.line("Database: " + dryRun.database());
    writers.notes.forEach(note -> text.paragraph("", note));
    for (Forecast forecast : dryRun.forecasts) {
      text.line("");
      text.line(
          "Guard "
              + forecast.settings.name()
              + (forecast.subject.isEmpty() ? "" : " on " + forecast.subject)
              + " "
              + outlook(forecast.state));
      if (forecast.column != null) {
        text.line(
            "  about "
                + Units.plural(forecast.keys, "key")
                + ", in a filter of "
                + Units.bytes(forecast.bytes));
      }
      List<List<String>> keys = forecast.keyColumns();
      if (!keys.isEmpty() && (forecast.settings.query() != null || keys.get(0).size() > 1)) {
        text.paragraph("  ", describe(keys));
      }
      if (!forecast.reason.isEmpty()) {
        explain(text, forecast.reason);
      }
    }
    if (!writers.sql.isEmpty()) {
      text.line("");
      text.line("For an administrator to run on this database:");
      writers.sql.forEach(statement -> text.line("  " + statement + ";"));
    }
    for (StatementExplanation explanation : treatments) {
      text.line("");
      text.line(explanation.sql);
      explain(text, title(explanation.kind) + ": " + explanation.reason);
    }
    return text.toString();
  }

  private static String describe(List<List<String>> keys) {
    List<String> widest = keys.get(keys.size() - 1);
    return "the key is ("
        + String.join(", ", widest)
        + ")"
        + (keys.size() > 1
            ? "; the filter also holds each row's " + keys.get(0).get(0) + " alone"
            : widest.size() > 1 ? ", and a lookup must compare each column with a value" : "");
  }

  /** A setting to paste gets a line of its own, and is never wrapped. */
  private static void explain(Text text, String reason) {
    int setting = reason.lastIndexOf(": harmless = ");
    text.paragraph("  ", setting < 0 ? reason : reason.substring(0, setting + 1));
    if (setting >= 0) {
      text.line("    " + reason.substring(setting + 2));
    }
  }

  private static String outlook(String state) {
    switch (state) {
      case "ARMED":
        return "would arm.";
      case "SHADOW":
        return "would run in shadow (SHADOW).";
      case "SKIPPED":
        return "is for another database.";
      default:
        return "would not arm (" + state + ").";
    }
  }

  private static String title(StatementExplanation.Kind kind) {
    switch (kind) {
      case ANSWERED:
        return "answered lookup";
      case PASSED:
        return "passed to the database";
      case KNOWN_KEYS:
        return "write with known keys";
      case READ_BACK:
        return "write whose rows are read back";
      case OPAQUE:
        return "opaque write";
      default:
        return "harmless";
    }
  }

  private JsonObject json(DryRun dryRun, OtherWriters writers) {
    JsonArray guards = new JsonArray();
    for (Forecast forecast : dryRun.forecasts) {
      JsonObject guard = new JsonObject();
      guard.addProperty("name", forecast.settings.name());
      guard.addProperty("column", forecast.subject);
      guard.add("keyColumns", new Gson().toJsonTree(forecast.keyColumns()));
      guard.addProperty("state", forecast.state);
      guard.addProperty("reason", forecast.reason);
      guard.addProperty("keys", forecast.column == null ? null : forecast.keys);
      guard.addProperty("sizeInBytes", forecast.column == null ? null : forecast.bytes);
      guards.add(guard);
    }
    JsonArray explained = new JsonArray();
    for (StatementExplanation explanation : treatments) {
      JsonObject statement = new JsonObject();
      statement.addProperty("sql", explanation.sql);
      statement.addProperty(
          "treatment", explanation.kind.name().toLowerCase(Locale.ROOT).replace('_', '-'));
      statement.addProperty("reason", explanation.reason);
      explained.add(statement);
    }
    JsonObject json = new JsonObject();
    json.addProperty("passed", passed(dryRun));
    json.addProperty("database", dryRun.database());
    json.add("guards", guards);
    json.add("statements", explained);
    json.add("notes", new Gson().toJsonTree(writers.notes));
    json.add("setupSql", new Gson().toJsonTree(writers.sql));
    return json;
  }
}
