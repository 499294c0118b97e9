package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LookupTest {
  @ParameterizedTest
  @EnumSource
  void absentKeysAreAnsweredOnceTheReplyIsLearned(Server server) throws SQLException {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      for (String sql :
          new String[] {LOOKUP, COUNT, "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?)"}) {
        assertThat(rig.same(connection, sql, rig.freshKey())).as(sql).isFalse();
        assertThat(rig.same(connection, sql, rig.freshKey())).as(sql).isTrue();
        assertThat(rig.same(connection, sql, "ann@example.com")).as(sql).isFalse();

        String literal = sql.replace("?", "'%s'");
        assertThat(rig.same(connection, literal.formatted(rig.freshKey()))).as(literal).isFalse();
        assertThat(rig.same(connection, literal.formatted("x" + rig.freshKey())))
            .as(literal)
            .isTrue();
        assertThat(rig.same(connection, literal.formatted("ann@example.com"))).isFalse();
      }
      assertThat(rig.count("Answered")).isEqualTo(6);
      assertThat(rig.count("Passed")).isEqualTo(12);
    }
  }

  @ParameterizedTest
  @EnumSource
  void writtenKeysAreFoundWithoutARebuild(Server server) throws SQLException {
    try (Rig rig = Rig.on(server)) {
      Connection connection = rig.armed();
      Rig.update(connection, INSERT, "bob@example.com");
      Rig.update(connection, "UPDATE users SET email = ? WHERE id = 1", "anne@example.com");

      assertThat(rig.state()).isEqualTo("ARMED");
      rig.assertFinds(connection, "bob@example.com", "anne@example.com");
      assertThat(rig.count("Rebuilds")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOpaqueWriteSuspendsUntilItsTransactionHasEnded(Server server) throws SQLException {
    try (Rig rig = Rig.on(server)) {
      Connection reader = rig.armed();
      Connection writer = rig.connect();
      writer.setAutoCommit(false);
      Rig.execute(writer, "UPDATE users SET email = CONCAT('old.', email)");

      assertThat(rig.state()).isEqualTo("SUSPENDED");
      assertThat(rig.reason()).contains("users.email", "computes");
      assertThat(rig.answers(reader)).isFalse();

      writer.commit();
      rig.assertFinds(reader, "old.ann@example.com");
      assertThat(rig.count("Rebuilds")).isEqualTo(1);
    }
  }
}
