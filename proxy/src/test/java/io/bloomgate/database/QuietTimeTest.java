package io.bloomgate.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Vendors;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.contract.Rig;
import io.bloomgate.jdbc.GuardedConnection;
import io.bloomgate.session.Session;
import io.bloomgate.testing.Server;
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
    Engines engines = new Engines(Vendors::dialectOf, Vendors::peersOf, () -> {});
    try (Rig rig = Rig.on(server)) {
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      Endpoint endpoint =
          new Endpoint(
              rig.database.url(),
              SettingsLoader.read(null, settings),
              (changes, limits) -> rig.database.connect(),
              Driver.class,
              false);
      Identification first;
      try (Connection raw = rig.database.connect()) {
        first = Identification.of(raw, endpoint, engines);
        rig.await("ARMED");
        first.engine.closed(() -> {}, first.login);
      }

      first.login.lastUsed = System.nanoTime() - Duration.ofHours(1).toNanos();
      first.engine.tend();

      Connection raw = rig.database.connect();
      try (Connection later = GuardedConnection.wrap(raw, new Session(engines, endpoint, raw))) {
        assertThat(rig.answers(later)).isTrue();
      }
      assertThat(rig.count("Rebuilds")).isZero();
    } finally {
      engines.shutdown();
    }
  }
}
