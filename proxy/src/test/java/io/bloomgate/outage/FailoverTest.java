package io.bloomgate.outage;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.contract.Rig;
import io.bloomgate.guard.Instance;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.Standby;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The URL comes to lead to another server, while the old one keeps running. */
class FailoverTest {
  /** The same tables as the rig's on the second server, with another row. */
  private static TestDatabase twinOf(Rig rig) throws SQLException {
    TestDatabase twin = rig.database.createTwin();
    twin.execute(rig.createUsers(), insert("second@x"));
    return twin;
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void eachConnectionGetsTheRowsOfItsOwnServerThroughAMoveAndBack(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        TestDatabase twin = twinOf(rig);
        Relay relay = Relay.to(rig.database)) {
      String url = relay.url(rig.database);
      Connection old = rig.connect(url);
      rig.assertFinds(old, "ann@example.com");
      ObjectName name = rig.bean();

      relay.leadTo(twin.port());
      Connection moved = rig.connect(url);
      assertThat(Rig.finds(moved, "second@x")).isTrue();
      rig.assertFinds(moved, "second@x");
      assertThat(rig.bean()).isEqualTo(name);

      Rig.update(old, INSERT, "left@x");
      assertThat(Rig.finds(old, "left@x")).isTrue();
      assertThat(Rig.finds(old, "ann@example.com")).isTrue();
      assertThat(rig.answers(old)).isFalse();

      // As replication would bring it from the other server.
      rig.database.execute(insert("replicated@x"));
      relay.leadTo(rig.database.port());
      Connection back = rig.connect(url);
      assertThat(Rig.finds(back, "replicated@x")).isTrue();
      rig.assertFinds(back, "ann@example.com", "left@x", "replicated@x");
      rig.assertFinds(old, "left@x", "replicated@x");
      assertThat(Rig.finds(moved, "second@x")).isTrue();
      assertThat(rig.count("Mismatches")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aRebuildNeverFillsTheFilterFromAnotherServer(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        TestDatabase twin = twinOf(rig);
        Relay relay = Relay.to(rig.database)) {
      Connection old = rig.connect(relay.url(rig.database));
      rig.assertFinds(old);
      relay.leadTo(twin.port());
      rig.orderRebuild();
      rig.await("SUSPENDED the URL now leads to another server");
      assertThat(Rig.finds(old, "ann@example.com")).isTrue();
      assertThat(rig.answers(old)).isFalse();

      relay.leadTo(rig.database.port());
      rig.assertFinds(old, "ann@example.com");
    }
  }

  @Test
  void anH2ServerIsToldFromAnotherWithTheSameDatabaseName() throws Exception {
    try (Rig rig = Rig.on(Server.H2_TCP);
        Relay relay = Relay.to(rig.database)) {
      String other = "mem:other;DB_CLOSE_DELAY=0";
      var second =
          org.h2.tools.Server.createTcpServer(
              "-tcpPort", "0", "-tcpDaemon", "-key", "mem:" + rig.database.name(), "mem:other");
      try (Connection there =
          DriverManager.getConnection("jdbc:h2:" + other, rig.database.credentials())) {
        Rig.execute(there, rig.createUsers(), insert("second@x"));
        Connection old = rig.connect(relay.url(rig.database));
        rig.assertFinds(old, "ann@example.com");
        relay.leadTo(second.start().getPort());
        Connection moved = rig.connect(relay.url(rig.database));
        assertThat(Rig.finds(moved, "second@x")).isTrue();
        rig.assertFinds(moved, "second@x");
        assertThat(Rig.finds(old, "ann@example.com")).isTrue();
      } finally {
        rig.disconnect();
        second.stop();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, jdbc:mysql://FIRST/NAME?autoReconnect=true",
    "MYSQL, 'jdbc:mysql://FIRST,SECOND/NAME?failOverReadOnly=false'",
    "MARIADB, 'jdbc:mariadb:sequential://FIRST,SECOND/NAME'",
    "MARIADB, 'jdbc:mariadb:sequential://FIRST,SECOND/NAME?transactionReplay=true'"
  })
  void aDriverThatReconnectsByItselfIsFollowed(Server server, String pattern) throws Exception {
    try (Rig rig = Rig.on(server);
        TestDatabase twin = twinOf(rig);
        Relay relay = Relay.to(rig.database)) {
      Connection connection =
          rig.connect(
              pattern
                  .replace("FIRST", "127.0.0.1:" + relay.port())
                  .replace("SECOND", "127.0.0.1:" + twin.port())
                  .replace("NAME", twin.name()));
      rig.assertFinds(connection, "ann@example.com");

      relay.leadTo(twin.port());
      if (pattern.contains("SECOND")) {
        relay.refuse();
      }
      relay.cut();
      Eventually.passes(
          () -> assertThatCode(() -> Rig.ask(connection, "SELECT 1")).doesNotThrowAnyException());

      assertThat(Rig.ask(connection, "SELECT @@port")).isEqualTo("" + twin.port());
      assertThat(Rig.finds(connection, "second@x")).isTrue();
      Rig.update(connection, INSERT, "after@x");
      rig.assertFinds(connection, "second@x", "after@x");
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MARIADB, false"})
  void theChangeLogOfAPromotedStandbyIsFollowed(Server server, boolean multiHost) throws Exception {
    try (Standby standby = server.startStandby();
        Followed followed = Followed.on(server);
        Relay relay = Relay.to(followed.rig.database)) {
      Rig rig = followed.rig;
      TestDatabase copy = standby.copyOf(rig.database);
      String url = relay.url(copy);
      if (multiHost) {
        url =
            url.replace("/test", ",127.0.0.1:" + copy.port() + "/test")
                + "?targetServerType=primary";
      }
      Connection old = rig.connect(url);
      followed.outside(insert("before@x"));
      followed.assertFindsInTime(old, "before@x");

      standby.promote();
      if (multiHost) {
        relay.refuse();
      } else {
        relay.leadTo(copy.port());
      }
      Connection moved = rig.connect(url);
      copy.execute(insert("promoted@x"));
      followed.assertFindsInTime(moved, "before@x", "promoted@x");
      copy.execute(insert("later@x"));
      followed.assertFindsInTime(moved, "later@x");

      followed.outside(insert("left@x"));
      assertThat(Rig.finds(old, "left@x")).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aPeerOnAPromotedStandbyIsSeen(Server server) throws Exception {
    try (Standby standby = server.startStandby();
        Rig rig = Rig.on(server);
        Relay relay = Relay.to(rig.database)) {
      TestDatabase copy = standby.copyOf(rig.database);
      String url = relay.url(copy);
      rig.assertFinds(rig.connect(url), "ann@example.com");

      standby.promote();
      relay.leadTo(copy.port());
      Connection moved = rig.connect(url);
      rig.assertFinds(moved, "ann@example.com");
      try (Instance peer = new Instance(rig, url, "64m")) {
        assertThat(peer.ask("insert theirs@x")).isEqualTo("1");
        assertThat(Rig.finds(moved, "theirs@x")).isTrue();
        assertThat(rig.answers(moved)).isFalse();
      }
      rig.assertFinds(moved, "theirs@x");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aStandbyIsAnsweredOnceItIsPromotedUnderAnOpenConnection(Server server) throws Exception {
    try (Standby standby = server.startStandby();
        Rig rig = Rig.on(server)) {
      Connection connection = rig.connect(standby.copyOf(rig.database).url());
      rig.await("REFUSED");
      rig.database.execute(insert("replicated@x"));
      assertThat(rig.answers(connection)).isFalse();

      standby.promote();
      Rig.update(connection, INSERT, "promoted@x");
      rig.awaitAnswers(connection);
      rig.assertFinds(connection, "replicated@x", "promoted@x");
    }
  }

  @Test
  void aReplayedTransactionWhoseCommitIsNotConfirmedSuspendsTheNewServer() throws Exception {
    try (Rig rig = Rig.on(Server.MARIADB);
        TestDatabase twin = rig.database.createTwin();
        Relay first = Relay.to(rig.database);
        Relay second = Relay.to(twin);
        Relay slow = Relay.to(twin);
        Connection plain = twin.connect()) {
      twin.execute(rig.createUsers());
      String url =
          "jdbc:mariadb:sequential://127.0.0.1:%d,127.0.0.1:%d/%s?transactionReplay=true&retriesAllDown=2"
              .formatted(first.port(), second.port(), twin.name());
      Connection writer = rig.connect(url);
      rig.awaitAnswers(writer);
      writer.setAutoCommit(false);
      Rig.update(writer, Rig.INSERT, "replayed@x");
      first.refuse();
      first.cut();
      Connection reader = rig.connect(url);
      rig.awaitAnswers(reader);
      second.leadTo(slow.port());
      Rig.ask(writer, "SELECT 1"); // The driver replays the INSERT on the twin.
      writer.setAutoCommit(false); // Like a commit, it makes Bloomgate ask which server this is.
      second.leadTo(twin.port());
      slow.throttle(1);
      CompletableFuture<?> cut =
          CompletableFuture.runAsync(
              () -> {
                Eventually.passes(() -> assertThat(Rig.finds(plain, "replayed@x")).isTrue());
                second.refuse();
                slow.cut();
              });
      assertThatThrownBy(writer::commit).isInstanceOf(SQLException.class);
      cut.get();
      first.leadTo(twin.port());
      first.accept();
      assertThat(Rig.finds(reader, "replayed@x")).isTrue();
      rig.assertFinds(reader, "replayed@x");
    }
  }
}
