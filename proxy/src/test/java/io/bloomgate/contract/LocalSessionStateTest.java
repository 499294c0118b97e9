package io.bloomgate.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

/**
 * With {@code useLocalSessionState}, Connector/J skips a call that its own flag makes seem
 * needless.
 */
class LocalSessionStateTest {
  @Test
  void callsThatBringTheDriverBackInStepWithTheServerAreNotDeferred() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      Connection connection = rig.connect(rig.database.url() + "?useLocalSessionState=true");
      rig.awaitAnswers(connection);
      for (boolean on : new boolean[] {false, true, false, true}) {
        connection.setAutoCommit(on);
      }
      Rig.execute(connection, "SET autocommit=0", "COMMIT");
      connection.setAutoCommit(true);
      connection.setAutoCommit(false);
      connection.commit();
      connection.setAutoCommit(true);
      Rig.update(connection, Rig.INSERT, "kept@x");
      assertThat(Rig.finds(rig.oracle(), "kept@x")).isTrue();
    }
  }
}
