package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.MysqlXid;
import io.bloomgate.Gateway;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Properties;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.postgresql.xa.PGXADataSource;

/** Which commits wait. A slow machine can only lengthen a wait, so no bound here is flaky. */
class CommitWaitTest {
  @OnServersWithLog
  void everyWayToCommitAKeyWaits(Server server) throws Throwable {
    try (Followed followed = Followed.on(server)) {
      Connection c = followed.rig.set("commit-wait", "true").armed();
      assertWaits(() -> Rig.update(c, Rig.INSERT, "auto"));
      assertWaits(() -> Rig.execute(c, "UPDATE users SET email = 'new' WHERE email = 'auto'"));
      assertWaits(
          () ->
              Rig.execute(
                  c,
                  "INSERT INTO users (email, tenant_id) SELECT concat(max(email), '1'), 1 FROM users"));
      assertWaits(() -> batch(c, insert("batch1"), insert("batch2")));
      assertWaits(
          () ->
              assertThatThrownBy(() -> batch(c, insert("part"), "INSERT INTO nowhere VALUES (1)"))
                  .isInstanceOf(SQLException.class));
      Rig.execute(c, "BEGIN", insert("sql"));
      assertWaits(() -> Rig.execute(c, "COMMIT"));
      Rig.execute(c, "BEGIN", insert("chain"));
      assertWaits(() -> Rig.execute(c, "COMMIT AND CHAIN"));
      Rig.execute(c, "ROLLBACK", "BEGIN");
      if (followed.rig.isMySql()) {
        assertWaits(() -> batch(c, "ROLLBACK", insert("after")));
      } else {
        assertWaits(() -> Rig.execute(c, "ROLLBACK; " + insert("after")));
        assertWaits(
            () ->
                assertThatThrownBy(() -> Rig.ask(c, insert("no result")))
                    .isInstanceOf(SQLException.class));
      }

      c.setAutoCommit(false);
      Rig.execute(c, insert("jdbc"));
      Thread.currentThread().interrupt();
      assertWaits(c::commit);
      assertThat(Thread.interrupted()).isTrue();
      if (followed.rig.isMySql()) {
        Rig.execute(c, insert("implicit"));
        assertWaits(() -> Rig.execute(c, "CREATE TABLE other (id INT)"));
      }
      Rig.execute(c, insert("switch"));
      assertWaits(() -> c.setAutoCommit(true));
    }
  }

  @Test
  void anXaCommitWaitsOnAConnectionThatGaveOutNoHandle() throws Throwable {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Properties settings = followed.rig.set("commit-wait", "true").properties();
      settings.keySet().removeIf(name -> !name.toString().startsWith("bloomgate."));
      PGXADataSource source = new PGXADataSource();
      source.setUrl(followed.rig.database.url());
      source.setUser(followed.rig.database.user());
      source.setPassword(followed.rig.database.password());
      System.getProperties().putAll(settings);
      XAConnection writer =
          (XAConnection) Gateway.wrap(source.getXAConnection(), source, null, null);
      XAConnection manager =
          (XAConnection) Gateway.wrap(source.getXAConnection(), source, null, null);
      try {
        Connection c = writer.getConnection();
        Xid xid = new MysqlXid(new byte[] {1}, new byte[] {2}, 1);
        writer.getXAResource().start(xid, XAResource.TMNOFLAGS);
        Rig.update(c, Rig.INSERT, "branch");
        writer.getXAResource().end(xid, XAResource.TMSUCCESS);
        writer.getXAResource().prepare(xid);
        assertWaits(() -> manager.getXAResource().commit(xid, false));
      } finally {
        settings.keySet().forEach(System.getProperties()::remove);
        writer.close();
        manager.close();
      }
    }
  }

  @OnServersWithLog
  @Timeout(100)
  void whatAddsNoKeyDoesNotWait(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Connection c = followed.rig.set("commit-wait", "true").set("max-lag", "10m").armed();
      followed.rig.awaitAnswers(c);
      assertThatThrownBy(() -> Rig.update(c, Rig.INSERT, "ann@example.com"))
          .isInstanceOf(SQLException.class);
      Rig.execute(
          c,
          "UPDATE users SET tenant_id = 2",
          "DELETE FROM roles",
          "BEGIN",
          insert("undone"),
          "ROLLBACK");
      c.setAutoCommit(false);
      Rig.execute(c, insert("undone"), "SAVEPOINT s", "CREATE TEMPORARY TABLE scratch (n INT)");
      c.rollback();
      Rig.execute(c, "DELETE FROM users");
      c.commit();
      assertThat(followed.ask("SELECT email FROM users")).isEmpty();
    }
  }

  @Test
  void marksOnAnIdleServerTakeNoTransactionIds() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      Connection c = followed.rig.set("max-lag", "25ms").armed();
      assertAnswersWithoutIds(followed, c, () -> {});
    }
  }

  @Test
  void fromVersion17MarksTakeNoneBesideAnOpenWriterEither() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL.createOnSecond())) {
      Connection c = followed.rig.set("max-lag", "25ms").armed();
      Connection writer = followed.rig.oracle();
      writer.setAutoCommit(false);
      assertAnswersWithoutIds(
          followed, c, () -> Rig.update(writer, Rig.INSERT, followed.rig.freshKey()));
      writer.rollback();
    }
  }

  private interface Step {
    void run() throws SQLException;
  }

  /** A busy machine may stall the stream for a while, but not in every stretch. */
  private static void assertAnswersWithoutIds(Followed followed, Connection c, Step meanwhile) {
    Rig rig = followed.rig;
    Eventually.until(
        "95% of 200 lookups were answered, and no id was spent",
        Followed.PATIENCE,
        () -> {
          long firstId = nextId(followed);
          long before = rig.count("Answered");
          for (int i = 0; i < 200; i++) {
            meanwhile.run();
            assertThat(Rig.finds(c, rig.freshKey())).isFalse();
            Thread.sleep(1);
          }
          return rig.count("Answered") - before >= 190 && nextId(followed) == firstId;
        });
  }

  private static long nextId(Followed followed) throws SQLException {
    return Long.parseLong(followed.ask("SELECT pg_snapshot_xmax(pg_current_snapshot())").get(0));
  }

  private static void batch(Connection c, String... statements) throws SQLException {
    try (Statement statement = c.createStatement()) {
      for (String sql : statements) {
        statement.addBatch(sql);
      }
      statement.executeBatch();
    }
  }

  private static void assertWaits(Executable commit) throws Throwable {
    long start = System.nanoTime();
    commit.execute();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Followed.MAX_LAG);
  }
}
