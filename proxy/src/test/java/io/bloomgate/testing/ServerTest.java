package io.bloomgate.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServerTest {
  @ParameterizedTest
  @EnumSource
  void eachDatabaseIsEmptyAndClosingEndsItsConnections(Server server) throws SQLException {
    Connection leftOpen;
    try (TestDatabase first = server.create();
        TestDatabase second = server.create()) {
      first.execute("CREATE TABLE t (s VARCHAR(9))", "INSERT INTO t VALUES ('é😀')");
      second.execute("CREATE TABLE t (s VARCHAR(9))");
      leftOpen = first.connect();
      leftOpen.setAutoCommit(false);
      assertThat(Engine.firstColumn(leftOpen, "SELECT s FROM t")).containsExactly("é😀");
      try (Connection admin = second.connectAsAdmin()) {
        assertThat(Engine.firstColumn(admin, "SELECT s FROM t")).isEmpty();
      }
    }
    assertThat(leftOpen.isValid(5)).isFalse();
  }

  @Test
  void relayCutsAndRefusesConnections() throws Exception {
    try (TestDatabase database = Server.POSTGRESQL.create();
        Relay relay = Relay.to(database);
        Connection open =
            DriverManager.getConnection(relay.url(database), database.credentials())) {
      relay.refuse();
      assertThatThrownBy(
              () -> DriverManager.getConnection(relay.url(database), database.credentials()))
          .isInstanceOf(SQLException.class);
      assertThat(open.isValid(5)).isTrue();
      relay.cut();
      assertThat(open.isValid(5)).isFalse();
    }
  }
}
