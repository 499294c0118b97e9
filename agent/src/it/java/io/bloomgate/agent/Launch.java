package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of a test application in a JVM of its own, in an empty working directory. */
final class Launch {
  static final String SETTINGS =
      """
      writers = this-jvm
      audit-rate = 0
      guard.emails.column = users.email
      """;

  static final String USERS = "CREATE TABLE IF NOT EXISTS users (email VARCHAR(100) PRIMARY KEY)";

  /** A line of Bloomgate's own log. */
  private static final String LOG_LINE = "\\d{4}-\\S+Z bloomgate (INFO|WARN|ERROR) .*";

  /** What a JVM printed, having ended by itself. */
  record Output(List<String> out, List<String> err) {
    /** Anything on stderr that is not Bloomgate's log: warnings of the JVM or of a library. */
    List<String> noise() {
      return err.stream().filter(line -> !line.matches(LOG_LINE)).toList();
    }

    List<String> errors() {
      return err.stream().filter(line -> line.contains(" bloomgate ERROR ")).toList();
    }

    @Override
    public String toString() {
      return "\n" + String.join("\n", out) + "\nstderr:\n" + String.join("\n", err) + "\n";
    }
  }

  private final Path directory;
  private final List<String> command = new ArrayList<>();
  private final List<String> classPath = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private int status;

  Launch(Jdk jdk, Path parent) throws IOException {
    command.addAll(List.of(jdk.java().toString(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    directory = Files.createTempDirectory(parent, "run");
  }

  /** The Java 8 applications, with every supported driver on the class path. */
  static Launch legacy(Jdk jdk, Path parent) throws IOException {
    return new Launch(jdk, parent)
        .classPath(List.of(Jars.JAVA_8_CLASSES))
        .classPath(Jars.drivers(jdk));
  }

  Path directory() {
    return directory;
  }

  Launch options(String... options) {
    command.addAll(List.of(options));
    return this;
  }

  Launch classPath(List<Path> entries) {
    entries.forEach(entry -> classPath.add(entry.toString()));
    return this;
  }

  Launch agent() throws IOException {
    return agent(SETTINGS);
  }

  Launch agent(String settings) throws IOException {
    Files.writeString(directory.resolve("guards.properties"), settings);
    return options("-javaagent:" + Jars.AGENT + "=guards.properties");
  }

  /** Leaves the settings where Bloomgate looks by itself. */
  Launch settingsInWorkingDirectory() throws IOException {
    Files.writeString(directory.resolve("bloomgate.properties"), SETTINGS);
    return this;
  }

  /** An in-process H2 database with an empty users table. */
  Launch embeddedH2() {
    return database("jdbc:h2:mem:app;DB_CLOSE_DELAY=-1", "sa", "secret")
        .options("-Ddb.setup=" + USERS);
  }

  /** Puts {@code bloom:} into the database's URL. */
  Launch urlPrefix() {
    command.replaceAll(option -> option.replace("-Ddb.url=jdbc:", "-Ddb.url=jdbc:bloom:"));
    return this;
  }

  /** Creates the users table there. */
  Launch database(TestDatabase database) throws SQLException {
    database.execute(USERS);
    return database(database.url(), database.user(), database.password());
  }

  Launch database(String url, String user, String password) {
    return options("-Ddb.url=" + url, "-Ddb.user=" + user, "-Ddb.password=" + password);
  }

  Launch expectingStatus(int expected) {
    status = expected;
    return this;
  }

  Launch variable(String name, String value) {
    variables.put(name, value);
    return this;
  }

  /** Starts an application that runs until it is closed. Its JMX connector is on loopback. */
  Running console() throws IOException {
    Process process =
        builder("-Djava.rmi.server.hostname=127.0.0.1", "com.example.legacy.Console").start();
    return new Running(process, directory.resolve("stderr"));
  }

  private ProcessBuilder builder(String... arguments) {
    if (!classPath.isEmpty()) {
      options("-cp", String.join(File.pathSeparator, classPath));
    }
    options(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(directory.resolve("stderr").toFile());
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches(".*JAVA.*OPTIONS|BLOOMGATE_.*|OTEL_.*"));
    builder.environment().put("REDGATE_DISABLE_TELEMETRY", "true");
    builder.environment().putAll(variables);
    return builder;
  }

  Output run(String... arguments) throws IOException, InterruptedException {
    Path out = directory.resolve("stdout");
    Path err = directory.resolve("stderr");
    Process process = builder(arguments).redirectOutput(out.toFile()).start();
    try {
      boolean ended = process.waitFor(3, TimeUnit.MINUTES);
      Output output = new Output(Files.readAllLines(out), Files.readAllLines(err));
      assertThat(ended).as("the JVM ends by itself%s", output).isTrue();
      assertThat(process.exitValue()).as("exit status%s", output).isEqualTo(status);
      return output;
    } finally {
      process.destroyForcibly();
    }
  }
}
