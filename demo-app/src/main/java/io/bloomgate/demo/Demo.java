package io.bloomgate.demo;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
  private static final int MOST_CLIENTS = 200;

  @Option(
      names = "--scenario",
      paramLabel = "NAME",
      description =
          "quick (the default): 100,000 users, 10,000 requests, 95%% and 99%% new. signup: 8"
              + " million users, 50,000 requests, 95%% new, a simulated 12 ms, 40 clients; it takes"
              + " minutes. ids: a million users, and 20,000 requests by generated id, 95%% of them"
              + " for ids that do not exist. The next five options override the scenario.")
  Scenario scenario = Scenario.QUICK;

  @Option(names = "--rows", paramLabel = "N", description = "Users in the table.")
  @Nullable Integer rows;

  @Option(names = "--requests", paramLabel = "N", description = "Requests in each workload.")
  @Nullable Integer requests;

  @Option(
      names = "--new-share",
      paramLabel = "SHARE",
      split = ",",
      description = "Share of new emails or absent ids; one workload for each.")
  @Nullable List<Double> newShares;

  @Option(
      names = "--latency",
      paramLabel = "MILLIS",
      description = "Simulated time that a relay adds to each lookup.")
  @Nullable Integer latencyMillis;

  @Option(names = "--clients", paramLabel = "N", description = "Concurrent clients.")
  @Nullable Integer clients;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description =
          "The report's page (default: bloomgate-report.html, or a temporary file if the working"
              + " directory is read-only).")
  @Nullable Path page;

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
      names = "--redis",
      paramLabel = "URL",
      description =
          "Runs two instances of the service, which share their filter in this Redis. Needs a --url"
              + " of PostgreSQL or MariaDB.")
  @Nullable String redis;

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
        .setCaseInsensitiveEnumValuesAllowed(true)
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
    Setup setup = setup();
    if (url == null && (user != null || password != null)) {
      throw DemoException.wrongCall("--user and --password need --url.");
    }
    if (redis != null && !redis.matches("(?i)rediss?://.+")) {
      throw DemoException.wrongCall("--redis must be a URL such as redis://localhost:6379.");
    }
    if (redis != null && (url == null || url.startsWith("jdbc:h2:"))) {
      throw DemoException.wrongCall("--redis needs a --url of PostgreSQL or MariaDB.");
    }
    // Else all but five clients would open a connection for each request.
    System.setProperty("http.maxConnections", Integer.toString(MOST_CLIENTS));
    try (cleanup) {
      Path directory = cleanup.add(new Scratch()).directory;
      Database database =
          cleanup.add(
              url == null
                  ? Database.privateH2(setup.rows(), directory)
                  : Database.at(url, user, password));
      database.requireRoomFor(setup.rows());
      new BeforeAndAfter(setup, database, directory, cleanup, new Scoreboard(out)).run();
    }
    return 0;
  }

  private Setup setup() {
    int users = within("--rows", rows, scenario.rows, 1, 100_000_000);
    int count = within("--requests", requests, scenario.requests, 1, 1_000_000);
    int millis = within("--latency", latencyMillis, scenario.latencyMillis, 0, 200);
    int crowd = within("--clients", clients, scenario.clients, 1, MOST_CLIENTS);
    List<Workload> workloads = new ArrayList<>();
    for (double share : newShares != null ? newShares : scenario.newShares) {
      workloads.add(
          Workload.of(scenario.key, "visitor" + workloads.size(), share, count, users, seed));
    }
    if (workloads.isEmpty()) {
      throw DemoException.wrongCall("--new-share needs a share, such as 95%.");
    }
    Path folder = page == null ? null : page.toAbsolutePath().getParent();
    if (page != null && (folder == null || !Files.isDirectory(folder) || Files.isDirectory(page))) {
      throw DemoException.wrongCall("--html must name a file in a directory that exists.");
    }
    // Many clients, cut short, would each have stopped at another request.
    boolean timeBoxed = requests == null && scenario == Scenario.QUICK && crowd == 1;
    return new Setup(
        scenario.key, users, workloads, timeBoxed, crowd, Duration.ofMillis(millis), redis, page);
  }

  private static int within(
      String option, @Nullable Integer given, int otherwise, int least, int most) {
    int value = given != null ? given : otherwise;
    if (value < least || value > most) {
      throw DemoException.wrongCall(
          option + " must be from " + least + " to " + most + ", not " + value + ".");
    }
    return value;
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
