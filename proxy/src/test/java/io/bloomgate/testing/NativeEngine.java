package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A server that runs as a child process, with its files in a temporary directory. */
abstract class NativeEngine implements Engine {
  /**
   * Runs a server and sends it the signal named on standard input. The end of input sends $0, so
   * that a test JVM that was killed leaves no server running.
   */
  private static final String SUPERVISOR =
      """
      exec 3<&0
      "$@" & server=$!
      { read -r signal <&3; kill -s "${signal:-$0}" $server; } & reader=$!
      wait $server
      kill $reader 2>/dev/null
      """;

  static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final String stopSignal;
  private final String abortSignal;
  private Path directory;
  private int port;
  private volatile Process supervisor;

  NativeEngine(String stopSignal, String abortSignal) {
    this.stopSignal = stopSignal;
    this.abortSignal = abortSignal;
  }

  /** Prepares the directory, and returns the command that creates the server's files in it. */
  abstract List<String> installCommand(Path directory) throws IOException;

  abstract List<String> serveCommand(Path directory);

  abstract void ping() throws SQLException;

  /** Starts a new server that replicates this one. */
  abstract NativeEngine startStandby() throws IOException, SQLException;

  abstract void catchUpWith(NativeEngine primary) throws SQLException;

  abstract void promote() throws SQLException;

  /**
   * Where to look for programs: the variable's {@code bin} alone if it is set. A variable that
   * names a version, as {@code BLOOMGATE_MYSQL84_HOME}, must be set.
   */
  static Stream<Path> programDirectories(String variable, Stream<Path> usualPlaces) {
    String home = System.getenv(variable);
    if (home != null && !home.isEmpty()) {
      return Stream.of("bin", "sbin", "scripts").map(Path.of(home)::resolve);
    }
    if (variable.matches(".*\\d_HOME")) {
      return Stream.empty();
    }
    String[] path = System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1);
    return Stream.concat(Arrays.stream(path).map(Path::of), usualPlaces);
  }

  @Override
  public final int port() {
    return port;
  }

  @Override
  public final void start() throws IOException {
    directory = Files.createTempDirectory("bloomgate-server");
    Runtime.getRuntime().addShutdownHook(new Thread(this::discard, "test-server-cleanup"));
    Process install = launch(installCommand(directory));
    if (!ended(install, SECONDS.toMillis(180)) || install.exitValue() != 0) {
      install.destroyForcibly();
      throw failure("The server's files could not be created", null);
    }
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    serve();
  }

  @Override
  public final void restart() throws IOException {
    stop(stopSignal);
    serve();
  }

  private void serve() throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", SUPERVISOR, abortSignal));
    command.addAll(serveCommand(directory));
    supervisor = launch(command);
    long start = System.nanoTime();
    while (true) {
      try {
        ping();
        return;
      } catch (SQLException e) {
        if (ended(supervisor, 50) || System.nanoTime() - start > SECONDS.toNanos(120)) {
          throw failure("The server does not accept connections", e);
        }
      }
    }
  }

  private void stop(String signal) throws IOException {
    if (supervisor == null || !supervisor.isAlive()) {
      return;
    }
    try (var orders = supervisor.getOutputStream()) {
      orders.write((signal + "\n").getBytes(UTF_8));
    }
    if (!ended(supervisor, SECONDS.toMillis(60))) {
      throw failure("The server does not stop", null);
    }
  }

  final void discard() {
    try {
      stop(abortSignal);
      if (!Files.exists(directory)) {
        return;
      }
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Process launch(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(directory.resolve("log").toFile()))
        .start();
  }

  private IOException failure(String what, Exception cause) throws IOException {
    String log = new String(Files.readAllBytes(directory.resolve("log")), UTF_8);
    return new IOException(what + ":\n" + log.substring(Math.max(0, log.length() - 4000)), cause);
  }

  private static boolean ended(Process process, long millis) throws InterruptedIOException {
    try {
      return process.waitFor(millis, MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
