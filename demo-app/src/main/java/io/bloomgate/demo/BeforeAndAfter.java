package io.bloomgate.demo;

import io.bloomgate.demo.Client.Reply;
import io.bloomgate.demo.Workload.Action;
import io.bloomgate.demo.Workload.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The demo from start to end. The two runs of the service differ in one JVM option. */
final class BeforeAndAfter {
  private static final Duration UNLIMITED = Duration.ofDays(365);

  private static final Duration TIME_TO_WARM_UP = Duration.ofSeconds(4);
  private static final Duration TIME_TO_MEASURE = Duration.ofSeconds(7);

  private static final int WARM_UP_REQUESTS_PER_MEASURED = 3;
  private static final int MOST_WARM_UP_REQUESTS = 30_000;

  private final Database database;
  private final Cleanup cleanup;
  private final Scoreboard scoreboard;

  BeforeAndAfter(Database database, Cleanup cleanup, Scoreboard scoreboard) {
    this.database = database;
    this.cleanup = cleanup;
    this.scoreboard = scoreboard;
  }

  /**
   * @param timeBoxed whether a slow first run may cut the workloads short; the second always
   *     repeats exactly what the first sent
   */
  void run(int rows, List<Workload> workloads, boolean timeBoxed) throws Exception {
    if (ModuleLayer.boot().findModule("jdk.attach").isEmpty()) {
      throw DemoException.wrongCall("The demo needs a JDK: this Java lacks the module jdk.attach.");
    }
    UsersTable table = cleanup.add(new UsersTable(database));
    AgentFiles agent = cleanup.add(new AgentFiles());
    String settings = agent.write(table);
    table.seed(rows, scoreboard.seeding(rows, database.product()));
    QueryCounter counter = cleanup.add(new QueryCounter(database, table));
    Map<String, String> environment = database.serviceEnvironment();
    environment.put("SIGNUP_TABLE", table.name);

    scoreboard.line("Before: the signup service as it is.");
    Workload warmUp = warmUp(workloads.get(0), rows);
    List<Measurement> before;
    try (var service = cleanup.add(new ServiceProcess(agent.directory, List.of(), environment))) {
      Client client = service.connect();
      warmUp = warmUp.first(client.send(warmUp, TIME_TO_WARM_UP).size());
      Duration limit = timeBoxed ? TIME_TO_MEASURE.dividedBy(workloads.size()) : UNLIMITED;
      before = measure(client, counter, workloads, limit);
    }
    table.deleteSignups();

    scoreboard.line("After: the same service with " + AgentFiles.JVM_OPTION);
    scoreboard.line(settings.indent(4).stripTrailing());
    List<String> options = List.of(AgentFiles.JVM_OPTION);
    List<Measurement> after;
    try (var service = cleanup.add(new ServiceProcess(agent.directory, options, environment))) {
      Client client = service.connect();
      // The guard appears with the first statement.
      client.send(new Request(Action.AVAILABLE, UsersTable.seededEmail(1)));
      GuardWatch.awaitArmed(service);
      client.send(warmUp, UNLIMITED);
      List<Workload> sent = before.stream().map(Measurement::workload).toList();
      after = measure(client, counter, sent, UNLIMITED);
    }

    for (int i = 0; i < before.size(); i++) {
      after.get(i).requireSameRepliesAs(before.get(i));
      scoreboard.compare(before.get(i), after.get(i));
    }
    scoreboard.conclude(before, counter.source());
  }

  private static Workload warmUp(Workload measured, int rows) {
    int count = WARM_UP_REQUESTS_PER_MEASURED * measured.requests().size();
    return Workload.of("warmup", 0.8, Math.min(count, MOST_WARM_UP_REQUESTS), rows, 0);
  }

  private static List<Measurement> measure(
      Client client, QueryCounter counter, List<Workload> workloads, Duration limit)
      throws Exception {
    List<Measurement> measurements = new ArrayList<>();
    long counted = counter.read(client);
    for (Workload workload : workloads) {
      List<Reply> replies = client.send(workload, limit);
      long queries = counter.read(client) - counted;
      counted += queries;
      measurements.add(new Measurement(workload.first(replies.size()), replies, queries));
    }
    return measurements;
  }
}
