package io.bloomgate.contract;

import static io.bloomgate.contract.Habits.moveTo;
import static io.bloomgate.contract.Habits.otherSchema;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.finds;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Wrapped data sources that prepare or choose the connections that they hand out. */
class DataSourceTest {
  private static List<String> reasons() throws JMException {
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    List<String> reasons = new ArrayList<>();
    for (ObjectName guard : jmx.queryNames(new ObjectName("io.bloomgate:type=Guard,*"), null)) {
      reasons.add((String) jmx.getAttribute(guard, "Reason"));
    }
    return reasons;
  }

  private static DataSource wrapped(Rig rig, Callable<Connection> connect) {
    DataSource source =
        (DataSource)
            Proxy.newProxyInstance(
                DataSourceTest.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) ->
                    switch (method.getName()) {
                      case "getConnection" -> connect.call();
                      case "hashCode" -> System.identityHashCode(self);
                      case "equals" -> self == arguments[0];
                      default -> null;
                    });
    Properties settings = rig.properties();
    settings.keySet().removeIf(key -> !key.toString().startsWith("bloomgate."));
    return Bloomgate.wrap(source, settings);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void aDataSourceSetsTheTenantsSchema(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      String other = otherSchema(rig);
      ThreadLocal<String> tenant = new ThreadLocal<>();
      DataSource source =
          wrapped(
              rig,
              () -> {
                Connection c = rig.database.connect();
                if (tenant.get() != null) {
                  moveTo(rig, c, tenant.get());
                }
                return c;
              });
      try (Connection first = source.getConnection()) {
        rig.assertFinds(first);
        tenant.set(other);
        try (Connection c = source.getConnection()) {
          assertThat(finds(c, "bob@example.com")).isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aDataSourceRoutesToTheTenantsDatabase(Server server) throws Exception {
    try (Rig rig = Rig.on(server);
        TestDatabase other = server.create()) {
      other.execute(rig.createUsers(), INSERT.replace("?", "'bob@example.com'"));
      ThreadLocal<TestDatabase> tenant = ThreadLocal.withInitial(() -> rig.database);
      DataSource source = wrapped(rig, () -> tenant.get().connect());
      try (Connection first = source.getConnection()) {
        rig.assertFinds(first);
        tenant.set(other);
        // The source gives Bloomgate's threads the first tenant's database, which lacks bob.
        Eventually.until(
            "the other tenant's build has met the wrong database",
            () -> {
              boolean met =
                  reasons().stream().anyMatch(reason -> reason.contains("another database"));
              try (Connection c = source.getConnection()) {
                for (int i = 0; i < 3; i++) {
                  assertThat(finds(c, rig.freshKey())).isFalse();
                }
                assertThat(finds(c, "bob@example.com")).isTrue();
              }
              return met;
            });
      }
    }
  }

  @Test
  void askingASourcesConnectionLeavesItOutsideATransaction() throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      DataSource source =
          wrapped(
              rig,
              () -> {
                Connection c = rig.database.connect();
                c.setAutoCommit(false);
                return c;
              });
      try (Connection c = source.getConnection()) {
        c.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        rig.assertFinds(c, "ann@example.com");
      }
    }
  }
}
