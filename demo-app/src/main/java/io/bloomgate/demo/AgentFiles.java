package io.bloomgate.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that using Bloomgate takes: its jar, a settings file, and the jar's report command. */
final class AgentFiles {
  private static final String JAR = "bloomgate-agent.jar";
  private static final String SETTINGS = "bloomgate.properties";
  private static final String RECORDING = "recording";
  private static final String PAGE = "bloomgate-report.html";

  /** The URL may hold a password, and the settings are printed. */
  static final String REDIS_VARIABLE = "DEMO_REDIS_URL";

  /** For a JVM that runs in the directory. */
  static final String JVM_OPTION = "-javaagent:" + JAR + "=" + SETTINGS;

  private final Path directory;

  AgentFiles(Path directory) {
    this.directory = directory;
  }

  /** Writes both files, and returns the settings. */
  String write(UsersTable table, boolean shared) throws IOException {
    try (InputStream jar = AgentFiles.class.getResourceAsStream("/" + JAR)) {
      if (jar == null) {
        throw DemoException.failed(
            "This build holds no agent. Run `mvn -DskipTests package` at the top of the project.");
      }
      Files.copy(jar, directory.resolve(JAR));
    }
    String writers =
        shared ? "writers = redis\nredis.url = ${" + REDIS_VARIABLE + "}" : "writers = this-jvm";
    String settings =
        """
        %s
        guard.%ss.column = %s.%s
        record.dir = %s
        """
            .formatted(writers, table.key.column, table.name, table.key.column, RECORDING);
    Files.writeString(directory.resolve(SETTINGS), settings);
    return settings;
  }

  /** Reports on the recording, and returns the text. */
  String report(List<String> notes) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(ServiceProcess.java());
    command.addAll(List.of("-jar", JAR, "report", RECORDING, "--html", PAGE));
    notes.forEach(note -> command.add("--note=" + note));
    Process report =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String text = new String(report.getInputStream().readAllBytes(), UTF_8);
    if (report.waitFor() != 0) {
      throw DemoException.failed("The report command failed:\n" + text);
    }
    return text;
  }

  /** Moves the report's page to where the user can find it, and returns that place. */
  Path keepPage(@Nullable Path wanted) throws IOException {
    byte[] page = Files.readAllBytes(directory.resolve(PAGE));
    try {
      return Files.write(wanted != null ? wanted : Path.of(PAGE), page).toAbsolutePath();
    } catch (IOException e) {
      // A run is not lost for a read-only directory.
      return Files.write(Files.createTempFile("bloomgate-report", ".html"), page);
    }
  }
}
