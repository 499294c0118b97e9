package io.bloomgate.outage;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bloomgate neither locks the application's account nor uses up its quota. */
class AccountTest {
  private static long askAdmin(Rig rig, String query) throws SQLException {
    try (Connection admin = rig.database.connectAsAdmin()) {
      return Long.parseLong(Rig.ask(admin, query));
    }
  }

  @Test
  void aRefusedPasswordIsTriedOnceAndAFreshOneIsTakenUp() throws Exception {
    try (Followed followed = new Followed(Rig.on(Server.MARIADB))) {
      Rig rig = followed.rig;
      rig.useDefaults();
      followed.setGlobal("max_password_errors", "5");
      Connection connection = rig.armed();
      String denials =
          "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'ABORTED_CONNECTS'";
      long before = askAdmin(rig, denials);

      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " IDENTIFIED BY 'rotated'");
      Rig.execute(connection, "UPDATE users SET email = REVERSE(email)");
      Eventually.passes(() -> assertThat(rig.reason()).contains("refused the login"));
      for (int i = 0; i < 6; i++) {
        Rig.execute(
            connection, "UPDATE users SET email = REVERSE(email)", "ALTER TABLE users COMMENT ''");
        Thread.sleep(300); // No retry may follow, though the first pause between builds ends.
      }
      assertThat(askAdmin(rig, denials) - before).isEqualTo(1);

      Properties rotated = rig.properties();
      rotated.setProperty("password", "rotated");
      try (Connection fresh =
          DriverManager.getConnection(
              rig.database.url().replace("jdbc:", "jdbc:bloom:"), rotated)) {
        rig.assertFinds(fresh, "moc.elpmaxe@nna");
        rig.assertFinds(connection, "moc.elpmaxe@nna");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void severalUrlsOrAReconnectingSourceDoNotLockTheAccount(boolean dataSource) throws Exception {
    try (Rig rig = Rig.on(Server.MYSQL)) {
      String user = rig.database.user();
      rig.executeAsAdmin("ALTER USER " + user + " FAILED_LOGIN_ATTEMPTS 3 PASSWORD_LOCK_TIME 1");
      MysqlDataSource source = new MysqlDataSource();
      source.setURL(rig.database.url() + "?autoReconnect=true");
      source.setUser(user);
      source.setPassword(rig.database.password());
      Properties settings = rig.properties();
      settings.keySet().removeAll(rig.database.credentials().keySet());
      try (Connection connection =
          dataSource ? Bloomgate.wrap(source, settings).getConnection() : rig.connect()) {
        for (int i = 0; i < 3 && !dataSource; i++) {
          rig.connect(rig.database.url() + "?connectionAttributes=pool:p" + i);
        }
        rig.awaitAnswers(connection);
        rig.executeAsAdmin("ALTER USER " + user + " IDENTIFIED BY 'rotated'");
        Rig.execute(connection, "UPDATE users SET email = REVERSE(REPEAT(email, 2))");
        Eventually.passes(() -> assertThat(rig.reason()).contains("refused the login"));
        DriverManager.getConnection(rig.database.url(), user, "rotated").close();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anHourlyQuotaIsLeftToTheApplication(Server server) throws Exception {
    try (Rig rig = Rig.on(server)) {
      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " WITH MAX_QUERIES_PER_HOUR 200");
      Connection connection = rig.connect();
      rig.await("REFUSED");
      assertThat(rig.reason()).contains("MAX_QUERIES_PER_HOUR", "rebuild()");
      Thread.sleep(1500); // No poll may run: by now they would have used a tenth of the quota.
      for (int i = 0; i < 170; i++) {
        assertThat(Rig.finds(connection, "ann@example.com")).isTrue();
      }

      rig.executeAsAdmin("ALTER USER " + rig.database.user() + " WITH MAX_QUERIES_PER_HOUR 0");
      rig.orderRebuild();
      rig.assertFinds(rig.connect(), "ann@example.com");
    }
  }
}
