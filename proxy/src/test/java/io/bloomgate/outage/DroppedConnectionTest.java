package io.bloomgate.outage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Old applications forget to close connections, and rely on the driver to do it at a collection.
 */
class DroppedConnectionTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, org.postgresql.jdbc.PgConnection, false",
    "POSTGRESQL, org.postgresql.jdbc.PgConnection, true",
    "MYSQL, com.mysql.cj.jdbc.ConnectionImpl, false"
  })
  void itFreesItsLocksAndTheGuard(Server server, Class<?> driversOwn, boolean unwraps)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection kept = rig.armed();
      WeakReference<Connection> dropped = dropInTransaction(rig, unwraps ? driversOwn : null);
      Eventually.until(
          "the connection has been collected",
          () -> {
            System.gc();
            return dropped.get() == null;
          });

      // It waits for the dropped transaction's lock on that key.
      try (PreparedStatement insert = kept.prepareStatement(Rig.INSERT)) {
        insert.setQueryTimeout(20);
        insert.setString(1, "dropped@x");
        assertThat(insert.executeUpdate()).isEqualTo(1);
      }
      rig.rearm();
      rig.awaitAnswers(kept);
      assertThat(Rig.finds(kept, "dropped@x")).isTrue();
    }
  }

  /** The wrapper is collected here, but the driver's connection can still write. */
  @ParameterizedTest
  @CsvSource({"H2, org.h2.jdbc.JdbcConnection", "POSTGRESQL, org.postgresql.jdbc.PgConnection"})
  void theDriversConnectionOutlivesItsWrapper(Server server, Class<? extends Connection> driversOwn)
      throws Exception {
    try (Rig rig = Rig.on(server)) {
      Connection kept = rig.armed();
      try (Connection raw = open(rig).unwrap(driversOwn)) {
        System.gc();
        Thread.sleep(1200); // Housekeeping looks for collected connections once a second.
        assertThat(rig.state()).isEqualTo("SUSPENDED");
        Rig.update(raw, Rig.INSERT, "raw@x");
      }
      rig.rearm();
      rig.awaitAnswers(kept);
      assertThat(Rig.finds(kept, "raw@x")).isTrue();
    }
  }

  /** H2 closes collected connections when the next one opens, which must not be Bloomgate's. */
  @Test
  void anInMemoryDatabaseOutlivesItsOnlyConnectionsCollection() throws Exception {
    try (Rig rig = Rig.empty(Server.H2)) {
      String url = "jdbc:bloom:h2:mem:dropped";
      Rig.execute(
          DriverManager.getConnection(url, rig.properties()).unwrap(JdbcConnection.class),
          "CREATE TABLE users (id INT, email VARCHAR(99))",
          "INSERT INTO users VALUES (1, 'ann@x')");
      System.gc();
      Thread.sleep(1500); // Time for the rebuild that would follow the end of the suspension.
      try (Connection next = DriverManager.getConnection(url, rig.properties())) {
        assertThat(Rig.finds(next, "ann@x")).isTrue();
        assertThat(rig.count("Answered")).isZero();
      }
    }
  }

  /** Not through the rig, which keeps its connections to close them. */
  private static Connection open(Rig rig) throws SQLException {
    return DriverManager.getConnection(
        rig.database.url().replaceFirst("jdbc:", "jdbc:bloom:"), rig.properties());
  }

  private static WeakReference<Connection> dropInTransaction(Rig rig, Class<?> unwrapTo)
      throws SQLException {
    Connection connection = open(rig);
    connection.setAutoCommit(false);
    Rig.finds(connection, "dropped@x");
    Rig.update(connection, Rig.INSERT, "dropped@x");
    if (unwrapTo != null) {
      connection.unwrap(unwrapTo);
    }
    return new WeakReference<>(connection);
  }
}
