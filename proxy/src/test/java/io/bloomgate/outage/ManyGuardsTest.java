package io.bloomgate.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Threads and connections do not grow with the number of guards. */
class ManyGuardsTest {
  private static final int GUARDS = Integer.getInteger("guards", 40);

  @Test
  void manyGuardsShareAFewThreadsAndConnections() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      for (int i = 0; i < GUARDS; i++) {
        Rig.execute(rig.oracle(), "CREATE TABLE t%d (code TEXT)".formatted(i));
        rig.set("guard.g%d.column".formatted(i), "t%d.code".formatted(i));
      }
      long before = ownThreads("");
      rig.connect();
      LongSummaryStatistics threads = new LongSummaryStatistics();
      LongSummaryStatistics sessions = new LongSummaryStatistics();
      Eventually.until(
          "all are armed",
          Duration.ofMinutes(2),
          () -> {
            threads.accept(ownThreads("") - before);
            sessions.accept(
                Long.parseLong(
                    Rig.ask(
                        rig.oracle(),
                        "SELECT count(*) - 2 FROM pg_stat_activity WHERE usename = session_user")));
            return armed() == GUARDS + 1;
          });
      System.out.printf(
          "%d guards: at most %d threads and %d connections%n",
          GUARDS, threads.getMax(), sessions.getMax());
      assertThat(threads.getMax()).isLessThan(20);
      assertThat(sessions.getMax()).isLessThan(10);
    }
  }

  static long ownThreads(String kind) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getThreadInfo(threads.getAllThreadIds()))
        .filter(thread -> thread != null && thread.getThreadName().startsWith("bloomgate-" + kind))
        .count();
  }

  static int armed() throws JMException {
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    int armed = 0;
    for (ObjectName guard : jmx.queryNames(new ObjectName("io.bloomgate:type=Guard,*"), null)) {
      armed += jmx.getAttribute(guard, "State").equals("ARMED") ? 1 : 0;
    }
    return armed;
  }

  @Test
  void buildsThatWaitForATransactionHoldUpNoOthers() throws Exception {
    try (Followed followed = new Followed(Rig.on(Server.POSTGRESQL))) {
      Rig rig = followed.rig;
      followed.outside("CREATE TABLE other (id INT PRIMARY KEY, c0 INT, c1 INT, c2 INT, c3 INT)");
      followed.allow("users, other");
      for (int i = 0; i < 4; i++) {
        rig.set("guard.g%d.column".formatted(i), "other.c" + i);
      }
      rig.connect();
      Eventually.until("all are armed", () -> armed() == 5);
      rig.oracle().setAutoCommit(false);
      Rig.execute(rig.oracle(), "INSERT INTO other (id) VALUES (1)");
      MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
      for (ObjectName guard :
          jmx.queryNames(new ObjectName("io.bloomgate:type=Guard,name=g*,*"), null)) {
        jmx.invoke(guard, "rebuild", null, null);
      }
      rig.rebuild();
      assertThat(rig.count("Rebuilds")).isPositive();
      rig.oracle().rollback();
    }
  }
}
