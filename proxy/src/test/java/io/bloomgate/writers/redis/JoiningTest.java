package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.redis.Instance.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** A newcomer takes the filter over without a scan, but only when a member can vouch for it. */
class JoiningTest {
  @AfterAll
  static void stopApplications() {
    Fleet.killInstances();
  }

  @Test
  void aRollingDeployOfTenInstancesScansAtMostOnce() throws Exception {
    try (Fleet fleet = new Fleet(Server.MARIADB, false, "2s")) {
      fleet.write(fleet.a, fleet.b);
      Set<String> filters = new HashSet<>(fleet.filters());
      int before = filters.size();
      long rebuilds = 0;
      Session older = fleet.a;
      Session newer = fleet.b;
      for (int i = 0; i < 10; i++) {
        Session newcomer = fleet.connect((i + 2) % 3);
        fleet.assertAnswering(newcomer);
        rebuilds = Math.max(rebuilds, i < 2 ? 0 : older.count("Rebuilds"));
        Fleet.instance(i % 3).leave();
        filters.addAll(fleet.filters());
        older = newer;
        newer = newcomer;
      }
      fleet.write(older, newer);
      fleet.assertAnswering(older, newer);
      assertThat(filters.size() - before).as("new filters, each of which is a scan").isLessThan(2);
      assertThat(rebuilds).isLessThan(2);
    }
  }

  @Test
  void nobodyVouchesAfterAPauseAMigrationOrAMismatch() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL, false, "1s")) {
      fleet.database.execute(
          "ALTER TABLE users ADD COLUMN name TEXT", "INSERT INTO users VALUES ('migrated')");
      fleet.committed("migrated");
      assertNewcomerMissesNothing(fleet, fleet.connect(2));

      Fleet.instance(0).signal("STOP");
      Fleet.instance(1).signal("STOP");
      fleet.write(fleet.connect(2, "writers", "this-jvm"));
      Fleet.instance(2).leave();
      Session newcomer = fleet.connect(2);
      // Both paused members still show READY.
      fleet.assertPassing(newcomer, "vouches for the filter");
      Fleet.instance(0).signal("CONT");
      Fleet.instance(1).signal("CONT");
      assertNewcomerMissesNothing(fleet, newcomer);

      Fleet.instance(0).leave();
      fleet.assertAnswering(fleet.b);
      fleet.database.execute("INSERT INTO users VALUES ('unseen')");
      fleet.b.call("mode", "shadow");
      fleet.committed("unseen", fleet.b);
      assertNewcomerMissesNothing(fleet, fleet.connect(2));
    }
  }

  @Test
  void whatWasWrittenWhileAMemberWasOffIsFoundAfterARebuildOrOnceItIsOn() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL, false, "1s")) {
      fleet.a.call("mode", "off");
      fleet.database.execute("INSERT INTO users VALUES ('before the rebuild')");
      fleet.a.call("rebuild");
      fleet.committed("before the rebuild", fleet.b);
      fleet.assertAnswering(fleet.b);

      fleet.b.call("mode", "off");
      Thread.sleep(2_100); // A shorter time off keeps the filter.
      fleet.database.execute("INSERT INTO users VALUES ('while off')");
      fleet.b.call("mode", "on");
      fleet.committed("while off", fleet.b);
      fleet.assertAnswering(fleet.b);
    }
  }

  private static void assertNewcomerMissesNothing(Fleet fleet, Session newcomer) throws Exception {
    List<String> keys = fleet.keys();
    Eventually.until(
        "the newcomer answers",
        () -> {
          newcomer.assertFinds(keys);
          return newcomer.answered(2) > 0;
        });
    fleet.assertAnswering(newcomer);
    Eventually.until("all use the new filter", () -> fleet.filters().size() == 1);
    Fleet.instance(2).leave();
  }
}
