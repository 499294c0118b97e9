package io.bloomgate.demo;

import io.bloomgate.demo.Client.Reply;
import io.bloomgate.demo.Workload.Action;
import io.bloomgate.demo.Workload.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The demo from start to end. The two runs of the service differ in one JVM option. */
final class BeforeAndAfter {
  private static final Duration UNLIMITED = Duration.ofDays(365);

  private static final Duration TIME_TO_WARM_UP = Duration.ofSeconds(4);
  private static final Duration TIME_TO_MEASURE = Duration.ofSeconds(7);

  private static final int WARM_UP_REQUESTS_PER_MEASURED = 3;
  private static final int MOST_WARM_UP_REQUESTS = 30_000;
  private static final int MOST_COMPARED_REQUESTS = 20_000;

  private final Setup setup;
  private final Database database;
  private final Path directory;
  private final Cleanup cleanup;
  private final Scoreboard scoreboard;

  /** What a reader of the figures must know, for the console and the report alike. */
  private final List<String> notes = new ArrayList<>();

  BeforeAndAfter(
      Setup setup, Database database, Path directory, Cleanup cleanup, Scoreboard scoreboard) {
    this.setup = setup;
    this.database = database;
    this.directory = directory;
    this.cleanup = cleanup;
    this.scoreboard = scoreboard;
  }

  void run() throws Exception {
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw DemoException.wrongCall("The demo needs a JDK: this Java lacks the module jdk.attach.");
    }
    if (!setup.latency().isZero()) {
      cleanup.add(database.moveAway(setup.latency()));
      notes.add(database.describeDistance(setup.latency()));
    }
    if (setup.instances() > 1) {
      notes.add("Two instances take the requests in turn, and share one filter in Redis.");
    }
    UsersTable table = cleanup.add(new UsersTable(database, setup.key(), setup.rows()));
    AgentFiles agent = new AgentFiles(directory);
    String settings = agent.write(table, setup.redis() != null);
    table.seed(scoreboard.seeding(setup.rows(), database.product()));
    QueryCounter counter = cleanup.add(new QueryCounter(database, table));

    scoreboard.line("Before: the signup service as it is.");
    List<ServiceProcess> services = start(table, List.of());
    Crowd crowd = crowdAt(services);
    Workload warmUp = warmUp();
    warmUp = warmUp.first(crowd.send(warmUp, TIME_TO_WARM_UP).size());
    List<Workload> workloads = setup.workloads();
    Duration limit = setup.timeBoxed() ? TIME_TO_MEASURE.dividedBy(workloads.size()) : UNLIMITED;
    List<Measurement> before = measure(crowd, counter, workloads, limit);
    stop(services);
    table.deleteSignups();

    scoreboard.line("After: the same service with " + AgentFiles.JVM_OPTION);
    scoreboard.line(settings.indent(4).stripTrailing());
    services = start(table, List.of(AgentFiles.JVM_OPTION));
    crowd = crowdAt(services);
    for (ServiceProcess service : services) {
      // The guard appears with the first statement.
      service.client().send(new Request(Action.AVAILABLE, UsersTable.seededEmail(1)));
    }
    for (ServiceProcess service : services) {
      GuardWatch.awaitArmed(service);
    }
    crowd.send(warmUp, UNLIMITED);
    for (ServiceProcess service : services) {
      // An instance that joins later has the shared filter built again.
      GuardWatch.awaitArmed(service);
    }
    List<Workload> sent = before.stream().map(Measurement::workload).toList();
    List<Measurement> after = measure(crowd, counter, sent, UNLIMITED);

    if (crowd.isConcurrent()) {
      notes.add(
          String.format(
              Locale.ROOT,
              "%d clients send at most %,d requests a second in all.",
              setup.clients(),
              crowd.requestsPerSecond()));
    }
    for (int i = 0; i < before.size(); i++) {
      after.get(i).requireSameRepliesAs(before.get(i));
      scoreboard.compare(before.get(i), after.get(i));
    }
    scoreboard.conclude(before, counter.source(), notes);

    compareInOneRun(services, crowd, sent.get(0));
    stop(services);
    scoreboard.line(agent.report(notes).indent(2));
    scoreboard.line("The report as a page: " + agent.keepPage(setup.page()));
  }

  /** Without the agent there is no recording, so the report has a run of its own. */
  private void compareInOneRun(List<ServiceProcess> services, Crowd crowd, Workload like)
      throws Exception {
    scoreboard.line("");
    scoreboard.line("Now as an operator would measure: mode = compare, then the report command.");
    scoreboard.line("");
    for (ServiceProcess service : services) {
      GuardWatch.setMode(service, "compare");
    }
    int count = Math.min(like.requests().size(), MOST_COMPARED_REQUESTS);
    crowd.send(
        Workload.of(setup.key(), "compared", like.newShare(), count, setup.rows(), 0), UNLIMITED);
    notes.add(
        0,
        String.format(
            Locale.ROOT,
            "The signup demo on %s, with %,d users and %s.",
            database.product(),
            setup.rows(),
            like.describe()));
  }

  private List<ServiceProcess> start(UsersTable table, List<String> jvmOptions) throws IOException {
    Map<String, String> environment = database.serviceEnvironment();
    environment.put("SIGNUP_TABLE", table.name);
    environment.put("SIGNUP_THREADS", Integer.toString(Math.max(4, setup.clients())));
    String redis = setup.redis();
    if (redis != null) {
      environment.put(AgentFiles.REDIS_VARIABLE, redis);
    }
    List<ServiceProcess> services = new ArrayList<>();
    for (int i = 0; i < setup.instances(); i++) {
      services.add(cleanup.add(new ServiceProcess(directory, jvmOptions, environment)));
    }
    return services;
  }

  private Crowd crowdAt(List<ServiceProcess> services) {
    List<Client> instances = services.stream().map(ServiceProcess::client).toList();
    return new Crowd(instances, setup.clients(), setup.latency());
  }

  private static void stop(List<ServiceProcess> services) throws IOException {
    for (ServiceProcess service : services) {
      service.close();
    }
  }

  private Workload warmUp() {
    int count = WARM_UP_REQUESTS_PER_MEASURED * setup.workloads().get(0).requests().size();
    return Workload.of(
        setup.key(), "warmup", 0.8, Math.min(count, MOST_WARM_UP_REQUESTS), setup.rows(), 0);
  }

  private static List<Measurement> measure(
      Crowd crowd, QueryCounter counter, List<Workload> workloads, Duration limit)
      throws Exception {
    List<Measurement> measurements = new ArrayList<>();
    long counted = counter.read(crowd);
    for (Workload workload : workloads) {
      List<Reply> replies = crowd.send(workload, limit);
      long queries = counter.read(crowd) - counted;
      counted += queries;
      measurements.add(new Measurement(workload.first(replies.size()), replies, queries));
    }
    return measurements;
  }
}
