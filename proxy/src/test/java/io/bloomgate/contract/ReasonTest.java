package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.armed;
import static io.bloomgate.contract.Habits.outcome;
import static io.bloomgate.contract.Rig.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

/** Operators read a guard's reason, so it holds none of the application's data. */
class ReasonTest {
  @Test
  void aMisquotedLiteralStaysOutOfTheReason() throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      outcome(c, x -> ask(x, "SELECT id FROM users WHERE name = 'Pat O'Malley (sales) D'Arcy'"));
      assertThat(rig.reason()).doesNotContain("Malley");
    }
  }
}
