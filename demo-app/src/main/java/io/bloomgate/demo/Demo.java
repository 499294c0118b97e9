package io.bloomgate.demo;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The demo's command line. */
@Command(
    name = "java -jar bloomgate-demo.jar",
    description =
        "Sends the same requests to a signup service without and then with Bloomgate's agent,"
            + " checks that every reply is the same, and prints what changed.",
    sortOptions = false,
    sortSynopsis = false,
    footer = "%nExit status: 0 success, 1 a failed run, 2 a wrong call or an unusable database.")
public final class Demo implements Callable<Integer> {
  private static final int DEFAULT_REQUESTS = 10_000;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Users in the table (default: ${DEFAULT-VALUE}).")
  int rows = 100_000;

  @Option(
      names = "--requests",
      paramLabel = "N",
      description =
          "Requests in each workload (default: " + DEFAULT_REQUESTS + ", fewer on a slow machine).")
  @Nullable Integer requests;

  @Option(
      names = "--new-share",
      paramLabel = "SHARE",
      split = ",",
      description = "Share of new emails; one workload for each (default: 95%%,99%%).")
  List<Double> newShares = List.of(0.95, 0.99);

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "JDBC URL of an H2, PostgreSQL or MariaDB database (default: a private H2 server). The"
              + " demo creates one table under a new name, and drops it at the end.")
  @Nullable String url;

  @Option(names = "--user", paramLabel = "NAME", description = "The user for --url.")
  @Nullable String user;

  @Option(names = "--password", paramLabel = "TEXT", description = "That user's password.")
  @Nullable String password;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Seed of the requests (default: ${DEFAULT-VALUE}).")
  long seed = 1;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Prints this text.")
  boolean help;

  private final PrintWriter out;
  private final Cleanup cleanup = new Cleanup();

  private Demo(PrintWriter out) {
    this.out = out;
  }

  public static void main(String[] args) {
    CommandLine console = new CommandLine(CommandLine.Model.CommandSpec.create());
    System.exit(run(console.getOut(), console.getErr(), args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    Demo demo = new Demo(out);
    return new CommandLine(demo)
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .registerConverter(Double.class, Demo::share)
        .setParameterExceptionHandler(
            (e, ignored) -> {
              err.println(e.getMessage());
              CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
              err.println("--help lists the options.");
              return DemoException.WRONG_CALL;
            })
        .setExecutionExceptionHandler(
            (e, command, parsed) -> {
              if (!demo.cleanup.isJvmEnding()) {
                err.println(e instanceof DemoException ? e.getMessage() : "The demo failed: " + e);
              }
              return e instanceof DemoException known ? known.exitStatus : DemoException.FAILED;
            })
        .execute(args);
  }

  @Override
  public Integer call() throws Exception {
    requireWithin("--rows", rows, 100_000_000);
    int count = requests == null ? DEFAULT_REQUESTS : requests;
    requireWithin("--requests", count, 1_000_000);
    if (newShares.isEmpty()) {
      throw DemoException.wrongCall("--new-share needs a share, such as 95%.");
    }
    if (url == null && (user != null || password != null)) {
      throw DemoException.wrongCall("--user and --password need --url.");
    }
    try (cleanup) {
      Database database =
          cleanup.add(url == null ? Database.privateH2() : Database.at(url, user, password));
      database.requireRoomFor(rows);
      List<Workload> workloads = new ArrayList<>();
      for (double share : newShares) {
        workloads.add(Workload.of("visitor" + workloads.size(), share, count, rows, seed));
      }
      new BeforeAndAfter(database, cleanup, new Scoreboard(out))
          .run(rows, workloads, requests == null);
    }
    return 0;
  }

  private static void requireWithin(String option, int value, int most) {
    if (value < 1 || value > most) {
      throw DemoException.wrongCall(option + " must be from 1 to " + most + ", not " + value + ".");
    }
  }

  private static Double share(String text) {
    String number = text.strip();
    if (number.matches("\\d*\\.?\\d+%?")) {
      boolean percent = number.endsWith("%");
      double share =
          new BigDecimal(number.replace("%", "")).movePointLeft(percent ? 2 : 0).doubleValue();
      if (share <= 1) {
        return share;
      }
    }
    throw new TypeConversionException("'" + text + "' is not a share; write 95% or 0.95");
  }
}
