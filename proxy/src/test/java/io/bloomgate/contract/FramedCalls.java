package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.ask;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A seeded sequence of the calls that frame transactions, mixed with whatever could notice that one
 * was held back. It writes down all that it sees.
 */
final class FramedCalls {
  /** Gives the first connection, and another whenever the last has been closed. */
  interface Source {
    Connection get() throws SQLException;
  }

  private interface Call {
    Object run() throws SQLException;
  }

  private interface Command {
    void run() throws SQLException;
  }

  /** The last is no level at all. */
  private static final int[] LEVELS = {2, 2, 4, 4, 1, 3};

  private final Rig rig;
  private final Source source;
  private final Random random;
  private final String name;
  private final List<String> seen = new ArrayList<>();
  private Connection c;
  private PreparedStatement oldLookup;
  private PreparedStatement oldWrite;
  private Statement oldPlain;

  /**
   * Whether the transaction may consist of answered lookups. They begin none on the server, so a
   * change of its characteristics is a known difference.
   */
  private boolean onlyAnswered;

  int absentLookups;

  /**
   * @param name tells this run's rows from those of any other
   */
  FramedCalls(Rig rig, Source source, long seed, String name) {
    this.rig = rig;
    this.source = source;
    this.random = new Random(seed);
    this.name = name;
  }

  List<String> run(int steps) throws SQLException {
    open();
    for (int i = 0; i < steps; i++) {
      int dice = random.nextInt(20);
      if (dice < 4) {
        wholeTransaction();
      } else if (dice < 12) {
        frame();
      } else if (dice < 14) {
        lookUp();
      } else if (dice < 16) {
        get();
      } else {
        reachServer();
      }
    }
    close();
    see("committed", this::committed);
    return seen;
  }

  private void open() throws SQLException {
    c = source.get();
    oldLookup = c.prepareStatement(LOOKUP);
    oldWrite = c.prepareStatement("INSERT INTO notes VALUES ('" + name + "')");
    oldPlain = c.createStatement();
    onlyAnswered = false;
  }

  /** Leaves nothing that SQL has begun, since a pool would not end it. */
  private void close() {
    call("ROLLBACK", () -> execute(c, "ROLLBACK"));
    call("close", c::close);
  }

  private void wholeTransaction() {
    setReadOnly(random.nextBoolean());
    setAutoCommit(false);
    lookUp();
    if (random.nextInt(4) == 0) {
      reachServer();
    }
    end();
    setAutoCommit(true);
    setReadOnly(false);
  }

  private void frame() {
    switch (random.nextInt(7)) {
      case 0, 1 -> setAutoCommit(random.nextBoolean());
      case 2, 3 -> setReadOnly(random.nextInt(3) == 0);
      case 4 -> {
        int level = LEVELS[random.nextInt(LEVELS.length)];
        characterise("isolation " + level, () -> c.setTransactionIsolation(level));
      }
      default -> end();
    }
  }

  private void setAutoCommit(boolean on) {
    call(
        "setAutoCommit " + on,
        () -> {
          onlyAnswered &= !on || c.getAutoCommit();
          c.setAutoCommit(on);
        });
  }

  private void setReadOnly(boolean on) {
    characterise("setReadOnly " + on, () -> c.setReadOnly(on));
  }

  private void characterise(String what, Command command) {
    if (!onlyAnswered) {
      call(what, command);
    }
  }

  private void end() {
    onlyAnswered = false;
    if (random.nextBoolean()) {
      call("commit", c::commit);
    } else {
      call("rollback", c::rollback);
    }
  }

  private void lookUp() {
    String key = "absent" + absentLookups++;
    int way = random.nextInt(3);
    see(
        "lookup " + way,
        () -> {
          onlyAnswered = !c.getAutoCommit();
          oldLookup.setString(1, key);
          return way == 0
              ? finds(c, key)
              : way == 1
                  ? oldLookup.executeQuery().next()
                  : oldPlain.executeQuery(LOOKUP.replace("?", "'" + key + "'")).next();
        });
  }

  private void get() {
    switch (random.nextInt(5)) {
      case 0 -> see("isReadOnly", c::isReadOnly);
      case 1 -> see("getTransactionIsolation", c::getTransactionIsolation);
      case 2 -> see("isValid", () -> c.isValid(5));
      case 3 -> see("getAutoCommit", c::getAutoCommit);
      default -> see("committed", this::committed);
    }
  }

  private String committed() throws SQLException {
    return ask(rig.oracle(), "SELECT COUNT(*) FROM notes WHERE name = '" + name + "'")
        + " "
        + ask(rig.oracle(), "SELECT COUNT(*) FROM users WHERE email LIKE '" + name + "-%'");
  }

  private void reachServer() {
    String key = name + "-" + seen.size();
    switch (random.nextInt(16)) {
      case 0, 1 -> see("old statement", oldWrite::executeUpdate);
      case 2 -> see("insert", () -> update(c, INSERT, key) + " " + finds(c, key));
      case 3 -> call("batch", this::batch);
      case 4 -> see("present", () -> finds(c, "ann@example.com"));
      case 5 -> call("savepoint", () -> c.releaseSavepoint(c.setSavepoint()));
      case 6 -> see("metadata", () -> c.getMetaData().getPrimaryKeys(null, null, "none").next());
      case 7 -> call("BEGIN", () -> execute(c, "BEGIN"));
      case 8 -> characterise("SET", this::setBySql);
      case 9 -> see("unusual call", this::unusualCall);
      case 10 -> {
        close();
        call("open", this::open);
      }
      default -> see("server", this::serversView);
    }
    see("committed", this::committed);
  }

  private void batch() throws SQLException {
    oldWrite.addBatch();
    oldWrite.executeBatch();
  }

  private void setBySql() throws SQLException {
    String start = rig.isMySql() ? "SET SESSION" : "SET SESSION CHARACTERISTICS AS";
    String[] modes = {"READ ONLY", "READ WRITE", "ISOLATION LEVEL READ COMMITTED"};
    execute(c, start + " TRANSACTION " + modes[rig.isH2() ? 2 : random.nextInt(modes.length)]);
  }

  /** A replayed result has the query run after all. */
  private boolean unusualCall() throws SQLException {
    onlyAnswered = !c.getAutoCommit();
    oldLookup.setString(1, "nobody");
    try (ResultSet result = oldLookup.executeQuery()) {
      return result.getFetchDirection() == ResultSet.FETCH_FORWARD;
    }
  }

  private String serversView() throws SQLException {
    if (rig.isH2()) {
      return ask(
          c,
          "SELECT AUTOCOMMIT() || ISOLATION_LEVEL FROM INFORMATION_SCHEMA.SESSIONS"
              + " WHERE SESSION_ID = SESSION_ID()");
    }
    String query =
        rig.isMySql()
            ? "SELECT CONCAT(@@autocommit, @@%1$s_read_only, @@%1$s_isolation)"
            : "SELECT current_setting('%1$s_read_only') || current_setting('%1$s_isolation')";
    return ask(c, query.formatted(rig.server == Server.MARIADB ? "tx" : "transaction"));
  }

  private void call(String what, Command command) {
    see(
        what,
        () -> {
          command.run();
          return "done";
        });
  }

  private void see(String what, Call call) {
    try {
      seen.add(what + ": " + call.run());
    } catch (SQLException e) {
      seen.add(what + " threw " + e.getSQLState());
    }
  }
}
