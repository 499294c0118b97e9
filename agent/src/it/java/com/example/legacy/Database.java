package com.example.legacy;

import com.mysql.cj.jdbc.MysqlConnectionPoolDataSource;
import com.mysql.cj.jdbc.MysqlDataSource;
import com.mysql.cj.jdbc.MysqlXADataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGConnectionPoolDataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.xa.PGXADataSource;

/** The database that a test application was started for, and its vendor's data sources. */
public final class Database {
  public static final String URL = System.getProperty("db.url");
  public static final String USER = System.getProperty("db.user");
  public static final String PASSWORD = System.getProperty("db.password");
  public static final String VENDOR = URL.replaceAll("jdbc:(bloom:)?(\\w+):.*", "$2");

  private Database() {}

  public static Connection connect() throws SQLException {
    return DriverManager.getConnection(URL, USER, PASSWORD);
  }

  /** The first connection, which also sets up an in-process database. */
  public static Connection open() throws SQLException {
    return setUp(connect());
  }

  public static Connection setUp(Connection connection) throws SQLException {
    String setup = System.getProperty("db.setup");
    if (setup != null) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(setup);
      }
    }
    return connection;
  }

  public static Properties credentials() {
    Properties credentials = new Properties();
    credentials.setProperty("user", USER);
    credentials.setProperty("password", PASSWORD);
    return credentials;
  }

  public static DataSource dataSource() throws Exception {
    return (DataSource) create(PGSimpleDataSource.class, MysqlDataSource.class);
  }

  public static ConnectionPoolDataSource pooledSource() throws Exception {
    return (ConnectionPoolDataSource)
        create(PGConnectionPoolDataSource.class, MysqlConnectionPoolDataSource.class);
  }

  public static XADataSource xaSource() throws Exception {
    return (XADataSource) create(PGXADataSource.class, MysqlXADataSource.class);
  }

  @SuppressWarnings("StatementSwitchToExpressionSwitch") // This is also compiled as Java 8.
  private static Object create(Class<?> postgresql, Class<?> mysql) throws Exception {
    switch (VENDOR) {
      case "h2":
        return configure(JdbcDataSource.class);
      case "mariadb":
        return configure(MariaDbDataSource.class);
      case "mysql":
        return configure(mysql);
      default:
        return configure(postgresql);
    }
  }

  private static Object configure(Class<?> type) throws Exception {
    Object source = type.getConstructor().newInstance();
    type.getMethod("setUrl", String.class).invoke(source, URL);
    type.getMethod("setUser", String.class).invoke(source, USER);
    type.getMethod("setPassword", String.class).invoke(source, PASSWORD);
    return source;
  }
}
