package com.example.modern;

import static com.example.legacy.Database.PASSWORD;
import static com.example.legacy.Database.URL;
import static com.example.legacy.Database.USER;

import com.example.legacy.Database;
import com.example.legacy.Guards;
import com.example.legacy.Users;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLFeatureNotSupportedException;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.datasources.SharedPoolDataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Writes through each pool and wrapper, and reads through a connection of none of them. */
public final class Pools {
  private final Connection reader;

  private Pools(Connection reader) {
    this.reader = reader;
  }

  public static void main(String[] args) throws Exception {
    Pools pools = new Pools(Database.open());
    pools.hikari();
    pools.dbcp();
    pools.c3p0();
    pools.tomcat();
    pools.vendorsOwn();
    pools.check("Spring", new DriverManagerDataSource(URL, USER, PASSWORD));
    pools.check("p6spy DataSource", new P6DataSource(Database.dataSource()));
    String spied = URL.replace("jdbc:", "jdbc:p6spy:");
    pools.check("p6spy URL", new DriverManagerDataSource(spied, USER, PASSWORD));
    System.out.println("MBeans: " + Guards.names().size());
  }

  /** Borrows twice, since a pool resets a connection in between. */
  private void check(String name, DataSource pool) throws Exception {
    pool.getConnection().close();
    try (Connection writer = pool.getConnection()) {
      Users.check(name, writer, reader);
    }
  }

  /** With one connection in the pool, Bloomgate would starve it by borrowing any. */
  private void hikari() throws Exception {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(URL);
      pool.setUsername(USER);
      pool.setPassword(PASSWORD);
      pool.setMaximumPoolSize(1);
      check("HikariCP", pool);
    }
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(Database.dataSource());
      pool.setMaximumPoolSize(1);
      check("HikariCP on a DataSource", pool);
    }
  }

  private void dbcp() throws Exception {
    try (BasicDataSource pool = new BasicDataSource()) {
      pool.setUrl(URL);
      pool.setUsername(USER);
      pool.setPassword(PASSWORD);
      pool.setPoolPreparedStatements(true);
      check("DBCP2", pool);
    }
    try (SharedPoolDataSource pool = new SharedPoolDataSource()) {
      pool.setConnectionPoolDataSource(Database.pooledSource());
      check("DBCP2 on a ConnectionPoolDataSource", pool);
    }
  }

  private void c3p0() throws Exception {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(URL);
    pool.setUser(USER);
    pool.setPassword(PASSWORD);
    pool.setMaxStatements(10);
    check("c3p0", pool);
    try (Connection pooled = pool.getConnection()) {
      Class<?> driversOwn =
          Class.forName(
              switch (Database.VENDOR) {
                case "h2" -> "org.h2.jdbc.JdbcConnection";
                case "postgresql" -> "org.postgresql.jdbc.PgConnection";
                default -> "org.mariadb.jdbc.Connection";
              });
      if (!pooled.isWrapperFor(driversOwn) || pooled.isWrapperFor(String.class)) {
        System.out.println("c3p0 cannot unwrap to " + driversOwn);
      }
    }
    pool.close();
  }

  private void tomcat() throws Exception {
    var pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setDriverClassName(DriverManager.getDriver(URL).getClass().getName());
    pool.setUrl(URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    pool.setInitialSize(1);
    check("Tomcat", pool);
    pool.close();

    var xaPool = new org.apache.tomcat.jdbc.pool.XADataSource();
    xaPool.setDataSource(Database.xaSource());
    xaPool.setInitialSize(1);
    check("Tomcat on an XADataSource", xaPool);
    xaPool.close();
  }

  @SuppressWarnings("deprecation") // Old applications still use pgjdbc's pool.
  private void vendorsOwn() throws Exception {
    if (Database.VENDOR.equals("postgresql")) {
      var pool = new org.postgresql.ds.PGPoolingDataSource();
      pool.setDataSourceName("shop");
      pool.setUrl(URL);
      pool.setUser(USER);
      pool.setPassword(PASSWORD);
      pool.setMaxConnections(1);
      check("PGPoolingDataSource", pool);
      pool.close();
    } else if (Database.VENDOR.equals("h2")) {
      JdbcConnectionPool pool = JdbcConnectionPool.create(URL, USER, PASSWORD);
      pool.setMaxConnections(1);
      check("JdbcConnectionPool", pool);
      pool.dispose();
    }
    try (Connection built = Database.dataSource().createConnectionBuilder().build()) {
      Users.check("ConnectionBuilder", built, reader);
    } catch (SQLFeatureNotSupportedException e) {
      System.out.println("ConnectionBuilder: none in this driver");
    }
  }
}
