package io.bloomgate.agent;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Path;

/** The JDKs that applications are started on. */
enum Jdk {
  JDK8,
  /** The one that runs the build: 17 or later. */
  CURRENT,
  JDK25;

  /** Skips the test where this JDK is missing, or fails it under {@code -Dservers.required}. */
  Path java() {
    String variable = "BLOOMGATE_" + this + "_HOME";
    String home = this == CURRENT ? System.getProperty("java.home") : System.getenv(variable);
    if (home == null || home.isEmpty()) {
      String missing = "Set " + variable + " to run the attach tests on " + this + ".";
      if (!System.getProperty("servers.required", "false").equals("false")) {
        throw new AssertionError(missing);
      }
      System.err.println("Skipping a test. " + missing);
      return abort(missing);
    }
    return Path.of(home, "bin", "java");
  }
}
