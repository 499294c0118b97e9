package io.bloomgate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bloomgate's own connections leave an H2 database's life as the application has it. */
class H2LifeCycleTest {
  private final Rig rig = Rig.empty(Server.H2).set("writers", null);

  @AfterEach
  void close() throws SQLException {
    rig.close();
  }

  @Test
  void aMemoryDatabaseEndsWithTheApplicationsLastConnection() throws Exception {
    for (int life = 0; life < 20; life++) {
      try (Connection connection = rig.connect("jdbc:h2:mem:shortLived")) {
        // This would fail if the last life's table were still there.
        Rig.execute(connection, rig.createUsers());
        Rig.update(connection, Rig.INSERT, "life" + life);
        if (life % 10 == 0) {
          rig.assertFinds(connection, "life" + life);
        }
      }
    }
    try (Connection connection = rig.connect("jdbc:h2:mem:shortLived")) {
      assertThatExceptionOfType(SQLException.class).isThrownBy(() -> Rig.finds(connection, "no"));
    }
  }

  @Test
  void aFileIsLetGoOfAndReadAgainWhenReopened(@TempDir Path directory) throws Exception {
    String url = "jdbc:h2:" + directory.resolve("app");
    try (Connection connection = rig.connect(url)) {
      Rig.execute(connection, rig.createUsers());
      rig.assertFinds(connection);
      rig.orderRebuild();
    }
    try (FileChannel file =
        FileChannel.open(directory.resolve("app.mv.db"), StandardOpenOption.WRITE)) {
      assertThat(file.tryLock()).isNotNull();
    }
    try (Connection tool = DriverManager.getConnection(url, rig.database.credentials())) {
      Rig.update(tool, Rig.INSERT, "offline@x");
    }
    try (Connection connection = rig.connect(url)) {
      assertThat(Rig.finds(connection, "offline@x")).isTrue();
      rig.assertFinds(connection, "offline@x");
    }
  }

  @Test
  void aFilterOutlivesConnectionsWhileTheDatabaseDoes() throws Exception {
    rig.database.execute(rig.createUsers());
    try (Connection connection = rig.armed()) {
      rig.answers(connection);
    }
    try (Connection connection = rig.connect()) {
      assertThat(rig.same(connection, Rig.LOOKUP, "no@x")).isTrue();
    }
  }

  @Test
  void initRunsOnlyForTheApplicationAndCountsAsAWrite() throws Exception {
    rig.database.execute(rig.createUsers());
    String url =
        rig.database.url()
            + ";INIT=INSERT INTO users (email, tenant_id) SELECT 'init' || COUNT(*), 1 FROM users";
    JdbcDataSource source = new JdbcDataSource();
    source.setURL(url);
    source.setUser(rig.database.user());
    source.setPassword(rig.database.password());
    Properties settings = new Properties();
    settings.setProperty("guard.emails.column", "users.email");

    Connection first = rig.connect(url);
    rig.assertFinds(first, "init0");
    try (Connection second = Bloomgate.wrap(source, settings).getConnection();
        Statement statement = second.createStatement()) {
      assertThat(Rig.finds(first, "init1")).isTrue();
      rig.assertFinds(second, "init0", "init1");
      ResultSet count = statement.executeQuery("SELECT COUNT(*) FROM users");
      count.next();
      assertThat(count.getInt(1)).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"''", ";DB_CLOSE_DELAY=-1"})
  void aDatabaseStaysDownAfterShutdown(String options, @TempDir Path folder) throws Exception {
    rig.set("writers", "this-jvm");
    String url = "jdbc:h2:" + folder.resolve("app") + options;
    try (Connection c = rig.connect(url)) {
      Rig.execute(c, rig.createUsers());
      rig.await("ARMED");
      Rig.execute(c, "SHUTDOWN");
    }
    Thread.sleep(1500); // Nothing may open it again, not even the next poll for peers.
    try (FileChannel file =
        FileChannel.open(folder.resolve("app.mv.db"), StandardOpenOption.WRITE)) {
      assertThat(file.tryLock()).isNotNull();
    }
  }

  @Test
  void aPrivateDatabaseIsRefused() throws Exception {
    Connection connection = rig.connect("jdbc:h2:mem:");
    Rig.execute(connection, rig.createUsers());
    rig.await("REFUSED");
    assertThat(rig.answers(connection)).isFalse();
  }
}
