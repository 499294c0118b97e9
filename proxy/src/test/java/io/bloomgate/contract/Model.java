package io.bloomgate.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.jdbc.ReplayedResult;
import io.bloomgate.testing.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import javax.management.JMException;

/**
 * Random traffic on several connections, driven by one thread while builds race it. Each answered
 * lookup is asked again, on the same connection, in a form that is never answered.
 */
final class Model implements AutoCloseable {
  private static final String[] SCHEMA = {
    "CREATE TABLE users (id BIGINT PRIMARY KEY, email VARCHAR(40), tenant_id INT)",
    "CREATE INDEX ix_email ON users (email)"
  };

  private static final String[] LOOKUPS = {
    "SELECT id FROM users WHERE email = ?",
    "SELECT COUNT(*) FROM users WHERE email = ?",
    "SELECT MAX(id) FROM users WHERE email = ?",
    "SELECT * FROM users WHERE tenant_id = 1 AND email = ?",
    "SELECT id FROM users WHERE email IN ('none', ?)"
  };
  private static final String INSERT = "INSERT INTO users (id, email, tenant_id) VALUES (?, ?, 1)";

  /** Keys are numbered, and all the action is around the newest. */
  private static final int WINDOW = 24;

  final List<String> wrong = new ArrayList<>();
  long lookups;
  long absent;
  long answered;
  long errors;

  /** Null on H2, whose protocol the relay cannot read. */
  final ModelNetwork network;

  private final Rig rig;
  private final Random random;
  private final List<ModelClient> clients = new ArrayList<>();
  private int operation;
  private long newest = WINDOW;
  private String touched = "none";
  private int alterations;

  Model(Rig rig, long seed) throws IOException, SQLException {
    this.rig = rig;
    random = new Random(seed);
    rig.database.execute(SCHEMA);
    network = rig.isH2() ? null : new ModelNetwork(rig, SCHEMA);
    for (int i = 0; i < 4; i++) {
      clients.add(connect());
    }
    rig.await("ARMED");
  }

  private ModelClient connect() throws SQLException {
    Connection connection = network == null ? rig.connect() : network.connect();
    // A wait for a lock would be the model's own mistake, and must not hang it.
    if (!rig.isH2()) {
      Rig.execute(
          connection,
          rig.isMySql() ? "SET innodb_lock_wait_timeout = 1" : "SET lock_timeout = 1000");
    }
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    return new ModelClient(connection, random, network == null ? 0 : network.moves);
  }

  /** Replaces a connection that a move has left behind, as a pool does sooner or later. */
  private void reconnect(ModelClient client) throws SQLException {
    if (network != null && client.moves != network.moves) {
      client.connection.close();
      clients.set(clients.indexOf(client), connect());
    }
  }

  @Override
  public void close() throws IOException {
    if (network != null) {
      network.close();
    }
  }

  void run(int operations) throws SQLException, JMException {
    int upheavalEvery = Math.min(Math.max(200, operations / 20), 2000);
    boolean wasDown = false;
    for (operation = 1; operation <= operations; operation++) {
      ModelClient client = clients.get(random.nextInt(clients.size()));
      try {
        if (operation % upheavalEvery == 0) {
          upheaval(client);
        } else if (network != null && operation % (2 * upheavalEvery) == upheavalEvery / 2) {
          disturbNetwork();
        } else if (random.nextInt(upheavalEvery / 20) == 0) {
          reconnect(client);
        } else {
          step(client);
        }
      } catch (SQLException e) {
        errors++;
      }
      // A slow build must not let the whole run go by unanswered.
      if (operation % (upheavalEvery / 4) == 1) {
        boolean down = !rig.state().equals("ARMED");
        if (down && wasDown) {
          endAll();
          for (ModelClient each : List.copyOf(clients)) {
            reconnect(each);
          }
          rig.rearm();
        }
        wasDown = down && !wasDown;
      }
    }
    endAll();
  }

  private void step(ModelClient client) throws SQLException {
    int dice = random.nextInt(100);
    if (dice < 64) {
      lookUp(client.connection);
    } else if (dice < 73) {
      client.control();
    } else if (client == clients.get(0)) {
      // It takes no locks, so nobody ends its transactions and its snapshots grow old.
      lookUp(client.connection);
    } else if (dice < 85) {
      lock(client, false);
      insert(client.connection);
    } else {
      lock(client, true);
      change(client.connection);
    }
  }

  /** One thread cannot wait for itself, so whoever might hold a lock in the way ends first. */
  private void lock(ModelClient client, boolean ranges) throws SQLException {
    for (ModelClient other : clients) {
      if (other != client && (other.locksRanges || (ranges && other.locksRows))) {
        other.end();
      }
    }
    client.locks(ranges);
  }

  private void endAll() throws SQLException {
    for (ModelClient client : clients) {
      client.leave();
    }
  }

  private String spell(long number) {
    String key = "k" + number + "@x";
    return switch (random.nextInt(12)) {
      case 0 -> key.toUpperCase(Locale.ROOT);
      case 1 -> key + " ";
      case 2 -> key.replace('k', 'ķ');
      default -> key;
    };
  }

  private String recentKey() {
    touched = spell(newest - random.nextInt(WINDOW));
    return touched;
  }

  private String newKey() {
    return random.nextInt(6) == 0 ? recentKey() : spell(++newest);
  }

  private void lookUp(Connection connection) throws SQLException {
    long number = newest + WINDOW / 2 - random.nextInt(2 * WINDOW);
    String key = random.nextInt(5) == 0 ? touched : spell(number);
    String sql = LOOKUPS[random.nextInt(LOOKUPS.length)];
    boolean literal = random.nextInt(4) == 0;
    lookups++;
    try (Statement statement =
        literal ? connection.createStatement() : connection.prepareStatement(sql)) {
      ResultSet result =
          literal
              ? statement.executeQuery(sql.replace("?", "'" + key + "'"))
              : query((PreparedStatement) statement, key);
      String seen = describe(result);
      absent += seen.matches("\\d+ columns( 0| null)?") ? 1 : 0;
      if (result instanceof ReplayedResult) {
        answered++;
        String truth = askOracle(connection, sql, key);
        if (!truth.equals(seen)) {
          wrong.add(
              "operation %d: %s [%s] gave %s, not %s".formatted(operation, sql, key, seen, truth));
        }
      }
    }
  }

  private String askOracle(Connection connection, String sql, String key) {
    // PostgreSQL refuses a statement that it prepared for other columns, so the text changes too.
    String text = sql + " OR 1 = 0 /* " + alterations + " */";
    try (PreparedStatement statement = connection.prepareStatement(text)) {
      ResultSet result = query(statement, key);
      assertThat(result).isNotInstanceOf(ReplayedResult.class);
      return describe(result);
    } catch (SQLException e) {
      return "SQLState " + e.getSQLState();
    }
  }

  private static ResultSet query(PreparedStatement statement, String key) throws SQLException {
    statement.setString(1, key);
    return statement.executeQuery();
  }

  private static String describe(ResultSet result) throws SQLException {
    boolean row = result.next();
    return result.getMetaData().getColumnCount()
        + " columns"
        + (row ? " " + result.getString(1) : "");
  }

  /** Ids grow with the operations, four to each. */
  private long id(int offset) {
    return 4L * operation + offset;
  }

  private void insert(Connection connection) throws SQLException {
    switch (random.nextInt(20)) {
      case 0, 1, 2 ->
          Rig.execute(
              connection,
              "INSERT INTO users (tenant_id, email, id) VALUES (1, '%s', %d), (2, '%s', %d)"
                  .formatted(newKey(), id(0), newKey(), id(1)));
      case 3, 4, 5 -> {
        try (PreparedStatement statement = connection.prepareStatement(INSERT)) {
          for (int i = 0; i < 3; i++) {
            Seen.bind(statement, id(i), newKey());
            statement.addBatch();
          }
          statement.executeBatch();
        }
      }
      // The server refuses this one, and PostgreSQL aborts the transaction.
      case 6 -> Rig.update(connection, INSERT.replaceFirst("\\?", "NULL"), newKey());
      default -> Rig.update(connection, INSERT, id(0), newKey());
    }
  }

  private void change(Connection connection) throws SQLException {
    String delete = "DELETE FROM users WHERE email = ?";
    switch (random.nextInt(20)) {
      case 0 -> Rig.update(connection, "DELETE FROM users WHERE id < ?", id(-2000));
      case 1 -> Rig.update(connection, delete + " AND tenant_id = 2", recentKey());
      case 2, 3, 4 ->
          Rig.update(
              connection, "UPDATE users SET email = ? WHERE email = ?", newKey(), recentKey());
      case 5 ->
          Rig.update(connection, "UPDATE users SET email = ? WHERE id > ?", newKey(), id(-80));
      case 6, 7 -> Rig.execute(connection, delete.replace("?", "'" + recentKey() + "'"));
      case 8, 9 -> {
        try (PreparedStatement statement = connection.prepareStatement(delete)) {
          for (int i = 0; i < 3; i++) {
            statement.setString(1, recentKey());
            statement.addBatch();
          }
          statement.executeBatch();
        }
      }
      default -> Rig.update(connection, delete, recentKey());
    }
  }

  private void disturbNetwork() throws JMException {
    if (network.moves <= 2 * network.silences) {
      network.move();
    } else {
      network.fallSilent(random.nextInt(1500), random.nextBoolean());
    }
    if (random.nextBoolean()) {
      rig.orderRebuild();
    }
  }

  /** Something that makes the guard build a new filter, or forget what it has learned. */
  private void upheaval(ModelClient client) throws SQLException, JMException {
    Connection connection = client.connection;
    switch (random.nextInt(10)) {
      case 0, 1 -> {
        lock(client, false);
        String computed =
            "INSERT INTO users (id, email, tenant_id) VALUES (%d, CONCAT('k', '%d@x'), 1)";
        Rig.execute(connection, computed.formatted(id(0), ++newest));
      }
      case 2 -> {
        endAll();
        String columns = askOracle(connection, "SELECT * FROM users WHERE email = ?", "none");
        String change = columns.startsWith("3") ? "ADD note INT" : "DROP COLUMN note";
        Rig.execute(connection, "ALTER TABLE users " + change);
        alterations++;
      }
      case 3 -> {
        endAll();
        Rig.execute(
            connection,
            "CREATE TABLE scratch (id INT)",
            "DROP TABLE scratch",
            rig.server == Server.POSTGRESQL ? "VACUUM users" : "TRUNCATE TABLE users");
      }
      default -> {
        // The build meets open transactions, and some stay open until it has been published.
        lock(client, false);
        insert(connection);
        if (random.nextBoolean() && rig.isAtRest() && isSettled()) {
          rig.rebuild();
        } else {
          rig.orderRebuild();
        }
      }
    }
  }

  /** Whether every connection is on the server to which the address leads. */
  private boolean isSettled() {
    return network == null || clients.stream().allMatch(client -> client.moves == network.moves);
  }
}
