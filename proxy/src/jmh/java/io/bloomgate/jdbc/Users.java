package io.bloomgate.jdbc;

import com.p6spy.engine.spy.P6DataSource;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;

/** A table of users, and each way of connecting to it. Bloomgate has its default settings. */
final class Users {
  private Users() {}

  static Rig create(Server server, int rows) throws SQLException {
    Rig rig = Rig.empty(server).set("audit-rate", null);
    String numbers =
        rig.isH2() ? "SYSTEM_RANGE(1, " + rows + ")" : "generate_series(1, " + rows + ") AS x";
    rig.database.execute(
        rig.createUsers(),
        "INSERT INTO users (email, tenant_id, name) SELECT 'user' || x || '@example.com', x / 20,"
            + " 'User' FROM "
            + numbers,
        "CREATE INDEX ix_users_tenant ON users (tenant_id)",
        "ANALYZE");
    return rig;
  }

  static String email(int number) {
    return "user" + number + "@example.com";
  }

  /** The other wrappers have no listener and log nothing, which is their quickest. */
  static Connection connect(Rig rig, String driver) throws SQLException {
    DataSource plain =
        (DataSource)
            Proxy.newProxyInstance(
                Users.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) -> rig.database.connect());
    System.setProperty("p6spy.config.modulelist", "com.p6spy.engine.spy.P6SpyFactory");
    System.setProperty("p6spy.config.appender", "com.p6spy.engine.spy.appender.StdoutLogger");
    return switch (driver) {
      case "plain" -> rig.database.connect();
      case "bloomgate" -> rig.armed();
      case "p6spy" -> new P6DataSource(plain).getConnection();
      case "datasource-proxy" ->
          ProxyDataSourceBuilder.create(plain).proxyResultSet().build().getConnection();
      default -> throw new IllegalArgumentException(driver);
    };
  }
}
