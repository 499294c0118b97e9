package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.redis.Instance.Session;
import java.io.File;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Members that do not all make the same keys, or do not all read generated ids back. */
@SuppressWarnings("try") // A Load works for as long as it is open.
@Tag("slow")
class MixedFleetTest {
  private static final String[] TICKETS = {"guard.tickets.column", "tickets.id"};
  private static final String[] NUMBERS = {"guard.numbers.column", "tickets.n"};

  @AfterAll
  static void stopApplications() {
    Fleet.killInstances();
  }

  @Test
  void aGuardWithAWiderKeyDoesNotTrustTheScanOfOneWithout() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL, false, "1s")) {
      fleet.database.execute(
          "CREATE TABLE seats (hall INT, place INT, UNIQUE (hall, place))",
          "INSERT INTO seats VALUES (1, 2)");
      String query = "SELECT 1 FROM seats WHERE hall = ? AND place = ?";
      Session narrow = fleet.connect(0, "guard.seats.column", "seats.hall");
      Session wide = fleet.connect(1, "guard.seats.query", query);
      awaitArmed("seats", narrow, wide);
      narrow.call("execute", "INSERT INTO seats VALUES (3, 4)");
      for (int i = 0; i < 3; i++) {
        assertThat(wide.call("has", query, "8", "9")).isEqualTo("false");
        assertThat(wide.call("has", query, "1", "2")).isEqualTo("true");
        assertThat(wide.call("has", query, "3", "4")).isEqualTo("true");
      }
    }
  }

  /** Run with {@code -Dreleased.jar=PATH}, the {@code bloomgate-driver.jar} of the last release. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  @EnabledIfSystemProperty(named = "released.jar", matches = ".+")
  void besideTheReleasedDriver(Server server) throws Exception {
    Instance released =
        new Instance(
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(it -> it.endsWith("/classes") ? System.getProperty("released.jar") : it)
                .collect(Collectors.joining(File.pathSeparator)));
    try (Fleet fleet = new Fleet(server, false, "1s");
        Load first = fleet.load(0);
        Load second = fleet.load(1)) {
      String[] both = {TICKETS[0], TICKETS[1], NUMBERS[0], NUMBERS[1]};
      Session writer = fleet.connect(0, both);
      Session reader = fleet.connect(1, both);
      awaitAnswers(writer, reader);
      awaitArmed("numbers", writer, reader);
      Session slow = fleet.connect(0, both);
      slow.call("begin");
      slow.call("execute", "INSERT INTO tickets (n) VALUES (0)");
      slow.call("execute", "UPDATE tickets SET n = n + 1 WHERE id = 1");
      assertThat(fleet.redis.call("KEYS *tickets*:pending").lines())
          .as("marks for rows that are yet to be read back")
          .anyMatch(key -> fleet.redis.call("ZRANGE " + key + " 0 -1").contains("used"));

      // The release refuses to guard a generated id, and answers for the numbers.
      Map<String, String> settings = fleet.settings();
      settings.putAll(Map.of(both[0], both[1], both[2], both[3]));
      Session old = released.connect(fleet.database, settings);
      Session[] all = {old, writer, reader};
      try (Load third =
          new Load(
              fleet,
              released,
              released.connect(fleet.database, settings),
              released.connect(fleet.database, settings))) {
        fleet.assertAnswering(all);
        assertThat(old.call("attribute", "State", "numbers")).isNotEqualTo("ARMED");
        slow.call("commit");
        int last = 2;
        assertAllFind(last, all);
        for (Session next : all) {
          awaitArmed("numbers", all);
          next.call("execute", "INSERT INTO tickets (n) VALUES (0)");
          next.call("execute", "UPDATE tickets SET n = n + 1 WHERE id = 1");
          assertAllFind(++last, all);
        }
        writer.call("insert", "Émile Ж中");
        fleet.committed("Émile Ж中", all);
        old.call("insert", "Zoë Ж中");
        fleet.committed("Zoë Ж中", all);
        fleet.assertAnswering(fleet.connect(2, both), old, writer, reader);
      }
      released.leave();
      fleet.assertAnswering(writer, reader);
      awaitAnswers(writer, reader);
      writer.call("execute", "INSERT INTO tickets (n) VALUES (0)");
      assertThat(hasTicket(reader, 6)).isTrue();
      assertThat(released.log()).doesNotContain("SEVERE", "ERROR");
    } finally {
      released.kill();
    }
  }

  @Test
  void aFilterWhoseMarksWereEvictedDoesNotAnswer() throws Exception {
    try (Fleet fleet = new Fleet(Server.POSTGRESQL, false, "1s")) {
      Session writer = fleet.connect(0, TICKETS);
      Session reader = fleet.connect(1, TICKETS);
      awaitAnswers(writer, reader);
      writer.call("begin");
      writer.call("execute", "INSERT INTO tickets (n) VALUES (0)");
      fleet
          .redis
          .call("KEYS *tickets*:pending")
          .lines()
          .forEach(it -> fleet.redis.call("DEL " + it));

      assertThat(answersTicket(reader, 2)).as("an id that may commit at any moment").isFalse();
      writer.call("commit");
      assertThat(hasTicket(reader, 2)).isTrue();
      awaitAnswers(writer, reader);
    }
  }

  private static void assertAllFind(int idAndNumber, Session... sessions) {
    for (Session session : sessions) {
      assertThat(hasTicket(session, idAndNumber)).isTrue();
      assertThat(session.call("has", "SELECT id FROM tickets WHERE n = ?", "" + idAndNumber))
          .isEqualTo("true");
    }
  }

  private static boolean hasTicket(Session session, int id) {
    return session.call("has", "SELECT id FROM tickets WHERE id = ?", "" + id).equals("true");
  }

  private static boolean answersTicket(Session session, int id) {
    String before = session.call("attribute", "Answered", "tickets");
    return !hasTicket(session, id)
        && !before.equals(session.call("attribute", "Answered", "tickets"));
  }

  private static void awaitAnswers(Session... sessions) {
    for (Session session : sessions) {
      Eventually.until(
          "ids are answered", () -> answersTicket(session, 1000) || answersTicket(session, 1001));
    }
  }

  private static void awaitArmed(String guard, Session... sessions) {
    for (Session session : sessions) {
      Eventually.passes(
          () -> assertThat(session.call("attribute", "State", guard)).isEqualTo("ARMED"));
    }
  }
}
