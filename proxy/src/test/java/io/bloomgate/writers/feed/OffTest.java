package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

class OffTest {
  @Test
  void offGivesUpTheSlotTheProbesAndTheFilterAndOnFindsWhatWasWrittenMeanwhile() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Rig rig = followed.rig;
      Connection connection = rig.armed();
      rig.awaitAnswers(connection);
      assertThat(followed.streams()).hasSize(1);

      rig.setMode("off");
      String sessions =
          "SELECT count(*) FROM pg_stat_activity WHERE usename = '" + rig.database.user() + "'";
      Eventually.until(
          "only the application is connected",
          () -> followed.streams().isEmpty() && followed.ask(sessions).contains("1"));
      assertThat(rig.count("SizeInBytes")).isZero();
      followed.outside(insert("meanwhile"));
      assertThat(Rig.finds(connection, "meanwhile")).isTrue();
      assertThat(rig.answers(connection)).isFalse();

      rig.setMode("on");
      followed.assertFindsInTime(connection, "meanwhile");
    }
  }
}
