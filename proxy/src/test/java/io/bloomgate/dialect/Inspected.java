package io.bloomgate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Vendors;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Syntax;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A fresh database and a dialect's view of it. */
final class Inspected implements AutoCloseable {
  final Server server;
  final TestDatabase database;
  final Connection own;
  final Dialect dialect;
  Set<String> harmless = Set.of();
  boolean assumeNoTriggers;

  private final List<Connection> opened = new ArrayList<>();

  Inspected(Server server, String... schema) throws SQLException {
    this.server = server;
    database = server.create();
    database.execute(schema);
    own = connect("");
    dialect = Vendors.dialectOf(own);
  }

  /** Takes over a connection that the test opened in its own way. */
  Inspected(Server server, Connection own) throws SQLException {
    this.server = server;
    this.database = null;
    this.own = own;
    opened.add(own);
    dialect = Vendors.dialectOf(own);
  }

  boolean isMySql() {
    return dialect.family() == Syntax.Family.MYSQL;
  }

  boolean isH2() {
    return dialect.family() == Syntax.Family.H2;
  }

  Connection connect(String options) throws SQLException {
    opened.add(DriverManager.getConnection(database.url() + options, database.credentials()));
    return opened.get(opened.size() - 1);
  }

  /** The view of a new account with just these privileges on the tables that exist. */
  Inspected asAccountWith(String privileges) throws SQLException {
    String user = database.name() + "u" + privileges.length();
    if (isMySql()) {
      admin(
          "CREATE USER " + user + " IDENTIFIED BY 'pw'",
          "GRANT " + privileges + " ON " + database.name() + ".* TO " + user);
    } else {
      String tables = isH2() ? "SCHEMA public" : "ALL TABLES IN SCHEMA public";
      admin(
          "CREATE USER " + user + " PASSWORD 'pw'",
          "GRANT " + privileges + " ON " + tables + " TO " + user);
    }
    String url = database.url().replace(";DB_CLOSE_DELAY=-1", "");
    opened.add(DriverManager.getConnection(url, user, "pw"));
    return new Inspected(server, opened.get(opened.size() - 1));
  }

  void execute(String... sql) throws SQLException {
    for (String each : sql) {
      Sql.execute(own, each);
    }
  }

  void admin(String... sql) throws SQLException {
    try (Connection admin = database.connectAsAdmin()) {
      for (String each : sql) {
        Sql.execute(admin, each);
      }
    }
  }

  Catalog catalog() throws SQLException {
    return dialect.inspect(own, harmless, assumeNoTriggers);
  }

  SessionState session(Connection c, Column... guarded) throws SQLException {
    return dialect.session(c, List.of(guarded));
  }

  Column column(String table, String column) throws SQLException, Refusal {
    return dialect.column(
        own, catalog(), session(own).path, new KeyNames(null, table, List.of(column)));
  }

  /** The message with which a column is refused; null if it is not. */
  String refusal(String table, String column) throws SQLException {
    try {
      assertThat(column(table, column)).isNotNull();
      return null;
    } catch (Refusal e) {
      return e.getMessage();
    }
  }

  Set<Long> scan(Column column) throws SQLException {
    return scan(own, column);
  }

  Set<Long> scan(Connection c, Column column) throws SQLException {
    Set<Long> keys = new HashSet<>();
    dialect
        .scan(c, column)
        .run((batch, count) -> Arrays.stream(batch, 0, count).forEach(keys::add));
    return keys;
  }

  /** Runs a statement once for each value, in one transaction. */
  void insert(String sql, Collection<?> values) throws SQLException {
    String row = sql.substring(sql.indexOf("VALUES ") + 7);
    List<?> all = List.copyOf(values);
    for (int from = 0; from < all.size(); from += 2000) {
      List<?> part = all.subList(from, Math.min(all.size(), from + 2000));
      try (PreparedStatement insert =
          own.prepareStatement(sql + ("," + row).repeat(part.size() - 1))) {
        for (int i = 0; i < part.size(); i++) {
          insert.setObject(i + 1, part.get(i));
        }
        insert.executeUpdate();
      }
    }
  }

  boolean finds(String query, Object value) throws SQLException {
    try (PreparedStatement lookup = own.prepareStatement(query)) {
      lookup.setObject(1, value);
      return lookup.executeQuery().next();
    }
  }

  static Name name(String text) {
    List<Identifier> parts = Sql.names(text.replace('.', ','));
    return new Name(parts.size() > 1 ? parts.get(0) : null, parts.get(parts.size() - 1));
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection : opened) {
      connection.close();
    }
    if (database != null) {
      database.close();
    }
  }
}
