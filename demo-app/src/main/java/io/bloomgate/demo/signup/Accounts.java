package io.bloomgate.demo.signup;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;

/** The table of users, in plain JDBC. */
final class Accounts {
  private final DataSource pool;
  private final String select;
  private final String selectById;
  private final String insert;

  Accounts(DataSource pool, String table) {
    this.pool = pool;
    select = "SELECT password_hash FROM " + table + " WHERE email = ?";
    selectById = "SELECT email FROM " + table + " WHERE id = ?";
    insert = "INSERT INTO " + table + " (email, password_hash) VALUES (?, ?)";
  }

  Optional<String> passwordHashOf(String email) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(select)) {
      statement.setString(1, email);
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? Optional.of(row.getString(1)) : Optional.empty();
      }
    }
  }

  void add(String email, String passwordHash) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(insert)) {
      statement.setString(1, email);
      statement.setString(2, passwordHash);
      statement.executeUpdate();
    }
  }

  Optional<String> emailOf(long id) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(selectById)) {
      statement.setLong(1, id);
      try (ResultSet row = statement.executeQuery()) {
        return row.next() ? Optional.of(row.getString(1)) : Optional.empty();
      }
    }
  }

  /** Adds a user to a table that generates ids, and returns the id. */
  long register(String email, String passwordHash) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement(insert, new String[] {"id"})) {
      statement.setString(1, email);
      statement.setString(2, passwordHash);
      statement.executeUpdate();
      try (ResultSet id = statement.getGeneratedKeys()) {
        if (!id.next()) {
          throw new SQLException("The database generated no id");
        }
        return id.getLong(1);
      }
    }
  }

  boolean isReachable() throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return connection.isValid(5);
    }
  }
}
