package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.catalog.Column;
import io.bloomgate.sql.Syntax;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Who a server is, how a session reads names, and where its transaction stands. */
class SessionTest {
  private static final String TABLE = "CREATE TABLE t (k INT PRIMARY KEY)";

  @ParameterizedTest
  @EnumSource
  void identityIgnoresSpellingAndUser(Server server) throws Exception {
    try (Inspected db = new Inspected(server, TABLE);
        Inspected other = new Inspected(server);
        Connection respelled =
            DriverManager.getConnection(
                db.database.url().replace("127.0.0.1", "localhost"), db.database.credentials())) {
      SessionState owner = db.session(db.own);
      Inspected limited = db.asAccountWith("SELECT");
      assertThat(db.session(respelled).identity).isEqualTo(owner.identity);
      assertThat(db.session(respelled).scope).isEqualTo(owner.scope);
      assertThat(db.session(limited.own).identity).isEqualTo(owner.identity);
      assertThat(db.session(limited.own).scope).isNotEqualTo(owner.scope);
      assertThat(db.session(other.own).identity.equals(owner.identity)).isEqualTo(db.isMySql());
      assertThat(owner.answerable).isTrue();

      var described = limited.dialect.server(limited.own, db.database.url());
      assertThat(described.refusal).isNull();
      assertThat(described.inProcess).isEqualTo(server == Server.H2);
      assertThat(db.database.url()).contains(described.label);
      // MySQL wants XA_RECOVER_ADMIN and H2 an admin, and a denial must not pass for an empty list.
      assertThat(limited.dialect.preparedTransactions(limited.own))
          .isEqualTo(server == Server.POSTGRESQL || server == Server.MARIADB ? Set.of() : null);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void askingNeverEndsOrFailsATransaction(Server server) throws Exception {
    try (Inspected db = new Inspected(server, TABLE, "CREATE TABLE gone (k INT)")) {
      Column[] guarded = {db.column("t", "k"), db.column("gone", "k")};
      db.execute("DROP TABLE gone");
      Connection raw = db.connect("");
      raw.setAutoCommit(false);
      raw.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(db.session(raw, guarded).isolation).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(db.dialect.server(raw, db.database.url()).refusal).isNull();
      assertThat(db.dialect.status(raw, false))
          .isEqualTo(server == Server.POSTGRESQL ? TransactionStatus.OPEN : TransactionStatus.IDLE);

      Sql.execute(raw, "INSERT INTO t VALUES (1)");
      assertThat(db.session(raw, guarded).shadowed).isEmpty();
      assertThat(db.dialect.status(raw, false)).isEqualTo(TransactionStatus.OPEN);
      raw.commit();
      assertThat(db.finds("SELECT 1 FROM t WHERE k = ?", 1)).isTrue();

      Sql.execute(raw, "CREATE TEMPORARY TABLE t (k INT)");
      assertThat(db.session(raw, guarded).shadowed).containsExactly("t");
    }
  }

  @ParameterizedTest
  @EnumSource
  void statusIsIdleOnlyWhenCertain(Server server) throws Exception {
    try (Inspected db = new Inspected(server, TABLE, "INSERT INTO t VALUES (1)")) {
      Connection raw = db.connect("");
      Connection wrapped =
          (Connection)
              Proxy.newProxyInstance(
                  ClassLoader.getPlatformClassLoader(),
                  new Class<?>[] {Connection.class},
                  (self, method, arguments) -> method.invoke(raw, arguments));
      assertThat(db.dialect.status(wrapped, false)).isEqualTo(TransactionStatus.IDLE);
      assertThatThrownBy(() -> Sql.execute(raw, "INSERT INTO t VALUES (1)"))
          .isInstanceOf(SQLException.class);
      assertThat(db.dialect.status(wrapped, true)).isEqualTo(TransactionStatus.IDLE);

      Sql.execute(raw, "BEGIN");
      Sql.execute(raw, "INSERT INTO t VALUES (2)");
      TransactionStatus open =
          server == Server.H2_TCP ? TransactionStatus.UNKNOWN : TransactionStatus.OPEN;
      assertThat(db.dialect.status(wrapped, false)).isEqualTo(open);
      assertThatThrownBy(() -> Sql.execute(raw, "INSERT INTO t VALUES (1)"))
          .isInstanceOf(SQLException.class);
      for (boolean afterFailure : new boolean[] {false, true}) {
        assertThat(db.dialect.status(wrapped, afterFailure))
            .isEqualTo(server == Server.POSTGRESQL ? TransactionStatus.FAILED : open);
      }
      Sql.execute(raw, "ROLLBACK");
      assertThat(db.dialect.status(wrapped, false)).isEqualTo(TransactionStatus.IDLE);
      raw.close();
      assertThat(db.dialect.status(wrapped, true)).isEqualTo(TransactionStatus.UNKNOWN);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "H2_TCP", mode = EnumSource.Mode.EXCLUDE)
  void aSessionIsAliveUntilItEnds(Server server) throws Exception {
    try (Inspected db = new Inspected(server, TABLE)) {
      Connection other = db.asAccountWith("SELECT, INSERT").own;
      assertThat(db.dialect.backendId(other) < 0).isEqualTo(db.isH2());
      Connection raw = db.isH2() ? db.connect("") : other;
      raw.setAutoCommit(false);
      Sql.execute(raw, "INSERT INTO t VALUES (1)");
      long id = db.dialect.backendId(raw);

      assertThat(db.dialect.isAlive(db.own, id, Duration.ZERO)).isTrue();
      assertThat(db.dialect.isAlive(db.own, id, Duration.ofDays(1)))
          .as("older than the server")
          .isFalse();
      raw.close();
      Eventually.until("the session is gone", () -> !db.dialect.isAlive(db.own, id, Duration.ZERO));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2, ''",
    "POSTGRESQL, ''",
    "POSTGRESQL, ?readOnlyMode=ignore",
    "MARIADB, ''",
    "MYSQL, ''",
    "MYSQL, ?readOnlyPropagatesToServer=false"
  })
  void knowsWhetherReadOnlyIsEnforced(Server server, String options) throws Exception {
    try (Inspected db = new Inspected(server, TABLE)) {
      Connection c = db.connect(options);
      boolean enforced = db.dialect.enforcesReadOnly(c);
      assertThat(c.getAutoCommit()).isTrue();
      Sql.execute(c, "INSERT INTO t VALUES (1)");
      c.setReadOnly(true);
      c.setAutoCommit(false);
      try {
        Sql.execute(c, "/* not seen by the driver */ SELECT 1 FROM t FOR UPDATE");
        assertThat(enforced).isFalse();
      } catch (SQLException e) {
        assertThat(enforced).as(e.toString()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void listsPreparedTransactions(Server server) throws Exception {
    try (Inspected db = new Inspected(server, TABLE);
        Connection admin = db.database.connectAsAdmin()) {
      String insert = "INSERT INTO t VALUES (1)";
      if (db.isMySql()) {
        db.execute("XA START 'x'", insert, "XA END 'x'", "XA PREPARE 'x'");
      } else {
        db.execute("BEGIN", insert, db.isH2() ? "PREPARE COMMIT x" : "PREPARE TRANSACTION 'x'");
      }
      try {
        assertThat(db.dialect.preparedTransactions(admin)).hasSize(1);
      } finally {
        db.execute(
            db.isMySql() ? "XA ROLLBACK 'x'" : db.isH2() ? "ROLLBACK" : "ROLLBACK PREPARED 'x'");
      }
    }
  }

  @Test
  void postgresqlSettings() throws Exception {
    try (Inspected db = new Inspected(Server.POSTGRESQL)) {
      assertThat(db.session(db.own).path).containsExactly(db.database.user(), "public");
      db.admin("CREATE SCHEMA private");
      db.execute(
          "SELECT set_config('search_path', 'Later, private, \"a,\"\"B\", pg_temp,public', false)",
          "SET standard_conforming_strings = off");
      assertThat(db.session(db.own).path).containsExactly("later", "a,\"B", "public");
      assertThat(db.session(db.own).syntax.backslashEscapes).isTrue();
      assertThat(db.catalog().onCall(Inspected.name("lower"))).isNull();
    }
  }

  @Test
  void refusesReadOnlyAndNonUtf8PostgresqlDatabases() throws Exception {
    try (Inspected db = new Inspected(Server.POSTGRESQL)) {
      String name = db.database.name();
      db.admin(
          "CREATE DATABASE " + name + "latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0",
          "ALTER DATABASE " + name + " SET default_transaction_read_only = on");
      assertThat(db.dialect.server(db.connect(""), db.database.url()).refusal)
          .contains("guard the primary");
      assertThat(db.dialect.server(db.connect("latin"), db.database.url()).refusal)
          .contains("LATIN1");
    }
  }

  @Test
  void refusesAPostgresqlSubscriber() throws Exception {
    try (Inspected db = new Inspected(Server.POSTGRESQL, TABLE)) {
      // What a subscription's first refresh records, without the need for a publisher.
      db.admin("INSERT INTO pg_subscription_rel VALUES (1, 't'::regclass, 'r', NULL)");
      assertThat(db.dialect.server(db.own, db.database.url()).refusal).contains("subscription");
      assertThat(db.refusal("t", "k")).contains("subscription");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void mySqlSettings(Server server) throws Exception {
    try (Inspected db = new Inspected(server)) {
      assertThat(db.session(db.own).syntax).isEqualTo(new Syntax(Syntax.Family.MYSQL, true, false));
      db.execute("SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'", "USE information_schema");
      assertThat(db.session(db.own).syntax).isEqualTo(new Syntax(Syntax.Family.MYSQL, false, true));
      assertThat(db.session(db.own).path).containsExactly("information_schema");
      db.execute("SET sql_select_limit = 0");
      assertThat(db.session(db.own).answerable).isFalse();
      db.execute(server == Server.MARIADB ? "SET sql_mode = ORACLE" : "SET NAMES gbk");
      assertThat(db.session(db.own).syntax).isNull();

      db.admin("SET GLOBAL read_only = 1");
      try {
        assertThat(db.dialect.server(db.own, db.database.url()).refusal)
            .contains("guard the primary");
      } finally {
        db.admin("SET GLOBAL read_only = 0");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop?password=a@b                                       | db:1      | false
          jdbc:postgresql:shop?password=//secret                                       | default:1 | false
          jdbc:postgresql://[::1]:6/shop                                               | [::1]:6   | false
          jdbc:postgresql://a:2,b/shop?loadBalanceHosts=true&targetServerType=primary  | a:2       | false
          jdbc:postgresql://a,b/shop?loadBalanceHosts=true                             | a:1       | true
          jdbc:postgresql://a,b/shop?targetServerType=preferSecondary                  | a:1       | true
          jdbc:mysql://ann:secret@db:7/shop                                            | db:7      | false
          jdbc:mysql://(host=db,password=se@cret)/shop                                 | default:1 | false
          jdbc:mysql:replication://a,b/shop                                            | a:1       | true
          jdbc:mariadb:load-balance://a,b/shop                                         | a:1       | true
          """)
  void urlsGiveAnAddressWithoutCredentials(String url, String address, boolean refused) {
    assertThat(ServerUrl.address(url, "default", "1")).isEqualTo(address);
    assertThat(ServerUrl.refusal(url) != null).isEqualTo(refused);
  }
}
