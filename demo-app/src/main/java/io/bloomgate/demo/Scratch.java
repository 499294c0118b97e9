package io.bloomgate.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary directory, in which the services run. */
final class Scratch implements AutoCloseable {
  final Path directory = Files.createTempDirectory("bloomgate-demo").toAbsolutePath();

  Scratch() throws IOException {}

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
