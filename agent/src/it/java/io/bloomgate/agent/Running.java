package io.bloomgate.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A JVM that runs {@code com.example.legacy.Console}. */
record Running(Process process, Path err) implements AutoCloseable {
  String pid() {
    return Long.toString(process.pid());
  }

  String ask(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
    String reply = process.inputReader(UTF_8).readLine();
    assertThat(reply).as("a reply; stderr:%n%s", log()).isNotNull();
    return reply;
  }

  void await(String question, String reply) {
    Eventually.passes(() -> assertThat(ask(question)).as(log()).isEqualTo(reply));
  }

  String log() throws IOException {
    return Files.readString(err);
  }

  void awaitLog(String... parts) {
    Eventually.passes(() -> assertThat(log()).contains(parts));
  }

  /** No thread of Bloomgate may keep it alive once its main method has returned. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    try {
      process.onExit().orTimeout(30, TimeUnit.SECONDS).join();
    } finally {
      process.destroyForcibly();
    }
  }
}
