package io.bloomgate.contract;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Random;

/** One connection of the {@link Model}, which begins and ends transactions in every known way. */
final class ModelClient {
  /** SERIALIZABLE is left out: its reads would make the one thread wait for itself. */
  private static final int[] LEVELS = {
    Connection.TRANSACTION_READ_UNCOMMITTED,
    Connection.TRANSACTION_READ_COMMITTED,
    Connection.TRANSACTION_REPEATABLE_READ,
    Connection.TRANSACTION_REPEATABLE_READ
  };

  private enum Style {
    AUTO_COMMIT,
    JDBC,
    SQL
  }

  final Connection connection;

  /** How often the address had moved when it connected. */
  final int moves;

  boolean locksRows;
  boolean locksRanges;

  private final Random random;
  private Style style = Style.AUTO_COMMIT;
  private boolean marked;
  private Savepoint savepoint;

  ModelClient(Connection connection, Random random, int moves) {
    this.moves = moves;
    this.connection = connection;
    this.random = random;
  }

  void locks(boolean ranges) {
    locksRows = style != Style.AUTO_COMMIT;
    locksRanges |= locksRows && ranges;
  }

  void control() throws SQLException {
    int dice = random.nextInt(10);
    if (style == Style.AUTO_COMMIT) {
      begin(dice);
    } else if (dice < 2) {
      end();
    } else if (dice < 4) {
      leave();
    } else if (!marked) {
      mark();
    } else if (style == Style.JDBC) {
      marked = false;
      connection.rollback(savepoint);
    } else {
      marked = false;
      Rig.execute(connection, "ROLLBACK TO SAVEPOINT mark");
    }
  }

  private void begin(int dice) throws SQLException {
    if (dice < 2) {
      connection.setTransactionIsolation(LEVELS[random.nextInt(LEVELS.length)]);
    } else if (dice < 7) {
      connection.setAutoCommit(false);
      style = Style.JDBC;
    } else {
      Rig.execute(connection, "BEGIN");
      style = Style.SQL;
    }
  }

  /**
   * Begins a read-only transaction as a framework does, unless one is open. Sometimes empty ones go
   * before it, whose calls cancel out.
   */
  boolean beginReadOnly() throws SQLException {
    if (style != Style.AUTO_COMMIT) {
      return false;
    }
    if (random.nextInt(4) == 0) {
      connection.setTransactionIsolation(LEVELS[random.nextInt(LEVELS.length)]);
    }
    while (true) {
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      style = Style.JDBC;
      if (random.nextBoolean()) {
        return true;
      }
      endReadOnly();
    }
  }

  void endReadOnly() throws SQLException {
    leave();
    connection.setReadOnly(false);
  }

  private void mark() throws SQLException {
    if (style == Style.JDBC) {
      savepoint = connection.setSavepoint();
    } else {
      Rig.execute(connection, "SAVEPOINT mark");
    }
    marked = true;
  }

  /** Commits or rolls back. */
  void end() throws SQLException {
    boolean commit = random.nextInt(3) > 0;
    forget();
    if (style == Style.SQL) {
      style = Style.AUTO_COMMIT;
      Rig.execute(connection, commit ? "COMMIT" : "ROLLBACK");
    } else if (style == Style.JDBC && commit) {
      connection.commit();
    } else if (style == Style.JDBC) {
      connection.rollback();
    }
  }

  /** Returns to auto-commit, which is one more way to commit. */
  void leave() throws SQLException {
    if (style != Style.JDBC || random.nextBoolean()) {
      end();
    }
    forget();
    style = Style.AUTO_COMMIT;
    connection.setAutoCommit(true);
  }

  private void forget() {
    marked = false;
    locksRows = false;
    locksRanges = false;
  }
}
