package com.example.modern;

import static com.example.legacy.Database.PASSWORD;
import static com.example.legacy.Database.URL;
import static com.example.legacy.Database.USER;

import com.alibaba.druid.pool.DruidDataSource;
import com.example.legacy.Database;
import com.example.legacy.Users;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** Pools as people configure them: with validation, statement caches and eviction. */
public final class TunedPools {
  private TunedPools() {}

  public static void main(String[] args) throws Exception {
    String driver = DriverManager.getDriver(URL).getClass().getName();
    try (Connection reader = Database.open();
        DruidDataSource druid = druid();
        HikariDataSource hikari = hikari();
        BasicDataSource dbcp = dbcp()) {
      ComboPooledDataSource c3p0 = c3p0();
      var tomcat = tomcat(driver);
      String[] names = {"Druid", "HikariCP", "DBCP2", "c3p0", "Tomcat"};
      DataSource[] pools = {druid, hikari, dbcp, c3p0, tomcat};
      for (int round = 0; round < 2; round++) {
        Thread.sleep(round * 1200L); // Idle connections are tested and evicted meanwhile.
        for (int i = 0; i < pools.length; i++) {
          try (Connection writer = pools[i].getConnection()) {
            Users.check(names[i] + " " + round, writer, reader);
          }
        }
      }
      System.out.println("sorter: " + druid.getExceptionSorter().getClass().getSimpleName());
      c3p0.close();
      tomcat.close();
    }
  }

  private static DruidDataSource druid() throws Exception {
    DruidDataSource pool = new DruidDataSource();
    if (URL.startsWith("jdbc:bloom:")) { // As docs/attaching.md says.
      boolean mysql = Database.VENDOR.equals("mysql");
      pool.setDriverClassName("io.bloomgate.BloomDriver");
      pool.setDbType(Database.VENDOR);
      pool.setExceptionSorter(
          "com.alibaba.druid.pool.vendor." + (mysql ? "MySql" : "PG") + "ExceptionSorter");
      pool.setValidationQuery("SELECT 1");
    }
    pool.setUrl(URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    pool.setFilters("stat,wall");
    pool.setTestOnBorrow(true);
    pool.setPoolPreparedStatements(true);
    pool.setTimeBetweenEvictionRunsMillis(200);
    pool.setMinEvictableIdleTimeMillis(500);
    return pool;
  }

  private static HikariDataSource hikari() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    pool.setMaximumPoolSize(1);
    pool.addDataSourceProperty("cachePrepStmts", "true");
    pool.addDataSourceProperty("useServerPrepStmts", "true");
    return pool;
  }

  private static BasicDataSource dbcp() {
    BasicDataSource pool = new BasicDataSource();
    pool.setUrl(URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    pool.setPoolPreparedStatements(true);
    pool.setValidationQuery("SELECT 1");
    pool.setTestWhileIdle(true);
    pool.setDurationBetweenEvictionRuns(Duration.ofMillis(200));
    pool.setMinEvictableIdle(Duration.ofMillis(500));
    return pool;
  }

  private static ComboPooledDataSource c3p0() {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(URL);
    pool.setUser(USER);
    pool.setPassword(PASSWORD);
    pool.setMaxStatements(10);
    pool.setTestConnectionOnCheckout(true);
    pool.setIdleConnectionTestPeriod(1);
    pool.setMaxIdleTime(1);
    return pool;
  }

  private static org.apache.tomcat.jdbc.pool.DataSource tomcat(String driver) {
    var pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setDriverClassName(driver);
    pool.setUrl(URL);
    pool.setUsername(USER);
    pool.setPassword(PASSWORD);
    pool.setInitialSize(1);
    pool.setMinIdle(0);
    pool.setJdbcInterceptors("ConnectionState;StatementFinalizer;StatementCache");
    pool.setTestOnBorrow(true);
    pool.setValidationInterval(1);
    pool.setTimeBetweenEvictionRunsMillis(200);
    pool.setMinEvictableIdleTimeMillis(500);
    return pool;
  }
}
