package io.bloomgate.guard;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.guard.Checkpoints.SCAN;
import static io.bloomgate.testing.Threads.elsewhere;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.build.PendingWrites;
import io.bloomgate.contract.Rig;
import io.bloomgate.contract.Seen;
import io.bloomgate.guard.Checkpoints.Stop;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each way in which a write can overlap a build, played out step by step. */
@ParameterizedClass
@MethodSource("servers")
class BuildRaceTest {
  private static final String OPAQUE = "UPDATE users SET email = CONCAT('old.', email)";

  @Parameter Server server;
  private Rig rig;
  private Checkpoints driver;

  /** MariaDB stands for MySQL, except under {@code -Pstacks}. */
  static List<Server> servers() {
    return List.of(
        Server.H2, Server.POSTGRESQL, Boolean.getBoolean("stacks") ? Server.MYSQL : Server.MARIADB);
  }

  @BeforeEach
  void open() throws SQLException {
    rig = Rig.on(server);
    driver = new Checkpoints(rig);
  }

  @AfterEach
  void close() throws SQLException {
    if (rig != null) {
      driver.close();
      rig.close();
    }
  }

  private Connection inTransaction() throws SQLException {
    Connection connection = driver.connect();
    connection.setAutoCommit(false);
    return connection;
  }

  private Stop rebuildUpTo(Stop stop) throws Exception {
    rig.orderRebuild();
    stop.awaitReached();
    return stop;
  }

  private void awaitRebuild() {
    Eventually.until("a rebuild has ended", () -> rig.count("Rebuilds") > 0);
  }

  @Test
  void aWriteThatCommitsDuringTheScanReachesBothFilters() throws Exception {
    Connection connection = driver.armed();
    Stop scan = rebuildUpTo(driver.after(SCAN));
    Rig.update(connection, INSERT, "during@x");
    rig.assertFinds(connection, "during@x");

    scan.release();
    awaitRebuild();
    rig.assertFinds(connection, "during@x");
  }

  @Test
  void aTransactionOpenAcrossSeveralRebuildsKeepsItsKeys() throws Exception {
    Connection reader = driver.armed();
    Connection writer = inTransaction();
    Rig.update(writer, INSERT, "held@x");
    rig.rebuild();
    rig.rebuild();
    writer.commit();

    rig.assertFinds(reader, "held@x");
  }

  @Test
  void aKeyIsHeldWhileItsStatementIsOnItsWay() throws Exception {
    Connection reader = driver.armed();
    Connection writer = driver.connect();
    Stop execution = driver.before("INSERT .*");
    Future<Integer> insert = elsewhere(() -> Rig.update(writer, INSERT, "slow@x"));
    execution.awaitReached();
    // Another thread's statement on the same connection must not release it.
    Rig.update(writer, INSERT, "quick@x");
    rig.rebuild();
    execution.release();
    insert.get(30, SECONDS);

    rig.assertFinds(reader, "slow@x", "quick@x");
  }

  @Test
  void aBatchFilledBeforeARebuildCountsWhenItRuns() throws Exception {
    Connection connection = driver.armed();
    try (PreparedStatement batch = connection.prepareStatement(INSERT)) {
      batch.setString(1, "batched@x");
      batch.addBatch();
      rig.rebuild();
      batch.executeBatch();
    }
    rig.assertFinds(connection, "batched@x");
  }

  @Test
  void aBuildOverlappedByAnOpaqueWriteIsNotPublished() throws Exception {
    Connection connection = driver.armed();
    Stop scan = rebuildUpTo(driver.after(SCAN));
    Rig.execute(connection, OPAQUE);
    Stop nextScan = driver.before(SCAN);
    scan.release();

    nextScan.awaitReached();
    assertThat(rig.state()).isEqualTo("SUSPENDED");
    assertThat(rig.count("Rebuilds")).isZero();
    nextScan.release();
    rig.assertFinds(connection, "old.ann@example.com");
  }

  @Test
  void aBuildWaitsForATransactionWithMoreKeysThanAreHeld() throws Exception {
    Connection reader = driver.armed();
    Connection writer = inTransaction();
    // Updates of a row that is not there give keys more cheaply than inserts.
    String rename =
        "UPDATE users SET email = CASE id" + " WHEN -1 THEN ?".repeat(500) + " END WHERE id = -1";
    try (PreparedStatement statement = writer.prepareStatement(rename)) {
      for (int key = 0; key <= PendingWrites.MAX_KEYS; ) {
        for (int i = 1; i <= 500; i++) {
          statement.setString(i, "bulk" + key++);
        }
        statement.executeUpdate();
      }
    }
    Rig.update(writer, INSERT, "last@x");
    Rig.execute(reader, "UPDATE users SET email = CONCAT('', email) WHERE id < -1");
    Eventually.until("the build waits", () -> rig.reason().contains("open transaction"));

    writer.commit();
    rig.assertFinds(reader, "last@x");
  }

  @Test
  void aGuardThatComesLaterWaitsForWhatWasWrittenBeforeIt() throws Exception {
    rig.set("guard.emails.column", null);
    Connection writer = inTransaction();
    Rig.update(writer, INSERT, "early@x");

    rig.set("guard.emails.column", "users.email");
    Connection reader = driver.connect();
    Eventually.until("the build waits", () -> rig.reason().contains("open transaction"));
    assertThat(rig.state()).isEqualTo("BUILDING");
    writer.commit();
    rig.assertFinds(reader, "early@x");

    Rig.update(writer, INSERT, "late@x");
    writer.commit();
    rig.assertFinds(reader, "late@x");
  }

  @Test
  void connectionsFromBeforeAShutdownStillReportTheirWrites() throws Exception {
    Connection old = driver.armed();
    Bloomgate.shutdown();
    Connection fresh = driver.armed();
    Rig.update(old, INSERT, "survivor@x");

    rig.assertFinds(fresh, "survivor@x");
    assertThat(rig.answers(old)).isFalse();
  }

  @Test
  void ddlDoesNotQueueBehindAScan() throws Exception {
    Connection connection = driver.armed();
    Stop scan = rebuildUpTo(driver.after(SCAN));
    Future<Boolean> ddl =
        elsewhere(
            () -> {
              Rig.execute(connection, "ALTER TABLE users ADD COLUMN age INT");
              return true;
            });
    if (rig.isH2()) {
      // H2's scan stops at its next batch, which this test is holding up.
      Eventually.until("the DDL is under way", () -> rig.state().equals("SUSPENDED"));
      scan.release();
    }
    assertThat(ddl.get(20, SECONDS)).isTrue();
    scan.release();

    rig.assertFinds(connection, "ann@example.com");
    assertThat(rig.sameTwice(connection, "SELECT * FROM users WHERE email = ?", "no@x")).isTrue();
  }

  @Test
  void aRacingInsertIsNeitherLearnedNorAMismatch() throws Exception {
    String newest = "SELECT COALESCE(MAX(id), -1) AS id FROM users WHERE email = ?";
    Connection reader = driver.armed();
    Connection writer = driver.connect();
    for (String sql : List.of(Rig.COUNT, newest, Rig.LOOKUP)) {
      String key = "racer" + sql.length() + "@x";
      Stop asking = driver.before(Pattern.quote(sql));
      Future<List<String>> reply = elsewhere(() -> Seen.query(reader, sql, key));
      asking.awaitReached();
      Rig.update(writer, INSERT, key);
      asking.release();

      assertThat(reply.get(30, SECONDS)).isEqualTo(Seen.query(rig.oracle(), sql, key));
      assertThat(rig.same(reader, sql, rig.freshKey())).isFalse();
      assertThat(rig.sameTwice(reader, sql, rig.freshKey())).isTrue();
    }
    assertThat(rig.count("Mismatches")).isZero();
  }

  @Test
  void aFailedScanIsNeverPublishedAndIsTriedAgain() throws Exception {
    Stop scan = driver.after(SCAN);
    Connection connection = driver.connect();
    scan.awaitReached();
    Stop nextScan = driver.before(SCAN);
    scan.releaseWithFailure();

    nextScan.awaitReached();
    assertThat(rig.state()).isEqualTo("SUSPENDED");
    assertThat(rig.reason()).contains("57P01", "tried again");
    assertThat(rig.answers(connection)).isFalse();
    nextScan.release();
    rig.assertFinds(connection, "ann@example.com");
  }

  @Test
  void refusedConnectionsEndInPassThroughAndThenRecovery() throws Exception {
    driver.refuseBackground(true);
    Connection connection = driver.connect();
    Rig.update(connection, INSERT, "meanwhile@x");
    rig.await("SUSPENDED");
    assertThat(rig.reason()).contains("53300").doesNotContain("secret");
    assertThat(rig.answers(connection)).isFalse();

    driver.refuseBackground(false);
    rig.assertFinds(connection, "meanwhile@x");
  }
}
