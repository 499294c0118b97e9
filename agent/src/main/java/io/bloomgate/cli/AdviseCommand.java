package io.bloomgate.cli;

import io.bloomgate.report.Advice;
import io.bloomgate.report.Recording;
import io.bloomgate.report.RecordingException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "advise",
    header = "Ranks the recorded lookups that deserve a guard.",
    abbreviateSynopsis = true,
    sortOptions = false)
final class AdviseCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      description = "The record.dir of a run, which needs no guard, or one of its files.")
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  Path recording;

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
  public Integer call() throws RecordingException {
    Advice.Rules rules = new Advice.Rules(emptyShare, leastKeys, leastLookups, rate);
    Advice advice = new Advice(Recording.open(recording), rules);
    output.warn(advice.warnings());
    output.print(advice::text, advice::json);
    return Main.SUCCESS;
  }
}
