package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What old applications do, with the plain driver as the oracle. */
public class LegacyHabitsTest {
  interface Step {
    Object on(Connection c) throws Exception;
  }

  static String outcome(Connection c, Step step) {
    try {
      return String.valueOf(step.on(c));
    } catch (Exception e) {
      return "threw " + e.getClass().getSimpleName() + " " + e.getMessage();
    }
  }

  static Connection armed(Rig rig, String options) throws Exception {
    Connection c = rig.connect(rig.database.url() + options);
    rig.await("ARMED");
    assertThat(rig.answers(c)).as("answers").isTrue();
    return c;
  }

  static Connection plain(Rig rig, String options) throws SQLException {
    return DriverManager.getConnection(rig.database.url() + options, rig.database.credentials());
  }

  static String one(Connection c, String sql) throws SQLException {
    try (Statement s = c.createStatement();
        ResultSet r = s.executeQuery(sql)) {
      r.next();
      return r.getString(1);
    }
  }

  static void grant(Rig rig, String on) throws SQLException {
    String[] account = one(rig.oracle(), "SELECT CURRENT_USER()").split("@", -1);
    try (Connection admin = rig.database.connectAsAdmin()) {
      execute(admin, "GRANT ALL ON " + on + " TO '" + account[0] + "'@'" + account[1] + "'");
    }
  }

  /** Makes a second schema whose users table holds bob, and returns its name. */
  static String otherSchema(Rig rig) throws SQLException {
    String other = rig.isH2() ? "OTHER" : rig.database.name() + "other";
    if (rig.isMySql()) {
      grant(rig, other + ".*");
    }
    rig.database.execute(
        "CREATE SCHEMA " + other,
        "CREATE TABLE " + other + ".users (id BIGINT, email VARCHAR(255))",
        "INSERT INTO " + other + ".users VALUES (7, 'bob@example.com'), (8, 'ann@example.com')");
    return other;
  }

  static void moveTo(Rig rig, Connection c, String schema) throws SQLException {
    if (rig.isMySql()) {
      c.setCatalog(schema);
    } else {
      c.setSchema(schema);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2,''",
    "POSTGRESQL,''",
    "MARIADB,''",
    "MARIADB,?useServerPrepStmts=true",
    "MYSQL,''"
  })
  void aLookupKeptAcrossAChangeOfSchema(Server server, String options) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      Step step =
          c -> {
            String home = rig.isMySql() ? c.getCatalog() : c.getSchema();
            moveTo(rig, c, other);
            PreparedStatement kept = c.prepareStatement(LOOKUP);
            kept.setString(1, "bob@example.com");
            boolean before = kept.executeQuery().next();
            moveTo(rig, c, home);
            return List.of(before, kept.executeQuery().next());
          };
      try (Connection plain = plain(rig, options)) {
        assertThat(outcome(armed(rig, options), step)).isEqualTo(outcome(plain, step));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"H2", "MYSQL"})
  void aDeleteKeptAcrossAChangeOfSchema(Server server) throws Exception {
    try (Rig rig = Rig.on(server).set("guard.emails.filter", "counting")) {
      String other = otherSchema(rig);
      Connection c = armed(rig, "");
      String home = rig.isMySql() ? c.getCatalog() : c.getSchema();
      moveTo(rig, c, other);
      PreparedStatement kept = c.prepareStatement("DELETE FROM users WHERE email = ?");
      moveTo(rig, c, home);
      rig.answers(c);
      kept.setString(1, "ann@example.com");
      kept.executeUpdate();
      assertThat(finds(c, "ann@example.com")).isEqualTo(finds(rig.oracle(), "ann@example.com"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2,true",
    "POSTGRESQL,true",
    "MARIADB,true",
    "MYSQL,true",
    "H2,false",
    "POSTGRESQL,false",
    "MARIADB,false",
    "MYSQL,false"
  })
  void aFailedBatchIsRunAgain(Server server, boolean prepared) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      Statement s = prepared ? c.prepareStatement(INSERT) : c.createStatement();
      for (String key : List.of("bob@example.com", "ann@example.com")) {
        if (s instanceof PreparedStatement p && prepared) {
          p.setString(1, key);
          p.addBatch();
        } else {
          s.addBatch(INSERT.replace("?", "'" + key + "'"));
        }
      }
      assertThat(outcome(c, x -> s.executeBatch())).startsWith("threw");
      c.rollback();
      update(c, "DELETE FROM users WHERE id = 1");
      c.commit();
      rig.rebuild();
      s.executeBatch();
      c.commit();
      assertThat(finds(c, "bob@example.com")).isEqualTo(finds(rig.oracle(), "bob@example.com"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void aResultIsReadAfterItsConnectionOrStatementMovedOn(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      armed(rig, "");
      String count = COUNT.replace("?", "'nobody@example.com'");
      List<Step> steps =
          List.of(
              c -> {
                Statement s = c.createStatement();
                s.execute(count);
                ResultSet r = s.getResultSet();
                s.getMoreResults(Statement.KEEP_CURRENT_RESULT);
                return "kept " + r.next();
              },
              c -> {
                ResultSet r = c.createStatement().executeQuery(count);
                c.close();
                return "after the connection closed " + r.next();
              },
              c -> {
                Statement s = c.createStatement();
                ResultSet r = s.executeQuery(count);
                s.executeQuery("SELECT 1");
                return "after another query " + r.next();
              },
              c -> {
                Statement s = c.createStatement();
                ResultSet r = s.executeQuery(count);
                s.close();
                return "after the statement closed " + r.next();
              });
      List<String> differences = new ArrayList<>();
      for (Step step : steps) {
        for (int i = 0; i < 2; i++) {
          try (Connection plain = plain(rig, "")) {
            String want = outcome(plain, step);
            String got = outcome(rig.connect(), step);
            if (!want.equals(got) && !(want.startsWith("threw") && got.startsWith("threw"))) {
              differences.add(i + ": " + want + " / " + got);
            }
          }
        }
      }
      assertThat(differences).isEmpty();
      assertThat(rig.count("Answered")).isGreaterThan(4);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void foundRowsAfterALookup(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Step step =
          c -> {
            finds(c, "ann@example.com");
            finds(c, "nobody@example.com");
            return one(c, "SELECT FOUND_ROWS()");
          };
      assertThat(outcome(armed(rig, ""), step)).isEqualTo(outcome(rig.oracle(), step));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void rowCountAfterALookupAndABatch(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Step step =
          c -> {
            finds(c, "nobody@example.com");
            try (Statement batch = c.createStatement()) {
              batch.addBatch("INSERT INTO roles (user_id, name) VALUES (1, 'a'), (1, 'b')");
              batch.executeBatch();
            }
            return one(c, "SELECT ROW_COUNT()");
          };
      Connection guarded = armed(rig, "");
      long before = rig.count("Answered");
      assertThat(outcome(guarded, step)).isEqualTo(outcome(rig.oracle(), step));
      assertThat(rig.count("Answered")).isEqualTo(before + 1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anAccountWithEveryPrivilegeInsertsAUser(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      grant(rig, "*.*");
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      update(c, INSERT, "bob@example.com");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL,attributes", "POSTGRESQL,domains", "H2,settings"})
  void aTableIsNamedLikeOneOfTheCatalog(Server server, String table) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute("CREATE TABLE " + table + " (id INT)");
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      update(c, "INSERT INTO " + table + " (id) VALUES (1)");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL,?characterSetResults=ISO8859_1",
    "MYSQL,?sessionVariables=character_set_results=latin1",
    "MARIADB,?initSql=SET character_set_results=utf8"
  })
  void resultsComeInANarrowCharacterSet(Server server, String options) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute(
          "ALTER TABLE users MODIFY email VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
      String key = "李😀@example.com";
      update(rig.oracle(), INSERT, key);
      try (Connection plain = plain(rig, options)) {
        assertThat(finds(armed(rig, options), key)).isEqualTo(finds(plain, key));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStatementWithAFetchSizeIsNeverClosed(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.database.execute("CREATE PROCEDURE report() SELECT 1");
      armed(rig, "");
      try (Connection c = rig.connect()) {
        Statement s = c.createStatement();
        s.setFetchSize(100);
        try (ResultSet r = s.executeQuery("CALL report()")) {
          r.next();
        }
      }
      rig.await("ARMED");
    }
  }

  public static int signUp(Connection c, String email) throws SQLException {
    return update(c, INSERT, email);
  }

  @ParameterizedTest
  @CsvSource({"''", ";LAZY_QUERY_EXECUTION=TRUE"})
  void aJavaFunctionWritesWhileItsResultIsRead(String options) throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.database.execute(
          "CREATE ALIAS sign_up FOR 'io.bloomgate.contract.LegacyHabitsTest.signUp'");
      Connection c = armed(rig, options);
      try (Statement s = c.createStatement();
          ResultSet r = s.executeQuery("SELECT sign_up('u' || X) FROM SYSTEM_RANGE(1, 3)")) {
        Thread.sleep(500); // time for a rebuild that would miss the rows still to come
        while (r.next()) {
          r.getInt(1);
        }
      }
      c.commit();
      rig.answers(c);
      assertThat(finds(c, "u3")).isEqualTo(finds(rig.oracle(), "u3"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void anotherSchemaHasAViewOfTheSameName(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      String home = rig.isMySql() ? rig.database.name() : "public";
      rig.database.execute(
          "DROP TABLE " + other + ".users",
          "CREATE VIEW "
              + other
              + ".users AS SELECT email AS name, name AS email, tenant_id FROM "
              + home
              + ".users");
      Connection c = armed(rig, "");
      update(c, INSERT, "bob@example.com");
      rig.assertFinds(c, "bob@example.com");
      assertThat(rig.count("Rebuilds")).isZero();

      moveTo(rig, c, other);
      update(c, "INSERT INTO users (name, tenant_id) VALUES (?, 1)", "viewed@example.com");
      moveTo(rig, c, home);
      rig.assertFinds(c, "viewed@example.com");
    }
  }

  @Test
  void aNarrowConnectionIsAnsweredForWhatItCanSend() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      Connection c = armed(rig, "");
      execute(c, "SET NAMES latin1");
      update(c, INSERT, "plain@example.com");
      rig.assertFinds(c, "plain@example.com");
      assertThat(rig.count("Rebuilds")).isZero();

      update(c, INSERT, "é@example.com");
      Connection wide = rig.connect();
      rig.assertFinds(wide, one(wide, "SELECT email FROM users ORDER BY id DESC"));
      assertThat(rig.count("Rebuilds")).isEqualTo(1);
    }
  }

  @Test
  void aDateThatMySqlRejects() throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      rig.database.execute("ALTER TABLE users ADD born DATE");
      Connection c = armed(rig, "");
      String sql = LOOKUP + " AND born = ?";
      assertThat(rig.sameTwice(c, sql, "nobody@example.com", "2020-01-01")).isTrue();
      rig.same(c, sql, "nobody@example.com", "31/12/2020");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aPoolSendsSetNamesUtf8(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection c = armed(rig, "");
      execute(c, "SET NAMES utf8");
      rig.answers(c);
      c.setAutoCommit(false);
      one(c, "SELECT 1");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  static DataSource wrapped(Rig rig, Callable<Connection> connect) {
    DataSource source =
        (DataSource)
            Proxy.newProxyInstance(
                LegacyHabitsTest.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) ->
                    switch (method.getName()) {
                      case "getConnection" -> connect.call();
                      case "hashCode" -> System.identityHashCode(self);
                      case "equals" -> self == arguments[0];
                      default -> null;
                    });
    Properties settings = rig.properties();
    settings.keySet().removeIf(key -> !key.toString().startsWith("bloomgate."));
    return Bloomgate.wrap(source, settings);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void aDataSourceSetsTheTenantsSchema(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      ThreadLocal<String> tenant = new ThreadLocal<>();
      DataSource source =
          wrapped(
              rig,
              () -> {
                Connection c = rig.database.connect();
                if (tenant.get() != null) {
                  moveTo(rig, c, tenant.get());
                }
                return c;
              });
      try (Connection first = source.getConnection()) {
        rig.assertFinds(first);
        tenant.set(other);
        try (Connection c = source.getConnection()) {
          assertThat(finds(c, "bob@example.com")).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aDataSourceRoutesToTheTenantsDatabase(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        TestDatabase other = server.create()) {
      other.execute(rig.createUsers(), INSERT.replace("?", "'bob@example.com'"));
      ThreadLocal<TestDatabase> tenant = ThreadLocal.withInitial(() -> rig.database);
      DataSource source = wrapped(rig, () -> tenant.get().connect());
      try (Connection first = source.getConnection()) {
        rig.assertFinds(first);
        tenant.set(other);
        for (int i = 0; i < 10; i++) {
          try (Connection c = source.getConnection()) {
            finds(c, rig.freshKey());
            assertThat(finds(c, "bob@example.com")).as("connection " + i).isTrue();
          }
          Thread.sleep(150);
        }
      }
    }
  }

  @Test
  void askingASourcesConnectionLeavesItOutsideATransaction() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      DataSource source =
          wrapped(
              rig,
              () -> {
                Connection c = rig.database.connect();
                c.setAutoCommit(false);
                return c;
              });
      try (Connection c = source.getConnection()) {
        c.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        rig.assertFinds(c, "ann@example.com");
      }
    }
  }

  @Test
  void threadsShareAConnectionAfterAChangeOfSchema() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      String other = otherSchema(rig);
      Connection c = armed(rig, "");
      CyclicBarrier start = new CyclicBarrier(2);
      Callable<Boolean> lookup =
          () -> {
            start.await();
            return finds(c, "bob@example.com");
          };
      int wrong = 0;
      for (int i = 0; i < 100; i++) {
        c.setSchema("public");
        rig.answers(c);
        c.setSchema(other);
        for (Future<Boolean> found : threads.invokeAll(List.of(lookup, lookup))) {
          wrong += found.get() ? 0 : 1;
        }
      }
      assertThat(wrong).as("false absents").isZero();
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aLookupLeavesAnotherThreadsInsertAlone() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      CyclicBarrier start = new CyclicBarrier(2);
      for (int i = 0; i < 100; i++) {
        c.setSchema("public");
        c.commit();
        String key = "user" + i;
        Callable<Object> lookup =
            () -> {
              start.await();
              return finds(c, "nobody@example.com");
            };
        Callable<Object> insert =
            () -> {
              start.await();
              LockSupport.parkNanos(50_000);
              return update(c, INSERT, key);
            };
        for (Future<Object> done : threads.invokeAll(List.of(lookup, insert))) {
          done.get();
        }
        c.commit();
      }
      assertThat(one(rig.oracle(), "SELECT COUNT(*) FROM users")).isEqualTo("101");
    } finally {
      threads.shutdown();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT EXISTS(SELECT COUNT(*) FROM users WHERE email = ?) AS x",
        "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?) = (false) AS free"
      })
  void aReplyThatIsTrueWhenAbsentIsNoMismatch(String sql) throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.sameTwice(armed(rig, ""), sql, "nobody@example.com");
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @ParameterizedTest
  @CsvSource({"''", ";DB_CLOSE_DELAY=-1"})
  void h2StaysDownAfterShutdown(String options, @TempDir Path folder) throws Exception {
    try (Rig rig = Rig.empty(Server.H2)) {
      String url = "jdbc:h2:" + folder.resolve("app") + options;
      try (Connection c = rig.connect(url)) {
        execute(c, rig.createUsers());
        rig.await("ARMED");
        execute(c, "SHUTDOWN");
      }
      Thread.sleep(1500);
      try (FileChannel file =
          FileChannel.open(folder.resolve("app.mv.db"), StandardOpenOption.WRITE)) {
        assertThat(outcome(null, none -> file.tryLock() != null)).isEqualTo("true");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"TRUNCATE scratch", "CREATE TEMP TABLE t (id INT); DROP TABLE t"})
  void scratchTablesDoNotCancelTheScan(String sql) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute(
          "CREATE TABLE scratch (id INT)",
          "ALTER TABLE users DROP CONSTRAINT uk_users_email",
          "INSERT INTO users (email, tenant_id) SELECT 'u' || n, 1 FROM generate_series(1, 200000) n");
      Connection c = rig.connect();
      for (int i = 0; i < 1000 && !rig.state().equals("ARMED"); i++) {
        execute(c, sql);
        Thread.sleep(30);
      }
      assertThat(rig.state() + " " + rig.reason()).startsWith("ARMED ");
    }
  }

  @Test
  void oracleModeStoresTheDefaultForAnEmptyString() throws Exception {
    try (Rig rig = Rig.empty(Server.H2)) {
      rig.database.execute(
          "SET MODE Oracle",
          "CREATE TABLE users (id INT, email VARCHAR(50) DEFAULT 'none' DEFAULT ON NULL, tenant_id INT)");
      Connection c = armed(rig, "");
      update(c, INSERT, "");
      assertThat(finds(c, "none")).isEqualTo(finds(rig.oracle(), "none"));
    }
  }

  @Test
  void aDeleteRemovesOnlySomeRowsOfAKey() throws Exception {
    try (Rig rig = Rig.empty(Server.MARIADB).set("guard.emails.filter", "counting")) {
      rig.database.execute(
          "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(50))",
          "CREATE TABLE orders (user_id INT, FOREIGN KEY (user_id) REFERENCES users (id))",
          "INSERT INTO users VALUES (1, 'a'), (2, 'b')",
          "INSERT INTO orders VALUES (1)");
      Connection c = armed(rig, "");
      update(c, "UPDATE users SET email = ?", "gone");
      update(c, "DELETE IGNORE FROM users WHERE email = ?", "gone");
      assertThat(finds(c, "gone")).isEqualTo(finds(rig.oracle(), "gone"));
    }
  }

  @Test
  void aMisquotedLiteralStaysOutOfTheReason() throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      Connection c = armed(rig, "");
      c.setAutoCommit(false);
      outcome(c, x -> one(x, "SELECT id FROM users WHERE name = 'Pat O'Malley (sales) D'Arcy'"));
      assertThat(rig.reason()).doesNotContain("Malley");
    }
  }
}
