package io.bloomgate.writers.feed;

import static io.bloomgate.writers.feed.Followed.insert;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.bloomgate.Bloomgate;
import io.bloomgate.Vendors;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.contract.Rig;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** A guard is refused with a remedy that works, and the application runs meanwhile. */
class SetupTest {
  @OnServersWithLog
  void theSqlInTheReasonArmsTheGuard(Server server) throws Exception {
    try (Followed followed = new Followed(Rig.on(server))) {
      Connection connection = followed.rig.connect();
      followed.awaitRefusal("REPLICATION");
      Rig.update(connection, Rig.INSERT, "meanwhile");
      assertThat(followed.rig.answers(connection)).isFalse();
      assertThat(followed.streams()).isEmpty();
      followed.obey();
      followed.assertFindsInTime(connection, "meanwhile");
    }
  }

  @Test
  void h2IsRefused() throws Exception {
    try (Followed followed = new Followed(Rig.on(Server.H2))) {
      Connection connection = followed.rig.connect();
      followed.awaitRefusal("writers = this-jvm");
      assertThat(followed.rig.answers(connection)).isFalse();
    }
  }

  @OnServersWithLog
  void anAccountThatOnlyReplicates(Server server) throws Exception {
    try (Followed followed = new Followed(Rig.on(server))) {
      Rig rig = followed.rig;
      String user = rig.database.user() + "_feed";
      Connection connection = rig.set("feed.user", user).set("feed.password", "s3cret").connect();
      followed.awaitRefusal("feed.user");
      assertThat(rig.reason()).doesNotContain("s3cret");
      followed.admin(
          "CREATE USER " + user + (rig.isMySql() ? " IDENTIFIED BY" : " PASSWORD") + " 's3cret'");
      if (server == Server.MYSQL) {
        followed.admin("ALTER USER " + user + " REQUIRE SSL");
      }
      // A refused password is not sent again until the application has connected.
      rig.connect();
      followed.awaitRefusal("REPLICATION", user);
      followed.obey();
      rig.await("ARMED");
      followed.outside(insert("fed"));
      followed.assertFindsInTime(connection, "fed");
    }
  }

  @OnServersWithLog
  void aWrappedDataSource(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      try (Connection connection =
          Bloomgate.wrap(sourceOf(rig.database), settings).getConnection()) {
        rig.await("ARMED");
        followed.outside(insert("fed"));
        followed.assertFindsInTime(connection, "fed");
      }
    }
  }

  private static DataSource sourceOf(TestDatabase database) throws SQLException {
    String url = database.url() + "?user=" + database.user() + "&password=" + database.password();
    if (database.server() == Server.MARIADB) {
      return new MariaDbDataSource(url);
    }
    if (database.server() == Server.MYSQL) {
      MysqlDataSource source = new MysqlDataSource();
      source.setUrl(url);
      return source;
    }
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(url);
    return source;
  }

  @Test
  void theProposedPublicationLeavesUpdateAndDeleteWorking() throws Exception {
    try (Followed followed = new Followed(Rig.empty(Server.POSTGRESQL))) {
      followed.grantReplication(followed.rig.database.user());
      followed.outside(
          "CREATE TABLE keyed (id INT PRIMARY KEY, k TEXT)",
          "CREATE TABLE \"No key\" (k TEXT)",
          "CREATE TABLE deferred (id INT PRIMARY KEY DEFERRABLE, k TEXT)");
      assertThat(sqlFor(followed, "keyed", "No key"))
          .containsExactly(
              "ALTER TABLE public.\"No key\" REPLICA IDENTITY FULL",
              "CREATE PUBLICATION bloomgate FOR TABLE public.keyed, public.\"No key\"");
      followed.admin(sqlFor(followed, "keyed", "No key"));
      followed.admin(sqlFor(followed, "deferred"));
      assertThat(sqlFor(followed, "keyed", "No key", "deferred")).isEmpty();
      for (String table : List.of("keyed", "\"No key\"", "deferred")) {
        followed.outside("UPDATE " + table + " SET k = 'x'", "DELETE FROM " + table);
      }
      for (String unfit :
          List.of("keyed WHERE (id > 5)", "keyed (id)", "keyed WITH (publish = 'insert')")) {
        followed.admin(
            "DROP PUBLICATION bloomgate", "CREATE PUBLICATION bloomgate FOR TABLE " + unfit);
        assertThat(sqlFor(followed, "keyed"))
            .containsExactly("CREATE PUBLICATION bloomgate_keys FOR TABLE public.keyed");
      }
    }
  }

  private static String[] sqlFor(Followed followed, String... tables) throws Exception {
    try (Connection own = followed.rig.database.connect()) {
      Dialect dialect = Vendors.dialectOf(own);
      Catalog catalog = dialect.inspect(own, Set.of(), false).withChangeLog();
      List<Column> columns = new ArrayList<>();
      for (String table : tables) {
        columns.add(
            dialect.column(
                own, catalog, List.of("public"), new KeyNames(null, table, List.of("k"))));
      }
      return Vendors.changeLogOf(dialect)
          .findings(own, SettingsLoader.read(null, new Properties()), columns, false)
          .stream()
          .flatMap(finding -> finding.sql.stream())
          .toArray(String[]::new);
    }
  }

  @Test
  void postgresSettings() throws Exception {
    try (Followed followed = Followed.on(Server.POSTGRESQL)) {
      followed.rig.armed();
      followed.setGlobal("synchronous_standby_names", "'*'");
      followed.awaitRefusal("list the standbys by name");
      followed.admin(
          "ALTER SYSTEM RESET synchronous_standby_names", "ALTER SYSTEM SET wal_level = replica");
      Server.POSTGRESQL.restart();
      try {
        followed.rig.await("SUSPENDED");
        followed.rig.connect();
        followed.awaitRefusal("wal_level is replica");
        followed.obey();
      } finally {
        followed.admin("ALTER SYSTEM RESET wal_level");
        Server.POSTGRESQL.restart();
      }
      followed.rig.awaitAnswers(followed.rig.connect());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void binlogSettings(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      followed.setGlobal("binlog_format", "MIXED");
      followed.setGlobal("binlog_row_image", "MINIMAL");
      followed.setGlobal(
          server == Server.MYSQL ? "binlog_transaction_compression" : "log_bin_compress", "1");
      Connection connection = followed.rig.connect();
      followed.awaitRefusal("binlog_format = 'ROW'", "binlog_row_image = 'FULL'", "compress");
      followed.obey();
      followed.rig.awaitAnswers(connection);
    }
  }

  @Test
  void columnsWhoseKeysTheLogLacksStayRefused() throws Exception {
    try (Followed followed = PromiseTest.cascading(Server.MARIADB)) {
      followed.rig.connect();
      followed.awaitRefusal("CASCADE");
    }
    try (Followed followed = Followed.on(Server.MARIADB)) {
      followed.outside("ALTER TABLE users ADD note TEXT COMPRESSED");
      followed.rig.connect();
      followed.awaitRefusal("users.note is compressed");
    }
    try (Followed followed = new Followed(Rig.empty(Server.POSTGRESQL))) {
      followed.outside(
          "CREATE TABLE users (id INT PRIMARY KEY, typed TEXT,"
              + " email TEXT GENERATED ALWAYS AS (lower(typed)) STORED)");
      followed.allow("users").rig.connect();
      followed.awaitRefusal("the change log leaves out the values that the database computes");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aStoredGeneratedColumnIsInTheBinlog(Server server) throws Exception {
    try (Followed followed = new Followed(Rig.empty(server))) {
      followed.outside(
          "CREATE TABLE users (id SERIAL, typed VARCHAR(9), size INT AS (length(typed)) VIRTUAL,"
              + " email VARCHAR(20) AS (concat(typed, '.org')) STORED)");
      Connection connection = followed.allow("users").rig.armed();
      followed.outside("INSERT INTO users (typed) VALUES ('a')", "UPDATE users SET typed = 'b'");
      followed.assertFindsInTime(connection, "b.org");
      connection.setAutoCommit(false);
      Rig.update(connection, "UPDATE users SET typed = ?", "c");
      assertThat(Rig.finds(connection, "c.org")).isTrue();
      assertThat(followed.rig.count("Rebuilds")).isZero();
    }
  }
}
