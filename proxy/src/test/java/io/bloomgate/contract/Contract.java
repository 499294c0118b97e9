package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/**
 * Tests that share one database for each server, since making one is slow. Each starts with an
 * armed guard and a new connection of the application.
 */
abstract class Contract {
  interface Action {
    void run() throws Exception;
  }

  static Rig rig;

  @Parameter Server server;
  Connection app;
  final SoftAssertions softly = new SoftAssertions();
  private boolean configured;

  @BeforeParameterizedClassInvocation
  static void createDatabase(Server server) throws SQLException {
    rig = Rig.on(server);
  }

  @AfterParameterizedClassInvocation
  static void dropDatabase() throws SQLException {
    Rig used = rig;
    rig = null;
    if (used != null) {
      used.close();
    }
  }

  @BeforeEach
  void connect() throws Exception {
    app = rig.connect();
    rig.rearm();
  }

  @AfterEach
  void disconnect() throws SQLException {
    rig.disconnect();
    if (configured) {
      rig.restart();
      rig.useDefaults();
    }
    softly.assertAll();
  }

  /** Starts the application again with other settings, given in pairs, for this test only. */
  void configure(String... settings) throws SQLException {
    configured = true;
    rig.restart();
    for (int i = 0; i < settings.length; i += 2) {
      rig.set(settings[i], settings[i + 1]);
    }
    app = rig.connect();
  }

  /** Runs DDL as the application would, and waits until the guard is armed again. */
  void migrate(String... sql) throws Exception {
    execute(app, sql);
    rig.rearm();
  }

  /** Connects with options for the driver. */
  Connection connectWith(String options) throws Exception {
    Connection connection = rig.connect(rig.database.url() + "?" + options);
    rig.rearm();
    return connection;
  }

  boolean isPostgres() {
    return server == Server.POSTGRESQL;
  }

  /** A statement that makes the body of a routine or trigger one that Bloomgate cannot read. */
  String unreadable() {
    return isPostgres() ? "EXECUTE 'SELECT 1'" : "SET sql_big_selects = 1";
  }

  /** The action leaves the guard answering from the filter that it had. */
  void assertStaysArmed(String what, Action action) throws Exception {
    long rebuilds = rig.count("Rebuilds");
    action.run();
    softly.assertThat(rig.state()).as(what + " " + rig.reason()).isEqualTo("ARMED");
    softly.assertThat(rig.count("Rebuilds")).as("rebuilds after " + what).isEqualTo(rebuilds);
    rig.rearm();
  }

  /** The action stores a key, which the guard reads from the statement. */
  void assertFollows(String what, String key, Action action) throws Exception {
    assertReadsBack(
        what,
        key,
        () -> {
          action.run();
          softly.assertThat(rig.answers(app)).as("answers at once after " + what).isTrue();
        });
  }

  /** The action stores a key, which the guard learns without a scan. */
  void assertReadsBack(String what, String key, Action action) throws Exception {
    assertStaysArmed(what, () -> assertStores(what, key, action));
  }

  /** The action stores a key that was being answered, and the key is found at once and later. */
  void assertStores(String what, String key, Action action) throws Exception {
    rig.awaitAnswers(app);
    softly.assertThat(rig.sameTwice(app, LOOKUP, key)).as("answered before " + what).isTrue();
    action.run();
    softly.assertThat(finds(app, key)).as("found at once after " + what).isTrue();
    rig.rearm();
    rig.awaitAnswers(app); // An armed guard passes lookups while rows are being read back.
    softly.assertThat(finds(app, key)).as("found later after " + what).isTrue();
  }

  static String stateOf(Throwable thrown) {
    return thrown instanceof SQLException e ? e.getSQLState() : String.valueOf(thrown);
  }
}
