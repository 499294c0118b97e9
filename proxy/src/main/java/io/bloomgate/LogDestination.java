package io.bloomgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.runtime.Log;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;

/** Takes the log away from SLF4J where that cannot work, or where {@code log.file} asks. */
final class LogDestination implements Consumer<String> {
  private final Path file;
  private final AtomicBoolean complained = new AtomicBoolean();

  private LogDestination(Path file) {
    this.file = file.toAbsolutePath();
  }

  /** No binding can reach the relocated SLF4J of the self-contained driver. */
  static void stderrIfRelocated() {
    if (Logger.class.getName().startsWith("io.bloomgate.")) {
      Log.sendTo(line -> System.err.println(line));
    }
  }

  static void file(Path file) {
    Log.sendTo(new LogDestination(file));
  }

  /** Lines are few. Opening the file for each survives log rotation and leaves nothing to close. */
  @Override
  public void accept(String line) {
    try {
      Path folder = file.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      // Not a channel, which an interrupted application thread would close.
      try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
        out.write((line + System.lineSeparator()).getBytes(UTF_8));
      }
    } catch (IOException e) {
      if (!complained.getAndSet(true)) {
        System.err.println("bloomgate: cannot write log.file (" + e + "), so the log goes here.");
      }
      System.err.println(line);
    }
  }
}
