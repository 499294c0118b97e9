package io.bloomgate.cli;

import io.bloomgate.VendorStatistics;
import io.bloomgate.Vendors;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.check.CountedTraffic;
import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsException;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Statistics;
import io.bloomgate.report.Advice;
import io.bloomgate.report.Recording;
import io.bloomgate.report.RecordingException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "advise",
    header = "Ranks the lookups that deserve a guard, from a recording or the server's statistics.",
    customSynopsis = {
      "java -jar bloomgate-agent.jar advise [OPTIONS] DIR",
      "   or: java -jar bloomgate-agent.jar advise [OPTIONS] --url URL --driver JAR"
    },
    sortOptions = false)
final class AdviseCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "The record.dir of a run, which needs no guard, or one of its files.")
  @Nullable Path recording;

  @ArgGroup(exclusive = false)
  @Nullable Target target;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "With --url: settings such as writers and harmless. Default: the file that the agent"
              + " would find, if any.")
  @Nullable String config;

  @Option(
      names = "--min-empty",
      paramLabel = "SHARE",
      converter = Numbers.Share.class,
      description = "More than this share of lookups must find nothing. Default: 30%%.")
  double emptyShare = 0.3;

  @Option(
      names = "--min-keys",
      paramLabel = "COUNT",
      converter = Numbers.Count.class,
      description = "The smallest table worth a guard. Default: ${DEFAULT-VALUE}.")
  long leastKeys = 10_000;

  @Option(
      names = "--min-lookups",
      paramLabel = "COUNT",
      converter = Numbers.Count.class,
      description = "The lookups needed to judge a column. Default: ${DEFAULT-VALUE}.")
  long leastLookups = 20;

  @Option(
      names = "--false-positive-rate",
      paramLabel = "SHARE",
      converter = Numbers.FalsePositiveRate.class,
      description = "The rate for which memory is estimated. Default: 1%%.")
  double rate = 0.01;

  @Mixin Output output = new Output();

  @Override
  public Integer call() throws RecordingException, InputException {
    Advice.Rules rules = new Advice.Rules(emptyShare, leastKeys, leastLookups, rate);
    Advice advice = advice(rules);
    output.warn(advice.warnings());
    output.print(advice::text, advice::json);
    return Main.SUCCESS;
  }

  private Advice advice(Advice.Rules rules) throws RecordingException, InputException {
    if (target != null && recording == null) {
      return new Advice(counted(target), rules);
    } else if (target != null || recording == null) {
      throw output.wrongCall("Give a recording's DIR or a database's --url, and not both.");
    } else if (recording.toString().startsWith("jdbc:")) {
      throw output.wrongCall("A JDBC URL goes after --url, and needs --driver.");
    } else if (config != null) {
      throw output.wrongCall("--config needs --url: a recording was judged by its own settings.");
    }
    return new Advice(Recording.open(recording), rules);
  }

  private CountedTraffic counted(Target database) throws InputException {
    try {
      Settings settings = SettingsLoader.read(config, new Properties());
      try (Connection connection = database.connect()) {
        Dialect dialect = Vendors.dialectOf(connection);
        Statistics.Source source = dialect == null ? null : VendorStatistics.of(dialect);
        if (source == null) {
          throw new InputException(
              "--url reads the statistics of PostgreSQL, MySQL and MariaDB. For this database, run"
                  + " the application with record.dir, and give advise that directory.");
        }
        connection.setAutoCommit(true);
        Statistics statistics = source.statistics(connection);
        return new CountedTraffic(database.dryRun(connection, settings), connection, statistics);
      }
    } catch (SettingsException | Refusal e) {
      throw new InputException(String.valueOf(e.getMessage()));
    } catch (SQLException e) {
      throw new InputException(
          "Cannot read the statistics or the catalog: "
              + database.describe(e)
              + "\nCheck the account's rights.");
    }
  }
}
