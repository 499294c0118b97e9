package io.bloomgate.demo;

import io.bloomgate.demo.signup.Passwords;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.UUID;
import java.util.function.DoubleConsumer;

/** The only table that the demo touches. Its name is new, so it never holds anyone's data. */
final class UsersTable implements AutoCloseable {
  static final String PASSWORD = "correct-horse";

  private static final int BATCH = 2_000;

  final String name = "demo_users_" + UUID.randomUUID().toString().substring(0, 8);
  private final Database database;

  UsersTable(Database database) {
    this.database = database;
    try {
      database.execute(
          "CREATE TABLE "
              + name
              + " (email VARCHAR(190) PRIMARY KEY, password_hash VARCHAR(100) NOT NULL)");
    } catch (SQLException e) {
      throw DemoException.wrongCall(
          "Cannot create a table: "
              + e.getMessage()
              + "\nGive --url a database, and --user the right to create a table in it.");
    }
  }

  /** Of one length, so that the rows arrive in the order of the index, which fills fastest. */
  static String seededEmail(int row) {
    return "user" + (1_000_000_000 + row) + "@example.com";
  }

  void seed(int rows, DoubleConsumer progress) throws SQLException {
    String hash = Passwords.hash(PASSWORD);
    try (Connection connection = database.connect();
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO " + name + " VALUES (?, ?)")) {
      connection.setAutoCommit(false);
      for (int row = 1; row <= rows; row++) {
        insert.setString(1, seededEmail(row));
        insert.setString(2, hash);
        insert.addBatch();
        if (row % BATCH == 0 || row == rows) {
          insert.executeBatch();
          connection.commit();
          progress.accept((double) row / rows);
        }
      }
    }
  }

  /** Brings back the seeded state, through the index, for the second run to start from. */
  void deleteSignups() throws SQLException {
    database.execute("DELETE FROM " + name + " WHERE email < 'user'");
    database.execute("DELETE FROM " + name + " WHERE email > 'v'");
  }

  @Override
  public void close() throws SQLException {
    database.execute("DROP TABLE " + name);
  }

  @Override
  public String toString() {
    return "the table " + name;
  }
}
