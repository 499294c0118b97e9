package io.bloomgate.guard;

import static io.bloomgate.contract.Rig.INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters whose keys multiply or turn over. */
class GrowthTest {
  private static final String DELETE = "DELETE FROM users WHERE email = ?";
  private static final double RATE = 0.01;

  private static String key(int number) {
    return "token-" + number;
  }

  /** The share of these absent keys that reached the database. */
  private static double passedShare(Rig rig, Connection connection, int from, int to)
      throws SQLException {
    rig.answers(connection);
    long before = rig.count("Passed");
    for (int i = from; i < to; i++) {
      assertThat(Rig.finds(connection, key(i))).isFalse();
    }
    return (double) (rig.count("Passed") - before) / (to - from);
  }

  @Test
  void aHundredTimesTheFirstSizeLosesNoKeyAndIsMergedLater() throws Exception {
    try (Rig rig = Rig.on(Server.H2).set("guard.emails.expected-keys", "200")) {
      Connection connection = rig.armed();
      connection.setAutoCommit(false);
      for (int i = 0; i < 20_000; i++) {
        Rig.update(connection, INSERT, key(i));
      }
      connection.setAutoCommit(true);

      rig.assertFinds(
          connection, IntStream.range(0, 20_000).mapToObj(i -> key(i)).toArray(String[]::new));
      assertThat(passedShare(rig, connection, 100_000, 150_000)).isLessThan(2 * RATE);
      Eventually.until("the layers are merged", () -> rig.count("Rebuilds") > 0);
      rig.assertFinds(connection, key(0), key(19_999));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bloom", "counting"})
  void keysThatTurnOverTenTimes(String filter) throws Exception {
    int live = 2_000;
    Random random = new Random(7);
    try (Rig rig = Rig.on(Server.H2).set("guard.emails.filter", filter)) {
      rig.set("guard.emails.expected-keys", "2500");
      Connection connection = rig.armed();
      connection.setAutoCommit(false);
      for (int i = 0; i < 11 * live; i++) {
        Rig.update(connection, INSERT, key(i));
        Rig.update(connection, DELETE, key(i - live));
        Rig.update(connection, DELETE, key(i - live - random.nextInt(3)));
        Rig.update(connection, DELETE, key(-1 - live - i));
        connection.commit();
        if (random.nextInt(10) == 0) {
          undoADelete(connection, key(Math.max(0, i - random.nextInt(live))), random.nextBoolean());
        }
        if (i == 3 * live) {
          rig.rebuild();
        }
      }
      connection.setAutoCommit(true);

      if (filter.equals("counting")) {
        assertThat(rig.count("Keys")).isBetween((long) live, live + 100L);
        assertThat(rig.count("Rebuilds")).isEqualTo(1);
      }
      // A plain filter still claims the deleted keys, until their lookups have it rebuilt.
      Eventually.until(
          "deleted keys are answered",
          () -> passedShare(rig, connection, 5 * live, 10 * live) < 2 * RATE);
      assertThat(passedShare(rig, connection, 100_000, 130_000)).isLessThan(2 * RATE);
      rig.assertFinds(
          connection,
          IntStream.range(10 * live, 11 * live).mapToObj(i -> key(i)).toArray(String[]::new));
    }
  }

  private static void undoADelete(Connection connection, String key, boolean bySavepoint)
      throws SQLException {
    Savepoint savepoint = connection.setSavepoint();
    assertThat(Rig.update(connection, DELETE, key)).isEqualTo(1);
    if (bySavepoint) {
      connection.rollback(savepoint);
      connection.commit();
    } else {
      connection.rollback();
    }
  }

  @Test
  void atMaxMemoryAFilterDegradesAndSaysSo() throws Exception {
    try (Rig rig = Rig.on(Server.H2).set("max-memory", "8KB")) {
      Connection connection = rig.armed();
      for (int i = 0; i < 10_000; i++) {
        Rig.update(connection, INSERT, key(i));
      }
      Eventually.until("it says so", () -> rig.reason().contains("max-memory"));
      assertThat(rig.count("SizeInBytes")).isLessThanOrEqualTo(8192);
      for (int i = 0; i < 10_000; i++) {
        assertThat(Rig.finds(connection, key(i))).isTrue();
      }
    }
  }
}
