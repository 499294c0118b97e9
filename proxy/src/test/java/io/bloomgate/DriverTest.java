package io.bloomgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.bloomgate.contract.Rig;
import io.bloomgate.runtime.Log;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a user meets first: the URL, settings, logs, JMX and metrics. */
class DriverTest {
  @Test
  void aBadSettingIsThrownWithItsNearestSpelling() throws SQLException {
    try (Rig rig = Rig.on(Server.H2).set("audit-rat", "0")) {
      assertThatExceptionOfType(SQLException.class)
          .isThrownBy(rig::connect)
          .withMessageContainingAll("audit-rat", "audit-rate");
    }
  }

  @Test
  void aMissingDriverIsNamedWithoutTheRestOfTheUrl() {
    assertThatExceptionOfType(SQLException.class)
        .isThrownBy(() -> DriverManager.getConnection("jdbc:bloom:nosuch:db?password=secret"))
        .withMessageContaining("jdbc:nosuch:")
        .withMessageNotContaining("secret");
  }

  @Test
  void aPoolOnTopIsAnsweredAndSeesTheInnerUrl() throws SQLException {
    try (Rig rig = Rig.on(Server.H2_TCP)) {
      HikariConfig config = new HikariConfig();
      config.setJdbcUrl(rig.database.url().replace("jdbc:", "jdbc:bloom:"));
      config.setDataSourceProperties(rig.properties());
      try (HikariDataSource pool = new HikariDataSource(config);
          Connection writer = pool.getConnection();
          Connection reader = pool.getConnection()) {
        Rig.update(writer, Rig.INSERT, "pooled@x");
        rig.assertFinds(reader, "pooled@x");
        assertThat(reader.getMetaData().getURL()).isEqualTo(rig.database.url());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2_TCP", "POSTGRESQL", "MARIADB", "MYSQL"})
  void theDatabaseSettingLimitsAnswersButNotWhichWritesCount(Server server) throws SQLException {
    try (Rig rig = Rig.on(server).set("guard.emails.database", "127.0.0.1")) {
      Connection matching = rig.armed();
      Connection other = rig.connect(rig.database.url().replace("127.0.0.1", "localhost"));
      Rig.update(other, Rig.INSERT, "other@x");

      rig.assertFinds(matching, "other@x");
      assertThat(rig.answers(other)).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2_TCP", "POSTGRESQL"})
  void aServerNeedsAWordOnItsWriters(Server server) throws Exception {
    try (Rig rig = Rig.on(server).set("writers", null)) {
      Connection connection = rig.connect();
      rig.await("SHADOW");
      rig.setMode("on");
      assertThat(rig.reason()).contains("writers = this-jvm");
      assertThat(rig.answers(connection)).isFalse();
    }
  }

  @Test
  void whenNotEnabledItGivesTheDriversOwnConnection() throws Exception {
    try (Rig rig = Rig.on(Server.H2).set("enabled", "false")) {
      assertThat(rig.connect()).isExactlyInstanceOf(rig.oracle().getClass());
    }
  }

  @Test
  void changesOfStateAreLoggedSparinglyAndWithoutKeys() throws Exception {
    List<String> lines = new CopyOnWriteArrayList<>();
    Log.sendTo(lines::add);
    try (Rig rig = Rig.on(Server.H2)) {
      Connection connection = rig.armed();
      Eventually.until("it is logged", () -> !lines.isEmpty());
      assertThat(lines)
          .singleElement()
          .asString()
          .containsPattern("emails .* ARMED \\(1 keys, .*iB, built in");

      for (int i = 0; i < 30; i++) {
        Rig.execute(connection, "UPDATE users SET email = CONCAT('secret', id)");
        rig.setMode(i % 2 == 0 ? "off" : "on");
      }
      assertThat(lines).hasSizeBetween(2, 15).noneMatch(line -> line.contains("secret"));
      assertThat(lines.get(1)).contains("SUSPENDED", "name them by an indexed column");
    } finally {
      Log.sendTo(null);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void shutdownLeavesNoThreadMBeanOrMetric(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      rig.answers(connection);
      assertThat(rig.bean().toString()).doesNotContain(rig.database.password());
      assertThat(
              Bloomgate.metrics()
                  .getCounters((name, metric) -> name.endsWith(".answered"))
                  .values())
          .singleElement()
          .satisfies(answered -> assertThat(answered.getCount()).isEqualTo(2));

      Bloomgate.shutdown();

      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(thread -> thread.getName().startsWith("bloomgate"));
      assertThat(
              ManagementFactory.getPlatformMBeanServer()
                  .queryNames(new ObjectName("io.bloomgate*:*"), null))
          .isEmpty();
      assertThat(Bloomgate.metrics().getNames()).isEmpty();
      assertThat(Rig.finds(connection, "ann@example.com")).isTrue();
    }
  }
}
