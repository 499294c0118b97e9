package io.bloomgate.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.config.Settings;
import io.bloomgate.contract.Rig;
import io.bloomgate.database.Endpoint;
import io.bloomgate.database.Engines;
import io.bloomgate.jdbc.GuardedConnection;
import io.bloomgate.session.Session;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.PeersByWriters;
import java.sql.Connection;
import java.sql.Driver;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class QuietTimeTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void anHourWithNoConnectionCostsNoScan(Server server) throws Exception {
    Engines engines = new Engines(PeersByWriters::peersOf, () -> {});
    try (Rig rig = Rig.on(server)) {
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      Endpoint endpoint =
          new Endpoint(
              rig.database.url(),
              Settings.load(null, settings),
              (changes, limits) -> rig.database.connect(),
              Driver.class,
              false);
      Session session = engines.open(endpoint, rig.database.connect());
      rig.await("ARMED");
      GuardedConnection.wrap(session.raw, session).close();

      session.login.lastUsed = System.nanoTime() - Duration.ofHours(1).toNanos();
      session.engine.tend();

      Connection raw = rig.database.connect();
      try (Connection later = GuardedConnection.wrap(raw, engines.open(endpoint, raw))) {
        assertThat(rig.answers(later)).isTrue();
      }
      assertThat(rig.count("Rebuilds")).isZero();
    } finally {
      engines.shutdown();
    }
  }
}
