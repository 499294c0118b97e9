package io.bloomgate.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** No guard stays down, or scans its table again, without a cause. */
class NeedlessScanTest {
  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void oneDeletedKeyThatIsAskedForAllDayWearsNothingOut(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      Rig.execute(connection, "DELETE FROM users");
      for (int i = 0; i < 2000; i++) {
        assertThat(Rig.finds(connection, "ann@example.com")).isFalse();
        assertThat(Rig.finds(connection, rig.freshKey())).isFalse();
      }
      assertThat(rig.count("FalsePositives")).isGreaterThanOrEqualTo(2000);
      assertThat(rig.count("Answered")).isGreaterThan(1900);
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "transaction_timeout, this-jvm",
    "statement_timeout, this-jvm",
    "transaction_timeout, any"
  })
  void aScanOutlastsTheAccountsTimeLimits(String limit, String writers) throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL.createOnSecond());
        Relay relay = Relay.to(followed.rig.database)) {
      Rig rig = followed.rig.set("writers", writers);
      rig.addUsers(40_000);
      followed.admin("ALTER ROLE " + rig.database.user() + " SET " + limit + " = 500");
      relay.throttle(1_000_000); // The table has 1.3 MB.
      Connection connection = rig.connect(relay.url(rig.database));
      rig.awaitAnswers(connection);
      assertThat(Rig.finds(connection, "user40000@example.com")).isTrue();
      assertThat(relay.replyBytes()).as("one scan").isLessThan(2_500_000);
    }
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, ANALYZE", "MYSQL, OPTIMIZE", "MARIADB, ANALYZE"})
  void aResultThatIsNeverReadDoesNotPauseBuildsForGood(Server server, String verb)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection other = rig.armed();
      try (Connection connection = rig.connect()) {
        Statement statement = connection.createStatement();
        statement.setFetchSize(server == Server.MYSQL ? Integer.MIN_VALUE : 1);
        assertThat(statement.execute(verb + " TABLE users")).isTrue();
      }
      rig.rebuild();
      rig.assertFinds(other, "ann@example.com");
    }
  }
}
