package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.config.SettingsException;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.vendor.postgres.PostgresDialect;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Logins, their credentials and their pace, with no server. */
class LoginsTest {
  private final Logins logins = new Logins();
  private long now;

  @Test
  void theLoginThatWasUsedLastComesFirst() throws Exception {
    Login old = loginIdleFor(3);
    Login fresh = loginIdleFor(1);
    assertThat(logins.latestFirst()).containsExactly(fresh, old);
    assertThat(logins.of(old.endpoint)).isSameAs(old);
  }

  @Test
  void anIdleLoginGoesOnlyWhenAnotherBringsItsGuards() throws Exception {
    Login idle = loginIdleFor(60);
    assertThat(logins.isObsolete(idle)).isFalse();
    Login busy = loginIdleFor(0);
    assertThat(logins.isObsolete(idle)).isTrue();
    assertThat(logins.isObsolete(busy)).isFalse();
    idle.sessions.incrementAndGet();
    assertThat(logins.isObsolete(idle)).isFalse();
  }

  @Test
  void anEndpointRetiresWithItsLatestLoginOnly() throws Exception {
    Login left = loginIdleFor(0);
    left.endpoint.latestServer = "another";
    logins.retire(left);
    assertThat(left.endpoint.isRetired()).isFalse();
    Login latest = loginIdleFor(0);
    latest.endpoint.latestServer = latest.profile().identity;
    logins.retire(latest);
    assertThat(latest.endpoint.isRetired()).isTrue();
    assertThat(logins.all()).isEmpty();
  }

  @Test
  void aRefusedPasswordIsSentOnceUntilTheApplicationConnects() {
    AtomicInteger sent = new AtomicInteger();
    ConnectionSource refusing =
        (changes, limits) -> {
          sent.incrementAndGet();
          throw new SQLException("refused", "28P01");
        };
    Credentials credentials = new Credentials(refusing);
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(
              () ->
                  credentials.logIn(
                      null, Map.of(), new PostgresDialect(), Runnable::run, refusal -> {}))
          .hasMessage("refused");
    }
    assertThat(sent).hasValue(1);
    assertThat(credentials.replace(refusing)).isTrue();
    assertThatThrownBy(
            () ->
                credentials.logIn(
                    null, Map.of(), new PostgresDialect(), Runnable::run, refusal -> {}))
        .hasMessage("refused");
    assertThat(sent).hasValue(2);
  }

  @Test
  void pausesDoubleUntilALoginSucceeds() throws SQLException {
    LoginPace pace = new LoginPace(() -> now);
    SQLException full = new SQLException("full");
    for (long millis : new long[] {50, 100, 200}) {
      pace.pause(full);
      now += MILLISECONDS.toNanos(millis) - 1;
      assertThatThrownBy(pace::takeTurn).isSameAs(full);
      now++;
      pace.takeTurn();
    }
    pace.resume();
    pace.pause(full);
    now += MILLISECONDS.toNanos(50);
    pace.takeTurn();
  }

  @Test
  void theHourlyShareOfLoginsComesBackAfterAnHour() throws SQLException {
    LoginPace pace = new LoginPace(() -> now);
    pace.allowPerHour(2);
    pace.takeTurn();
    pace.takeTurn();
    assertThatThrownBy(pace::takeTurn).hasMessageContaining("MAX_CONNECTIONS_PER_HOUR");
    now += MINUTES.toNanos(60);
    pace.takeTurn();
  }

  private Login loginIdleFor(int minutes) throws SettingsException {
    ConnectionSource none =
        (changes, limits) -> {
          throw new SQLException("no server");
        };
    Endpoint endpoint =
        new Endpoint(
            "jdbc:none:", SettingsLoader.read(null, new Properties()), none, Driver.class, false);
    Login login = new Login(endpoint, ConnectionProfile.unidentified(null));
    login.lastUsed = System.nanoTime() - MINUTES.toNanos(minutes);
    endpoint.credentials.workedAt = login.lastUsed;
    logins.add(login);
    return login;
  }
}
