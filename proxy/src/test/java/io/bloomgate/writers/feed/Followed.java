package io.bloomgate.writers.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A {@link Rig} with {@code writers = any}, and an administrator who does not use Bloomgate. */
public final class Followed implements AutoCloseable {
  public static final Duration MAX_LAG = Duration.ofMillis(100);

  /** Automatic rebuilds pause for ten times as long as the last took, on a busy machine too. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  public final Rig rig;
  private final Deque<String> undo = new ArrayDeque<>();

  /** Nothing is granted or published yet. */
  public Followed(Rig rig) {
    this.rig = rig.set("writers", "any").set("max-lag", MAX_LAG.toMillis() + "ms");
  }

  public static Followed on(Server server) throws SQLException {
    return new Followed(Rig.on(server)).allow("users");
  }

  public static Followed on(TestDatabase database) throws SQLException {
    return new Followed(Rig.on(database)).allow("users");
  }

  public Followed allow(String tables) throws SQLException {
    grantReplication(rig.database.user());
    if (!rig.isMySql()) {
      outside("CREATE PUBLICATION bloomgate FOR TABLE " + tables);
    }
    return this;
  }

  public void grantReplication(String user) throws SQLException {
    admin(
        rig.isMySql()
            ? "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user
            : "ALTER ROLE " + user + " REPLICATION");
  }

  public static String insert(String email) {
    return "INSERT INTO users (email, tenant_id) VALUES ('" + email + "', 1)";
  }

  public void outside(String... sql) throws SQLException {
    rig.database.execute(sql);
  }

  public void admin(String... sql) throws SQLException {
    rig.executeAsAdmin(sql);
  }

  /** Has the administrator put the server back when the test ends, last step first. */
  public void afterwards(String sql) {
    undo.push(sql);
  }

  /** Changes a server setting until the test ends. */
  public void setGlobal(String name, String value) throws SQLException {
    if (rig.isMySql()) {
      String before = ask("SELECT @@global." + name).get(0);
      afterwards("SET GLOBAL " + name + " = " + (before.isEmpty() ? "''" : before));
      admin("SET GLOBAL " + name + " = " + value);
    } else {
      afterwards("SELECT pg_reload_conf()");
      afterwards("ALTER SYSTEM RESET " + name);
      admin("ALTER SYSTEM SET " + name + " = " + value, "SELECT pg_reload_conf()");
    }
  }

  public List<String> ask(String query) throws SQLException {
    try (Connection admin = rig.database.connectAsAdmin();
        Statement statement = admin.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  /** The server's ids of the sessions that stream to this database's accounts. */
  public List<String> streams() throws SQLException {
    String name = rig.database.name();
    return ask(
        rig.isMySql()
            ? "SELECT id FROM information_schema.processlist"
                + " WHERE command LIKE 'Binlog Dump%%' AND user LIKE '%s%%'".formatted(name)
            : "SELECT active_pid FROM pg_replication_slots WHERE database = '%s'".formatted(name));
  }

  /**
   * Asserts that keys committed just now are found from {@code max-lag} on: while the guard passes,
   * and once it answers again.
   */
  public void assertFindsInTime(Connection connection, String... keys) throws Exception {
    outlastMaxLag();
    Eventually.until(
        "the keys were found between two answered lookups",
        PATIENCE,
        () -> {
          boolean answering = rig.answers(connection);
          for (String key : keys) {
            assertThat(Rig.finds(connection, key)).as(key).isTrue();
          }
          return answering && rig.answers(connection);
        });
  }

  /** The promise is one of time, so waiting for an event would hide a key that comes late. */
  static void outlastMaxLag() throws InterruptedException {
    Thread.sleep(MAX_LAG.toMillis() + 1);
  }

  public void awaitRefusal(String... parts) {
    Eventually.passes(
        () -> assertThat(rig.state() + " " + rig.reason()).startsWith("REFUSED").contains(parts));
  }

  /** Runs, as the administrator, the SQL that the guard's reason asks for. */
  public void obey() throws SQLException {
    for (String finding : rig.reason().split(" Also, ", -1)) {
      assertThat(finding).contains("; run: ");
      admin(finding.substring(finding.indexOf("; run: ") + 7, finding.length() - 1).split("; "));
    }
  }

  @Override
  public void close() throws SQLException {
    try (rig) {
      admin(undo.toArray(String[]::new));
    }
  }
}
