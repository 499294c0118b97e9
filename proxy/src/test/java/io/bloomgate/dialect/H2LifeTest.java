package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.catalog.Column;
import io.bloomgate.testing.Server;
import io.bloomgate.vendor.h2.H2Url;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Our own connections neither create an H2 database nor decide how long it lives. */
class H2LifeTest {
  private static Inspected open(String url) throws SQLException {
    return new Inspected(Server.H2, DriverManager.getConnection(url));
  }

  @Test
  void ownUrlsRunNoScriptAndCreateNothing() throws Exception {
    String url =
        "jdbc:h2:mem:life;init=CREATE TABLE t (k INT)\\;INSERT INTO t VALUES (1);MODE=MySQL;OLD_INFORMATION_SCHEMA=TRUE;";
    String own = H2Url.forOwnUse(url, new Properties());
    assertThat(own).isEqualTo("jdbc:h2:mem:life;MODE=MySQL;IFEXISTS=TRUE");
    assertThat(H2Url.runsScript(url, new Properties())).isTrue();
    assertThat(H2Url.runsScript(own, new Properties())).isFalse();
    try (Inspected application = open(url);
        Inspected ours = open(own)) {
      assertThat(application.dialect.server(application.own, url).refusal).isNull();
      assertThat(application.session(application.own).path).containsExactly("PUBLIC");
      assertThat(ours.scan(ours.column("t", "k"))).hasSize(1);
      assertThat(
              ours.dialect
                  .incarnation(ours.own)
                  .isSameAs(ours.dialect.incarnation(application.own)))
          .isTrue();
    }
    assertThatThrownBy(() -> open(own)).hasMessageContaining("not found");
  }

  @Test
  void propertiesAndWrappedUrls() {
    Properties defaults = new Properties();
    defaults.putAll(Map.of("Init", "RUNSCRIPT FROM 'x'", "user", "sa"));
    Properties info = new Properties(defaults);
    assertThat(H2Url.runsScript("jdbc:p6spy:h2:mem:a", info)).isTrue();
    Properties own = new Properties();
    own.putAll(defaults);
    H2Url.forOwnUse("jdbc:h2:mem:a", own);
    assertThat(own).isEqualTo(Map.of("user", "sa"));
    assertThat(H2Url.forOwnUse("jdbc:p6spy:h2:mem:a;DB_CLOSE_DELAY=-1", new Properties()))
        .isEqualTo("jdbc:p6spy:h2:mem:a;IFEXISTS=TRUE");
    String other = "jdbc:postgresql://h2:5432/a?x=:h2:;INIT=1";
    assertThat(H2Url.forOwnUse(other, new Properties())).isEqualTo(other);
    assertThat(H2Url.runsScript(other, info)).isFalse();
  }

  @Test
  void aRecreatedDatabaseIsAnotherIncarnation() throws Exception {
    Dialect.Incarnation first;
    try (Inspected db = open("jdbc:h2:mem:again")) {
      first = db.dialect.incarnation(db.own);
      var server = db.dialect.server(db.own, "jdbc:h2:mem:again");
      assertThat(List.of(server.inProcess, server.inMemory, server.closesWithLastConnection))
          .containsOnly(true);
    }
    try (Inspected db = open("jdbc:h2:mem:again");
        Inspected upper = open("jdbc:h2:mem:AGAIN")) {
      assertThat(db.dialect.incarnation(db.own).isSameAs(first)).isFalse();
      assertThat(first.isOpen()).isFalse();
      assertThat(db.session(db.own).identity).isNotEqualTo(db.session(upper.own).identity);
    }
    try (Inspected db = new Inspected(Server.H2)) {
      assertThat(db.dialect.server(db.own, db.database.url()).closesWithLastConnection).isFalse();
    }
  }

  @Test
  void files(@TempDir Path directory) throws Exception {
    String url = "jdbc:h2:" + directory + "/shop";
    try (Inspected db = open(url);
        Inspected respelled = open("jdbc:h2:file:" + directory + "/./shop")) {
      assertThat(db.session(db.own).identity).isEqualTo(db.session(respelled.own).identity);
      assertThat(db.dialect.server(db.own, url).inMemory).isFalse();
      assertThat(db.dialect.server(db.own, url).inProcess).isTrue();
      db.execute("CREATE TABLE t (k INT)", "BEGIN", "INSERT INTO t VALUES (1)", "PREPARE COMMIT x");
      assertThat(db.dialect.preparedTransactions(respelled.own)).containsExactly("X");
      db.execute("ROLLBACK");
    }
    try (Inspected db = open(url + ";ACCESS_MODE_DATA=r")) {
      assertThat(db.dialect.server(db.own, url).refusal).contains("read-only");
    }
    try (Inspected db = open(url + ";FILE_LOCK=FILE")) {
      assertThat(db.dialect.server(db.own, url).inProcess)
          .as("a lock file, as AUTO_SERVER keeps")
          .isFalse();
    }
    try (Inspected db = open("jdbc:h2:mem:")) {
      assertThat(db.dialect.server(db.own, "jdbc:h2:mem:").refusal).contains("jdbc:h2:mem:app");
    }
  }

  @Test
  void thisProcessesTcpServerLeadsToItsEmbeddedDatabase() throws Exception {
    try (Inspected db = new Inspected(Server.H2_TCP);
        Connection embedded =
            DriverManager.getConnection(
                "jdbc:h2:mem:" + db.database.name(), db.database.credentials())) {
      assertThat(db.session(db.own).identity).isEqualTo(db.session(embedded).identity);
      assertThat(db.dialect.incarnation(db.own)).isNull();
    }
  }

  @Test
  void anotherCopyOfH2HoldsOtherDatabases() throws Exception {
    URL[] jar = {org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader());
        Inspected db = open("jdbc:h2:mem:copy")) {
      Class<?> type = loader.loadClass("org.h2.Driver");
      var driver = (java.sql.Driver) type.getConstructor().newInstance();
      try (Connection copy = driver.connect("jdbc:h2:mem:copy", new Properties())) {
        assertThat(db.session(copy).identity).isNotEqualTo(db.session(db.own).identity);
        assertThat(db.dialect.incarnation(copy).isOpen()).isTrue();
        assertThat(db.dialect.incarnation(copy).isSameAs(db.dialect.incarnation(db.own))).isFalse();
      }
    }
  }

  @Test
  void searchPathTemporaryTablesAndSnapshots() throws Exception {
    try (Inspected db =
        new Inspected(Server.H2, "CREATE TABLE t (k INT)", "CREATE SCHEMA \"a,b\"")) {
      Column column = db.column("t", "k");
      db.execute(
          "SET SCHEMA \"a,b\"",
          "SET SCHEMA_SEARCH_PATH public",
          "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT");
      SessionState state = db.session(db.own, column);
      assertThat(state.path).containsExactly("a,b", "PUBLIC");
      assertThat(state.isolation).isEqualTo(Connection.TRANSACTION_REPEATABLE_READ);
      assertThat(state.shadowed).isEmpty();
      db.execute("CREATE LOCAL TEMPORARY TABLE t (k INT)");
      assertThat(db.session(db.own, column).shadowed).containsExactly("T");
    }
  }
}
