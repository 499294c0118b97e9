package io.bloomgate.outage;

import static io.bloomgate.outage.ManyGuardsTest.armed;
import static io.bloomgate.outage.ManyGuardsTest.ownThreads;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A database costs at most one thread and one connection at rest, whatever its guards. */
class ManyDatabasesTest {
  private static final int DATABASES = Integer.getInteger("databases", 4);
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final List<Rig> rigs = new ArrayList<>();
  private final List<Connection> apps = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void threadsAndConnectionsGrowWithDatabasesAtMost(Server server) throws Exception {
    try {
      for (int i = 0; i < DATABASES; i++) {
        Rig rig = Rig.on(server).nameGuard("emails" + i);
        // The default lease would have 200 databases poll one small server a thousand times a
        // second.
        rig.set("lease", Math.max(1000, 25 * DATABASES) + "ms");
        rigs.add(
            rig.set("guard.names.column", "users.name").set("guard.roles.column", "roles.name"));
      }
      try (Connection admin = rigs.get(0).database.connectAsAdmin()) {
        startAndRest(admin, server == Server.H2 ? 0 : DATABASES);
      }
      for (int i = 0; i < DATABASES; i++) {
        rigs.get(i).assertFinds(apps.get(i), "ann@example.com");
      }
    } finally {
      Bloomgate.shutdown();
      for (Rig rig : rigs) {
        rig.close();
      }
    }
  }

  /**
   * @param rosters how many databases have a thread and a connection that watch for other writers
   */
  private void startAndRest(Connection admin, int rosters) throws Exception {
    for (Rig rig : rigs) {
      if (rig.isH2()) {
        rig.oracle();
      }
    }
    long before = ownThreads("");
    Future<?> started =
        Threads.elsewhere(
            () -> {
              for (Rig rig : rigs) {
                apps.add(rig.connect());
              }
              return null;
            });
    LongSummaryStatistics threads = new LongSummaryStatistics();
    LongSummaryStatistics connections = new LongSummaryStatistics();
    Eventually.until(
        "all are armed",
        PATIENCE,
        () -> {
          Thread.sleep(DATABASES); // Counting must not be the load.
          threads.accept(ownThreads("") - before);
          connections.accept(ownConnections(admin));
          return started.isDone() && armed() == 3 * DATABASES;
        });
    // Builds take turns, so only the rosters grow with the databases.
    assertThat(connections.getMax()).as("connections at the peak").isLessThan(rosters + 30);
    Eventually.passes(
        () -> {
          assertThat(ownThreads("roster")).as("rosters' threads").isEqualTo(rosters);
          // On a busy machine, the databases' housekeeping overlaps on some dozens of workers.
          assertThat(ownThreads("") - before)
              .as("threads")
              .isLessThan(rosters + 30 + DATABASES / 4);
          assertThat(ownConnections(admin)).as("connections").isEqualTo(rosters);
        });
    if (System.getProperty("databases") != null) {
      Thread.sleep(12_000); // Idle workers end after ten seconds.
      System.out.printf(
          "%d databases: %d threads and %d connections at the peak, %d and %d at rest%n",
          DATABASES,
          threads.getMax(),
          connections.getMax(),
          ownThreads("") - before,
          ownConnections(admin));
    }
  }

  private long ownConnections(Connection admin) throws SQLException {
    if (!rigs.get(0).isH2()) {
      String all =
          "SELECT count(*) FROM pg_stat_activity WHERE usename = datname AND usename <> session_user";
      return Long.parseLong(Rig.ask(admin, all)) - apps.size();
    }
    long sessions = -1L - DATABASES; // Less the administrator and the oracles.
    for (Rig rig : rigs) {
      sessions +=
          Long.parseLong(Rig.ask(rig.oracle(), "SELECT count(*) FROM information_schema.sessions"));
    }
    return sessions - apps.size();
  }
}
