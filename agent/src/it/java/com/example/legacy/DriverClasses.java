package com.example.legacy;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Statement;
import javax.sql.XAConnection;

/**
 * Casts to the classes of whichever driver made the object. It uses nothing newer than Java 1.4.
 */
@SuppressWarnings("PatternMatchingInstanceof") // This is also compiled as Java 8.
final class DriverClasses {
  private DriverClasses() {}

  static boolean is(Connection o) {
    return o instanceof org.mariadb.jdbc.Connection
        || o instanceof org.h2.jdbc.JdbcConnection
        || o instanceof org.postgresql.jdbc.PgConnection
        || o instanceof com.mysql.cj.jdbc.ConnectionImpl;
  }

  static boolean is(Statement o) {
    return o instanceof org.mariadb.jdbc.BasePreparedStatement
        || o instanceof org.h2.jdbc.JdbcPreparedStatement
        || o instanceof org.postgresql.jdbc.PgStatement
        || o instanceof com.mysql.cj.jdbc.ClientPreparedStatement;
  }

  static boolean is(ResultSet o) {
    return o instanceof org.mariadb.jdbc.client.result.Result
        || o instanceof org.h2.jdbc.JdbcResultSet
        || o instanceof org.postgresql.jdbc.PgResultSet
        || o instanceof com.mysql.cj.jdbc.result.ResultSetImpl;
  }

  static Connection cast(Connection o) {
    if (o instanceof org.mariadb.jdbc.Connection) {
      return (org.mariadb.jdbc.Connection) o;
    }
    if (o instanceof org.h2.jdbc.JdbcConnection) {
      return (org.h2.jdbc.JdbcConnection) o;
    }
    if (o instanceof org.postgresql.jdbc.PgConnection) {
      return (org.postgresql.jdbc.PgConnection) o;
    }
    return (com.mysql.cj.jdbc.ConnectionImpl) o;
  }

  static Statement cast(Statement o) {
    if (o instanceof org.mariadb.jdbc.BasePreparedStatement) {
      return (org.mariadb.jdbc.BasePreparedStatement) o;
    }
    if (o instanceof org.h2.jdbc.JdbcPreparedStatement) {
      return (org.h2.jdbc.JdbcPreparedStatement) o;
    }
    if (o instanceof org.postgresql.jdbc.PgStatement) {
      return (org.postgresql.jdbc.PgStatement) o;
    }
    return (com.mysql.cj.jdbc.ClientPreparedStatement) o;
  }

  static ResultSet cast(ResultSet o) {
    if (o instanceof org.mariadb.jdbc.client.result.Result) {
      return (org.mariadb.jdbc.client.result.Result) o;
    }
    if (o instanceof org.h2.jdbc.JdbcResultSet) {
      return (org.h2.jdbc.JdbcResultSet) o;
    }
    if (o instanceof org.postgresql.jdbc.PgResultSet) {
      return (org.postgresql.jdbc.PgResultSet) o;
    }
    return (com.mysql.cj.jdbc.result.ResultSetImpl) o;
  }

  static DatabaseMetaData cast(DatabaseMetaData o) {
    if (o instanceof org.mariadb.jdbc.DatabaseMetaData) {
      return (org.mariadb.jdbc.DatabaseMetaData) o;
    }
    if (o instanceof org.h2.jdbc.JdbcDatabaseMetaData) {
      return (org.h2.jdbc.JdbcDatabaseMetaData) o;
    }
    if (o instanceof org.postgresql.jdbc.PgDatabaseMetaData) {
      return (org.postgresql.jdbc.PgDatabaseMetaData) o;
    }
    return (com.mysql.cj.jdbc.DatabaseMetaData) o;
  }

  static XAConnection cast(XAConnection o) {
    if (o instanceof org.mariadb.jdbc.MariaDbPoolConnection) {
      return (org.mariadb.jdbc.MariaDbPoolConnection) o;
    }
    if (o instanceof org.h2.jdbcx.JdbcXAConnection) {
      return (org.h2.jdbcx.JdbcXAConnection) o;
    }
    if (o instanceof org.postgresql.xa.PGXAConnection) {
      return (org.postgresql.xa.PGXAConnection) o;
    }
    return (com.mysql.cj.jdbc.MysqlXAConnection) o;
  }

  @SuppressWarnings("InstanceOfAndCastMatchWrongType") // It is meant to fail.
  static Connection toOtherDriver(Connection o) {
    if (o instanceof org.h2.jdbc.JdbcConnection) {
      return (org.postgresql.jdbc.PgConnection) o;
    }
    return (org.h2.jdbc.JdbcConnection) o;
  }
}
