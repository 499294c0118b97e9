package io.bloomgate.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.sql.SQLException;

/** One server's programs and its running instance, which starts on first use. */
final class Installation {
  private final String name;
  private final Engine engine;
  private boolean skipReported;
  private boolean started;
  private Exception startFailure;

  /** The name is also that of the variable, {@code BLOOMGATE_name_HOME}. */
  Installation(String name, Engine engine) {
    this.name = name;
    this.engine = engine;
  }

  boolean isAvailable() {
    return engine.isInstalled();
  }

  /**
   * Skips the test where the programs are missing, or fails it under {@code -Dservers.required}.
   */
  synchronized Engine running() {
    if (!isAvailable()) {
      if (!skipReported) {
        skipReported = true;
        System.err.println("Skipping the tests on " + name + ", which is not installed.");
      }
      throw missing(name);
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
      throw new IllegalStateException("Cannot start " + name, startFailure);
    }
    return engine;
  }

  /** Never returns. */
  static AssertionError missing(String name) {
    String missing =
        "%1$s is not installed. Install it, or set BLOOMGATE_%1$s_HOME.".formatted(name);
    if (!System.getProperty("servers.required", "false").equals("false")) {
      throw new AssertionError(missing);
    }
    return abort(missing);
  }
}
