package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.catalog.Column;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A scan sees every committed key, or fails. */
class ScanTest {
  private static final int ROWS = 3 * StreamingScan.BATCH;

  private static Inspected filled(Server server) throws SQLException {
    Inspected db = new Inspected(server, "CREATE TABLE t (k INT)", "INSERT INTO t VALUES (NULL)");
    db.insert("INSERT INTO t VALUES (?)", IntStream.rangeClosed(1, ROWS).boxed().toList());
    return db;
  }

  @ParameterizedTest
  @CsvSource({
    "H2, ''",
    "H2_TCP, ''",
    "POSTGRESQL, ''",
    "POSTGRESQL, ?preferQueryMode=simple",
    "MARIADB, ?sessionVariables=sql_select_limit=5",
    "MYSQL, ?sessionVariables=sql_select_limit=5",
    "MYSQL, ?maxRows=5&useCursorFetch=true"
  })
  void readsEveryCommittedRowWhateverTheSession(Server server, String options) throws Exception {
    try (Inspected db = filled(server)) {
      Column column = db.column("t", "k");
      assertThat(db.dialect.estimateRows(db.own, column)).isEqualTo(ROWS + 1);
      Connection stale = db.connect(options);
      stale.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      stale.setAutoCommit(false);
      Sql.row(stale, "SELECT count(*) FROM t");
      db.execute("INSERT INTO t VALUES (-1)");
      assertThat(db.scan(stale, column)).hasSize(ROWS + 1);

      db.own.setAutoCommit(false);
      db.execute("DELETE FROM t WHERE k < 10");
      stale.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
      assertThat(db.scan(stale, column)).hasSize(ROWS + 1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void eitherDriverWorksOnTheOtherServer(Server server) throws Exception {
    try (Inspected db = filled(server)) {
      String url =
          server == Server.MYSQL
              ? db.database.url().replace(":mysql:", ":mariadb:") + "?allowPublicKeyRetrieval=true"
              : db.database.url().replace(":mariadb:", ":mysql:");
      try (Inspected crossed =
          new Inspected(server, DriverManager.getConnection(url, db.database.credentials()))) {
        assertThat(crossed.dialect.server(crossed.own, url).refusal).isNull();
        assertThat(crossed.session(crossed.own).identity).isEqualTo(db.session(db.own).identity);
        assertThat(crossed.session(crossed.own).syntax).isNotNull();
        assertThat(crossed.scan(crossed.column("t", "k"))).hasSize(ROWS);
        assertThat(db.dialect.status(crossed.own, false)).isEqualTo(TransactionStatus.IDLE);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void rowsThatMoveBehindTheScanAreStillSeen(Server server) throws Exception {
    try (Inspected db = new Inspected(server, "CREATE TABLE t (id INT PRIMARY KEY, k INT)")) {
      db.insert("INSERT INTO t (id) VALUES (?)", IntStream.rangeClosed(1, ROWS).boxed().toList());
      db.execute("UPDATE t SET k = id");
      AtomicInteger seen = new AtomicInteger();
      db.dialect
          .scan(db.connect(""), db.column("t", "k"))
          .run(
              (keys, count) -> {
                if (seen.getAndAdd(count) == 0) {
                  db.execute("UPDATE t SET id = -id WHERE id > " + (ROWS - 100));
                }
              });
      assertThat(seen).hasValue(ROWS);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCancelledScanThrowsAndFreesTheTable(Server server) throws Exception {
    try (Inspected db = filled(server)) {
      Column column = db.column("t", "k");
      Scan early = db.dialect.scan(db.connect(""), column);
      early.cancel();
      assertThatThrownBy(() -> early.run((keys, count) -> {})).hasMessageContaining("cancelled");

      Connection c = db.connect("");
      Scan midway = db.dialect.scan(c, column);
      assertThatThrownBy(() -> midway.run((keys, count) -> midway.cancel()))
          .isInstanceOf(SQLException.class);
      assertThat(c.isClosed()).isTrue();
      db.execute("DROP TABLE t");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aScanThatWaitsForALockIsCancelled(Server server) throws Exception {
    try (Inspected db = filled(server);
        Connection admin = db.database.connectAsAdmin()) {
      Scan scan = db.dialect.scan(db.connect(""), db.column("t", "k"));
      db.own.setAutoCommit(false);
      db.execute(db.isMySql() ? "LOCK TABLES t WRITE" : "LOCK TABLE t");
      CompletableFuture<Void> failed =
          CompletableFuture.runAsync(
              () ->
                  assertThatThrownBy(() -> scan.run((keys, count) -> {}))
                      .isInstanceOf(SQLException.class));
      String waiting =
          db.isMySql()
              ? "SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock'"
              : "SELECT 1 FROM pg_locks WHERE NOT granted";
      Eventually.until("the scan waits", () -> !Sql.rows(admin, waiting).isEmpty());
      scan.cancel();
      failed.get(20, TimeUnit.SECONDS);
      Eventually.until("it has left the queue", () -> Sql.rows(admin, waiting).isEmpty());
    }
  }

  @Test
  void aPostgresqlScanThatIsKilledMidwayThrows() throws Exception {
    try (Inspected db = filled(Server.POSTGRESQL)) {
      Connection c = db.connect("");
      String kill = "SELECT pg_terminate_backend(" + db.dialect.backendId(c) + ", 10000)";
      Scan scan = db.dialect.scan(c, db.column("t", "k"));
      assertThatThrownBy(() -> scan.run((keys, count) -> db.execute(kill)))
          .isInstanceOf(SQLException.class);
    }
  }

  @Test
  void rowSecurityThatCameLaterFailsTheScan() throws Exception {
    try (Inspected db = filled(Server.POSTGRESQL)) {
      Column column = db.column("t", "k");
      db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
      assertThatThrownBy(() -> db.scan(column)).hasMessageContaining("row-level security");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aTemporaryTableOfTheSameNameFailsTheScan(Server server) throws Exception {
    try (Inspected db = filled(server)) {
      Column column = db.column("t", "k");
      db.execute("CREATE TEMPORARY TABLE t (k INT)");
      assertThatThrownBy(() -> db.scan(column)).hasMessageContaining("temporary table");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void estimatesALargeTableThatWasJustLoaded(Server server) throws Exception {
    try (Inspected db = filled(server)) {
      db.execute("CREATE TABLE big AS SELECT a.k FROM t a, (SELECT k FROM t LIMIT 50) b");
      assertThat(db.dialect.estimateRows(db.own, db.column("big", "k")))
          .isBetween(ROWS * 15L, ROWS * 100L);
    }
  }
}
