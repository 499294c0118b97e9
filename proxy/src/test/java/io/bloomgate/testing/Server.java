package io.bloomgate.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The databases that tests run against. Each is started on first use, on a free loopback port, and
 * is stopped and deleted when the JVM ends.
 */
@SuppressWarnings("ImmutableEnumChecker") // A constant stands for this JVM's one running server.
public enum Server {
  H2(new H2Engine(false)),
  H2_TCP(new H2Engine(true)),
  POSTGRESQL(new PostgresEngine()),
  MARIADB(new MySqlEngine(true)),
  MYSQL(new MySqlEngine(false));

  private static final AtomicInteger databases = new AtomicInteger();

  private final Engine engine;
  private final AtomicBoolean skipReported = new AtomicBoolean();
  private boolean started;
  private Exception startFailure;

  Server(Engine engine) {
    this.engine = engine;
  }

  /** Whether this machine has the server's programs. */
  public boolean isAvailable() {
    return engine.isInstalled();
  }

  /**
   * Creates an empty database. Where the server is not installed the test is skipped, or fails
   * under {@code -Dservers.required}.
   */
  public synchronized TestDatabase create() {
    start();
    String name = "test" + databases.incrementAndGet();
    try {
      engine.create(name);
      return new TestDatabase(this, engine, name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot create a database on " + this, e);
    }
  }

  /** Ends every connection and comes back on the same port, with the same data. */
  public synchronized void restart() {
    start();
    try {
      engine.restart();
    } catch (IOException | SQLException e) {
      throw new IllegalStateException("Cannot restart " + this, e);
    }
  }

  private void start() {
    String only = System.getProperty("servers");
    if (only != null && !List.of(only.split(",")).contains(name())) {
      abort(this + " is not among -Dservers=" + only);
    }
    if (!isAvailable()) {
      skip();
    }
    if (!started) {
      started = true;
      try {
        engine.start();
      } catch (IOException | SQLException e) {
        startFailure = e;
      }
    }
    if (startFailure != null) {
      throw new IllegalStateException("Cannot start " + this, startFailure);
    }
  }

  private void skip() {
    String missing =
        "%1$s is not installed. Install it, or set BLOOMGATE_%1$s_HOME.".formatted(this);
    if (!System.getProperty("servers.required", "false").equals("false")) {
      throw new AssertionError(missing);
    }
    if (!skipReported.getAndSet(true)) {
      System.err.println("Skipping the tests on " + this + ": " + missing);
    }
    abort(missing);
  }
}
