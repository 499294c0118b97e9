package io.bloomgate.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Instances without Bloomgate overlap with the first one that has it. */
class FirstDeployTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void anotherClientOfTheAccountIsNamedInTheReasonUntilItHasGone(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      try (Connection old = rig.database.connect()) {
        Rig.update(old, Rig.INSERT, "old@x");
        Connection connection = rig.armed();
        Eventually.passes(
            () -> assertThat(rig.reason()).contains("another client without Bloomgate", "shadow"));
        rig.awaitAnswers(connection);
      }
      Eventually.passes(() -> assertThat(rig.reason()).isEmpty());
    }
  }
}
