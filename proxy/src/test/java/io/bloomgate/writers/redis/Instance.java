package io.bloomgate.writers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.TestDatabase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** An {@link Application} in a JVM of its own, which serves one test after another. */
final class Instance {
  private final Path log;
  private final Process process;
  private final List<Session> sessions = new ArrayList<>();
  private int port;
  private volatile boolean killed;

  Instance(String classPath) throws IOException {
    log = Files.createTempFile(Path.of("target"), "instance", ".log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                Application.class.getName())
            .redirectError(log.toFile())
            .start();
  }

  Session connect(TestDatabase database, Map<String, String> settings) throws IOException {
    return connect(database.url(), database, settings);
  }

  Session connect(String url, TestDatabase database, Map<String, String> settings)
      throws IOException {
    if (port == 0) {
      port = Integer.parseInt(process.inputReader(UTF_8).readLine());
    }
    List<String> words = new ArrayList<>();
    words.add(url.replace("jdbc:", "jdbc:bloom:"));
    words.addAll(List.of("user", database.user(), "password", database.password()));
    settings.forEach((key, value) -> words.addAll(List.of("bloomgate." + key, value)));
    Session session = new Session();
    sessions.add(session);
    session.call("connect", words);
    return session;
  }

  /** Closes its connections and shuts Bloomgate down, so that it leaves the roster. */
  void leave() throws IOException {
    if (isAlive() && !sessions.isEmpty()) {
      signal("CONT");
      sessions.forEach(session -> session.call("close"));
      sessions.get(0).call("shutdown");
    }
    for (Session session : sessions) {
      session.socket.close();
    }
    sessions.clear();
  }

  void signal(String name) throws IOException {
    new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start().onExit().join();
  }

  boolean wasKilled() {
    return killed;
  }

  void kill() {
    killed = true;
    process.destroyForcibly().onExit().join();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** One JDBC connection of the application. A statement that fails there fails the test. */
  final class Session {
    private final Socket socket;
    private final BufferedReader replies;

    private Session() throws IOException {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setSoTimeout(60_000);
      replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    String call(String verb, String... words) {
      return call(verb, List.of(words));
    }

    synchronized String call(String verb, Collection<String> words) {
      try {
        String line = verb + (words.isEmpty() ? "" : "\t" + String.join("\t", words)) + "\n";
        socket.getOutputStream().write(line.getBytes(UTF_8));
        String reply = replies.readLine();
        if (reply == null) {
          throw new IOException("The application has died");
        }
        assertThat(reply).as(verb).startsWith("ok ");
        return reply.substring(3);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void assertFinds(Collection<String> keys) {
      assertThat(call("missing", keys)).as("a committed key that reads as absent").isEmpty();
    }

    /** How many of so many lookups for unused keys the filter answers. */
    int answered(int lookups) {
      return Integer.parseInt(call("answered", "" + lookups));
    }

    String status() {
      return call("attribute", "State") + ": " + call("attribute", "Reason");
    }

    long count(String attribute) {
      return Long.parseLong(call("attribute", attribute));
    }
  }
}
