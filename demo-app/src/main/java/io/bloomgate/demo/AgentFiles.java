package io.bloomgate.demo;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** All that attaching Bloomgate takes, in a temporary directory: its jar and a settings file. */
final class AgentFiles implements AutoCloseable {
  private static final String JAR = "bloomgate-agent.jar";
  private static final String SETTINGS = "bloomgate.properties";

  /** For a JVM that runs in the {@link #directory}. */
  static final String JVM_OPTION = "-javaagent:" + JAR + "=" + SETTINGS;

  final Path directory = Files.createTempDirectory("bloomgate-demo");

  AgentFiles() throws IOException {}

  /** Writes both files, and returns the settings. */
  String write(UsersTable table) throws IOException {
    try (InputStream jar = AgentFiles.class.getResourceAsStream("/" + JAR)) {
      if (jar == null) {
        throw DemoException.failed(
            "This build holds no agent. Run `mvn -DskipTests package` at the top of the project.");
      }
      Files.copy(jar, directory.resolve(JAR));
    }
    String settings =
        """
        writers = this-jvm
        guard.emails.column = %s.email
        """
            .formatted(table.name);
    Files.writeString(directory.resolve(SETTINGS), settings);
    return settings;
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  @Override
  public String toString() {
    return directory.toString();
  }
}
