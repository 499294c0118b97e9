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
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.management.JMException;

/**
 * Random traffic on several connections, driven by one thread while builds race it. Each answered
 * lookup is asked again, on the same connection, in a form that is never answered.
 */
final class Model implements AutoCloseable {
  final List<String> wrong = new ArrayList<>();
  long lookups;
  long absent;
  long answered;
  long errors;

  /** Null on H2, whose protocol the relay cannot read. */
  final ModelNetwork network;

  private final Rig rig;
  private final ModelKey key;
  private final Random random;
  private final ModelWrites writes;
  private final List<ModelClient> clients = new ArrayList<>();
  private int operation;
  private int alterations;

  Model(Rig rig, ModelKey key, long seed) throws IOException, SQLException {
    this.rig = rig;
    random = new Random(seed);
    this.key = key;
    writes = new ModelWrites(rig, random);
    rig.set("guard.emails.column", key.column).database.execute(writes.schema());
    network = rig.isH2() ? null : new ModelNetwork(rig, writes.schema());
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
      lookUp(client, dice < 16 && client.beginReadOnly());
    } else if (dice < 73) {
      client.control();
    } else if (client == clients.get(0)) {
      // It takes no locks, so nobody ends its transactions and its snapshots grow old.
      lookUp(client, false);
    } else if (dice < 85) {
      lock(client, false);
      writes.insert(client.connection);
    } else {
      lock(client, true);
      writes.change(client.connection);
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

  /** A transaction of its own ends before the oracle is asked, so that it may reach no server. */
  private void lookUp(ModelClient client, boolean ownTransaction) throws SQLException {
    Connection connection = client.connection;
    Object[] values = writes.wanted(key);
    String sql = key.lookup(random);
    boolean literal = random.nextInt(4) == 0;
    lookups++;
    try (Statement statement =
        literal ? connection.createStatement() : connection.prepareStatement(sql)) {
      ResultSet result;
      String seen;
      try {
        result =
            literal
                ? statement.executeQuery(inline(sql, values))
                : query((PreparedStatement) statement, values);
        seen = describe(result);
      } finally {
        if (ownTransaction) {
          client.endReadOnly();
        }
      }
      absent += seen.matches("\\d+ columns( 0| null)?") ? 1 : 0;
      if (result instanceof ReplayedResult) {
        answered++;
        String truth = askOracle(connection, sql, values);
        if (!truth.equals(seen)) {
          wrong.add(
              "operation %d: %s gave %s, not %s"
                  .formatted(operation, inline(sql, values), seen, truth));
        }
      }
    }
  }

  private static String inline(String sql, Object[] values) {
    return sql.replace("?", "%s")
        .formatted(
            Arrays.stream(values)
                .map(value -> value instanceof String ? "'" + value + "'" : value)
                .toArray());
  }

  private String askOracle(Connection connection, String sql, Object... values) {
    // PostgreSQL refuses a statement that it prepared for other columns, so the text changes too.
    String text = sql + " OR 1 = 0 /* " + alterations + " */";
    try (PreparedStatement statement = connection.prepareStatement(text)) {
      ResultSet result = query(statement, values);
      assertThat(result).isNotInstanceOf(ReplayedResult.class);
      return describe(result);
    } catch (SQLException e) {
      return "SQLState " + e.getSQLState();
    }
  }

  private static ResultSet query(PreparedStatement statement, Object[] values) throws SQLException {
    Seen.bind(statement, values);
    return statement.executeQuery();
  }

  private static String describe(ResultSet result) throws SQLException {
    boolean row = result.next();
    return result.getMetaData().getColumnCount()
        + " columns"
        + (row ? " " + result.getString(1) : "");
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
    switch (random.nextInt(11)) {
      case 0 -> {
        lock(client, true);
        writes.changeAll(connection);
      }
      case 1 -> {
        endAll();
        writes.switchTrigger(connection);
      }
      case 2 -> {
        endAll();
        String columns = askOracle(connection, "SELECT * FROM users WHERE email = ?", "none");
        String change = columns.startsWith("4") ? "ADD note INT" : "DROP COLUMN note";
        Rig.execute(connection, "ALTER TABLE users " + change);
        alterations++;
      }
      case 3 -> {
        endAll();
        if (rig.server == Server.POSTGRESQL && random.nextBoolean()) {
          Rig.execute(connection, "VACUUM users");
        } else {
          writes.truncate(connection);
        }
      }
      case 4, 5 -> {
        // The other connections' transactions stay open.
        client.leave();
        Rig.execute(
            connection,
            "CREATE TABLE scratch (id INT)",
            "ALTER TABLE scratch ADD note INT",
            "INSERT INTO scratch VALUES (1, 1)",
            "DROP TABLE scratch");
      }
      default -> {
        // The build meets open transactions, and some stay open until it has been published.
        lock(client, false);
        writes.insert(connection);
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
