package io.bloomgate.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsLoaderTest {
  private final Properties system = new Properties();
  private final Properties connection = new Properties();
  private final Map<String, String> environment = new HashMap<>();
  @TempDir Path directory;

  @Test
  void withoutAFileThereAreDefaultsAndNoGuards() throws Exception {
    system.setProperty("mode", "another library's");

    Settings settings = load(null);

    assertThat(settings.source()).isNull();
    assertThat(settings.guards()).isEmpty();
    assertThat(settings.writers()).isNull();
    assertThat(settings.mode()).isEqualTo(Mode.ON);
    assertThat(settings.auditRate()).isEqualTo(0.001);
    assertThat(settings.passBeforeSnapshot()).isFalse();
    assertThat(settings.assumeNoTriggers()).isFalse();
    assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(1));
    assertThat(settings.maxMemory()).isEqualTo(Runtime.getRuntime().maxMemory() / 4);
  }

  @Test
  void eachWayToNameTheFileBeatsTheNext() throws Exception {
    String local = file("bloomgate.properties", "");
    assertThat(load(null).source()).isEqualTo(local);

    environment.put("BLOOMGATE_CONFIG", file("environment", ""));
    assertThat(load("").source()).endsWith("environment");

    system.setProperty("bloomgate.config", file("system", ""));
    assertThat(load(null).source()).endsWith("system");

    connection.setProperty("bloomgate.config", file("connection", ""));
    assertThat(load(null).source()).endsWith("connection");

    assertThat(load(file("argument", "")).source()).endsWith("argument");
  }

  @Test
  void findsTheFileOnTheApplicationsClassPath(@TempDir Path classes) throws Exception {
    Files.writeString(classes.resolve("bloomgate.properties"), "mode = off");
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
      Thread.currentThread().setContextClassLoader(loader);

      assertThat(load(null).mode()).isEqualTo(Mode.OFF);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @Test
  void aNamedFileMustBeThere() {
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(directory.resolve("gone").toString()))
        .withMessageContaining("gone: it does not exist");
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(directory.toString()))
        .withMessageContaining("it is a directory");
  }

  @Test
  void connectionBeatsSystemBeatsFile() throws Exception {
    file(
        "bloomgate.properties",
        """
        Guard.Emails.column = users.email
        mode = off
        lease = ${UNSET}
        record.dir = recordings
        """);
    system.setProperty("bloomgate.mode", "shadow");
    system.setProperty("Bloomgate.LEASE", "3s");
    system.setProperty("bloomgate.record.dir", "");
    connection.setProperty("mode", "compare");
    connection.setProperty("bloomgate.guard.emails.false-positive-rate", "2%");

    Settings settings = load(null);

    assertThat(settings.mode()).isEqualTo(Mode.COMPARE);
    assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(3));
    assertThat(settings.recordDir()).isNull();
    assertThat(settings.guards()).extracting(GuardSettings::name).containsExactly("Emails");
    assertThat(settings.guards().get(0).falsePositiveRate()).isEqualTo(0.02);
  }

  @Test
  void readsTheDefaultsOfPropertiesAndValuesThatAreNotStrings() throws Exception {
    var defaults = new Properties();
    defaults.setProperty("repeatable-read", "pass");
    defaults.setProperty("audit-rate", "0");
    var overrides = new Properties(defaults);
    Map<Object, Object> untyped = overrides;
    untyped.put("audit-rate", 1);

    Settings settings = new SettingsLoader(system, environment, directory).load(null, overrides);

    assertThat(settings.passBeforeSnapshot()).isTrue();
    assertThat(settings.auditRate()).isEqualTo(1);
  }

  @Test
  void anErrorNamesTheKindOfProperty() {
    connection.setProperty("bloomgate.mode", "of");
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(null))
        .withMessageContainingAll("connection property bloomgate.mode", "Did you mean");

    system.setProperty("bloomgate.confg", "app.properties");
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(null))
        .withMessageContainingAll("system property bloomgate.confg", "The nearest is config.");
  }

  @Test
  void theEnvironmentBeatsTheFileAndLosesToASystemProperty() throws Exception {
    file("bloomgate.properties", "mode = off\nlease = 2s\nguard.User-Emails.column = users.email");
    environment.put("BLOOMGATE_MODE", "shadow");
    environment.put("BLOOMGATE_LEASE", "3s");
    environment.put("BLOOMGATE_AUDIT_RATE", "");
    environment.put("BLOOMGATE_FEED_PASSWORD", "'quoted' ");
    environment.put("BLOOMGATE_METRICS_LISTEN", "9464");
    environment.put("BLOOMGATE_GUARD_USER_EMAILS_FALSE_POSITIVE_RATE", "2%");
    environment.put("BLOOMGATE_GUARD_API_KEYS_COLUMN", "keys.token");
    system.setProperty("bloomgate.lease", "4s");

    Settings settings = load(null);

    assertThat(settings.mode()).isEqualTo(Mode.SHADOW);
    assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(4));
    assertThat(settings.auditRate()).isEqualTo(0.001);
    assertThat(settings.feedPassword()).isEqualTo("'quoted' ");
    assertThat(settings.metricsAddress())
        .isEqualTo(InetSocketAddress.createUnresolved("127.0.0.1", 9464));
    assertThat(settings.guards())
        .extracting(guard -> guard.name() + " " + guard.column() + " " + guard.falsePositiveRate())
        .containsExactly("User-Emails users.email 0.02", "api_keys keys.token 0.01");
    assertThat(settings.unknownVariables()).isEmpty();
  }

  @Test
  void anUnknownVariableIsNamedAndABadValueIsAnError() throws Exception {
    file("bloomgate.properties", "feed.password = ${BLOOMGATE_SECRET}");
    for (String name : List.of("SECRET", "PASSWORD", "SERVICE_HOST", "WRITER", "GUARD_E_COLUM")) {
      environment.put("BLOOMGATE_" + name, "hunter2");
    }
    assertThat(load(null).unknownVariables())
        .containsExactly(
            "BLOOMGATE_GUARD_E_COLUM (the nearest is BLOOMGATE_GUARD_E_COLUMN)",
            "BLOOMGATE_SERVICE_HOST",
            "BLOOMGATE_WRITER (the nearest is BLOOMGATE_WRITERS)");

    environment.put("BLOOMGATE_MODE", "of");
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(null))
        .withMessageContainingAll("environment variable BLOOMGATE_MODE", "Did you mean");
  }

  @Test
  void aDefaultStandsInForAVariableThatIsUnsetOrEmpty() throws Exception {
    file(
        "bloomgate.properties",
        "mode = ${A:-off}\nlease = ${B:-2}s\nmax-lag = ${C:-1s}\nwriters = ${D:-}");
    environment.put("B", "");
    environment.put("C", "3s");

    Settings settings = load(null);

    assertThat(settings.mode()).isEqualTo(Mode.OFF);
    assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(2));
    assertThat(settings.maxLag()).isEqualTo(Duration.ofSeconds(3));
    assertThat(settings.writers()).isNull();
  }

  @Test
  void itCanBeDisabledThoughTheFileIsBroken() throws Exception {
    file("bloomgate.properties", "guard.emails.colum = users.email");
    environment.put("BLOOMGATE_ENABLED", "false");

    assertThat(load(null).enabled()).isFalse();
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text).toString();
  }

  private Settings load(String argument) throws SettingsException {
    return new SettingsLoader(system, environment, directory).load(argument, connection);
  }
}
