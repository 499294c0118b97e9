package io.bloomgate.writers.feed;

import static io.bloomgate.testing.Threads.elsewhere;
import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The rows that fall between a scan and a stream unless the join waits for them. */
class JoinTest {
  private static final String HELD = "held@example.com";

  @OnServersWithLog
  void aRebuildWaitsForACommitThatIsLoggedButNotYetVisible(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      assertRebuildHasHeldCommit(followed);
    }
  }

  /** On 8.0 and 8.4, nothing that an account can ask waits for such a commit (MySQL bug 112331). */
  @Test
  void soDoesItOnMySql84WithoutGtids() throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL.createOnSecond())) {
      assertThat(followed.ask("SELECT CONCAT(LEFT(@@version, 3), ' ', @@gtid_mode)"))
          .containsExactly("8.4 OFF");
      assertRebuildHasHeldCommit(followed);
    }
  }

  @Test
  void andOnMySql9WithoutGtids() throws Exception {
    try (Followed followed = Followed.on(Server.MYSQL)) {
      followed.setGlobal("gtid_mode", "ON_PERMISSIVE");
      followed.setGlobal("gtid_mode", "OFF_PERMISSIVE");
      assertRebuildHasHeldCommit(followed);
    }
  }

  private static void assertRebuildHasHeldCommit(Followed followed) throws Exception {
    Rig rig = followed.rig;
    holdCommits(followed);
    Connection connection = rig.armed();
    long keys = rig.count("Keys");
    Future<Void> commit =
        elsewhere(
            () -> {
              followed.outside(insert(HELD));
              return null;
            });
    Eventually.until("the key has been streamed", () -> rig.count("Keys") > keys);
    long rebuilds = rig.count("Rebuilds");
    rig.orderRebuild();
    if (!rig.isMySql()) {
      Thread.sleep(500);
      assertThat(Rig.finds(rig.oracle(), HELD)).isFalse();
      followed.rig.awaitAnswers(connection);
      followed.admin(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    }
    commit.get();
    Eventually.until("the rebuild has ended", () -> rig.count("Rebuilds") > rebuilds);
    followed.assertFindsInTime(connection, HELD);
  }

  /** Makes a commit wait between the log and its becoming visible. */
  private static void holdCommits(Followed followed) throws SQLException {
    switch (followed.rig.server) {
      case POSTGRESQL -> {
        followed.setGlobal("synchronous_standby_names", "'nobody'");
        Eventually.passes(
            () -> assertThat(followed.ask("SHOW synchronous_standby_names")).contains("nobody"));
      }
      case MYSQL -> followed.setGlobal("binlog_group_commit_sync_delay", "1000000");
      default -> {
        followed.setGlobal("rpl_semi_sync_master_wait_point", "AFTER_SYNC");
        followed.setGlobal("rpl_semi_sync_master_timeout", "1000");
        followed.setGlobal("rpl_semi_sync_master_enabled", "1");
      }
    }
  }

  @OnServersWithLog
  void aTransactionThatWasPreparedBeforeTheJoinIsNotLost(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      prepare(followed, "early");
      Connection connection = rig.connect();
      Thread.sleep(500);
      commit(followed, "early");
      followed.assertFindsInTime(connection, "early");

      long rebuilds = rig.count("Rebuilds");
      prepare(followed, "later");
      commit(followed, "later");
      followed.assertFindsInTime(connection, "later");
      assertThat(rig.count("Rebuilds")).isEqualTo(rebuilds);

      prepare(followed, "across");
      rig.orderRebuild();
      Thread.sleep(500);
      commit(followed, "across");
      Eventually.until(
          "the rebuild has ended", Followed.PATIENCE, () -> rig.count("Rebuilds") > rebuilds);
      followed.assertFindsInTime(connection, "across");
    }
  }

  private static void prepare(Followed followed, String key) throws SQLException {
    String id = " '" + key + "'";
    if (followed.rig.isMySql()) {
      followed.outside("XA START" + id, insert(key), "XA END" + id, "XA PREPARE" + id);
    } else {
      followed.outside("BEGIN", insert(key), "PREPARE TRANSACTION" + id);
    }
  }

  /** MariaDB lets another session commit only once it has let go of the first. */
  private static void commit(Followed followed, String key) {
    String commit = (followed.rig.isMySql() ? "XA COMMIT '" : "COMMIT PREPARED '") + key + "'";
    Eventually.passes(
        () -> assertThatCode(() -> followed.admin(commit)).doesNotThrowAnyException());
  }

  @OnServersWithLog
  void shutdownLeavesNoThreadStreamOrSlot(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.rig.armed();
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().startsWith("bloomgate-feed"))
          .hasSize(2)
          .allMatch(Thread::isDaemon);
      assertShutdownLeavesNothing(followed);
    }
  }

  @Test
  void norDoesItWhileTheSlotWaitsForATransaction() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Rig.execute(followed.rig.oracle(), "BEGIN", insert("open"));
      followed.rig.connect();
      String waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'";
      Eventually.until("the slot waits", () -> !followed.ask(waiting).isEmpty());
      assertShutdownLeavesNothing(followed);
    }
  }

  private static void assertShutdownLeavesNothing(Followed followed) {
    Bloomgate.shutdown();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("bloomgate-feed"));
    Eventually.until("the server has let go", () -> followed.streams().isEmpty());
  }
}
