package io.bloomgate.testing;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** How to run one kind of {@link Server}. Each database is owned by a user of the same name. */
interface Engine {
  /** Every user's password; new in each JVM, since other users of the machine reach the port. */
  String PASSWORD = "pw" + UUID.randomUUID().toString().replace("-", "");

  boolean isInstalled();

  void start() throws IOException, SQLException;

  void restart() throws IOException, SQLException;

  int port();

  String url(String database);

  Connection connectAsAdmin(String database) throws SQLException;

  void create(String database) throws SQLException;

  void drop(String database) throws SQLException;

  static void execute(Connection connection, String... sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String text : sql) {
        statement.execute(text);
      }
    }
  }

  static List<String> firstColumn(Connection connection, String query) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        var rows = statement.executeQuery(query)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }
}
