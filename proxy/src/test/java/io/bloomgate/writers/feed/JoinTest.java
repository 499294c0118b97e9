package io.bloomgate.writers.feed;

import static io.bloomgate.testing.Threads.elsewhere;
import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** The rows that fall between a scan and a stream unless the join waits for them. */
class JoinTest {
  /** In the query with which a build on PostgreSQL waits for the table's writers. */
  private static final String WRITERS_LOCK = "RowExclusiveLock";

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
      assumeTrue(followed.ask("SELECT @@gtid_mode").contains("ON"), "GTIDs are off already");
      followed.setGlobal("gtid_mode", "ON_PERMISSIVE");
      followed.setGlobal("gtid_mode", "OFF_PERMISSIVE");
      assertRebuildHasHeldCommit(followed);
    }
  }

  private static void assertRebuildHasHeldCommit(Followed followed) throws Exception {
    Rig rig = followed.rig;
    holdCommits(followed);
    Connection connection = rig.armed();
    // MySQL and MariaDB hold a commit for one second, which a busy machine can miss.
    boolean raced = false;
    for (int i = 0; i < 5 && !raced; i++) {
      raced = rebuildAcrossCommit(followed, connection, "held" + i + "@example.com");
    }
    assertThat(raced).as("a build began while the commit was invisible").isTrue();
  }

  /** Returns whether the key was still invisible when the build had begun. */
  private static boolean rebuildAcrossCommit(Followed followed, Connection connection, String key)
      throws Exception {
    Rig rig = followed.rig;
    Connection oracle = rig.oracle();
    long keys = rig.count("Keys");
    Future<Void> commit =
        elsewhere(
            () -> {
              followed.outside(insert(key));
              return null;
            });
    Eventually.until("the key has been streamed", () -> rig.count("Keys") > keys);
    long rebuilds = rig.count("Rebuilds");
    rig.orderRebuild();
    Eventually.until("the build has begun", () -> isBuilding() || rig.count("Rebuilds") > rebuilds);
    boolean raced = !Rig.finds(oracle, key);
    if (!rig.isMySql()) {
      rig.awaitPolling(WRITERS_LOCK);
      assertThat(Rig.finds(oracle, key)).isFalse();
      rig.awaitAnswers(connection);
      followed.admin(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    }
    commit.get();
    Eventually.until("the rebuild has ended", () -> rig.count("Rebuilds") > rebuilds);
    followed.assertFindsInTime(connection, key);
    return raced;
  }

  /** {@code BuildProgress} does not tell a running build from one that is only ordered. */
  private static boolean isBuilding() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getClassName().equals("io.bloomgate.build.Build"));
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
      if (rig.isMySql()) {
        awaitBuildMeetsXa(followed, () -> rig.state().equals("ARMED"));
      } else {
        awaitSlotWaiting(followed);
      }
      commit(followed, "early");
      followed.assertFindsInTime(connection, "early");

      long rebuilds = rig.count("Rebuilds");
      prepare(followed, "later");
      commit(followed, "later");
      followed.assertFindsInTime(connection, "later");
      assertThat(rig.count("Rebuilds")).isEqualTo(rebuilds);

      prepare(followed, "across");
      rig.orderRebuild();
      if (rig.isMySql()) {
        awaitBuildMeetsXa(followed, () -> rig.count("Rebuilds") > rebuilds);
      } else {
        rig.awaitPolling(WRITERS_LOCK);
      }
      commit(followed, "across");
      Eventually.until(
          "the rebuild has ended", Followed.PATIENCE, () -> rig.count("Rebuilds") > rebuilds);
      followed.assertFindsInTime(connection, "across");
    }
  }

  private static void awaitSlotWaiting(Followed followed) {
    String waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'";
    Eventually.until("the slot waits", () -> !followed.ask(waiting).isEmpty());
  }

  /** A build polls XA RECOVER, or scans without waiting if its account may not ask that. */
  private static void awaitBuildMeetsXa(Followed followed, BooleanSupplier built)
      throws SQLException {
    long before = xaRecoverCount(followed);
    Eventually.until(
        "the build waits for the prepared transaction, or has scanned past it",
        () -> built.getAsBoolean() || xaRecoverCount(followed) > before + 1);
  }

  private static long xaRecoverCount(Followed followed) throws SQLException {
    try (Statement statement = followed.rig.oracle().createStatement();
        ResultSet status = statement.executeQuery("SHOW GLOBAL STATUS LIKE 'Com_xa_recover'")) {
      assertThat(status.next()).isTrue();
      return status.getLong(2);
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
      awaitSlotWaiting(followed);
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
