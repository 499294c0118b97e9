package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A Redis, or a Kvrocks for the {@code BF.*} commands, on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  /** Kills the server when standard input ends, as it does when the test's JVM is killed. */
  static final String SUPERVISOR = "\"$@\" & server=$!; read -r _; kill -9 $server; wait";

  private final Path directory = Files.createTempDirectory("bloomgate-redis");
  private final List<String> command = new ArrayList<>(List.of("sh", "-c", SUPERVISOR, "sh"));
  private int port = freePort();
  private Process supervisor;

  private RedisServer(Path program, List<String> options) throws IOException {
    command.add(program.toString());
    command.addAll(options);
    command.addAll(List.of("--bind", "127.0.0.1", "--port", "" + port, "--dir", "" + directory));
    start();
  }

  public static RedisServer redis(String... options) throws IOException {
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("--save", ""));
    return new RedisServer(find("redis-server", "REDIS"), all);
  }

  public static RedisServer replicaOf(RedisServer primary) throws IOException {
    RedisServer replica = redis("--replicaof", "127.0.0.1", "" + primary.port);
    replica.awaitSynchronised();
    return replica;
  }

  /** A lone sentinel, which fails over half a second after the primary has gone. */
  public static RedisServer sentinel(String name, RedisServer primary) throws IOException {
    Path configuration =
        Files.createTempFile(Files.createDirectories(Path.of("target")), "sentinel", ".conf");
    Files.write(
        configuration,
        List.of(
            "sentinel monitor " + name + " 127.0.0.1 " + primary.port + " 1",
            "sentinel down-after-milliseconds " + name + " 500",
            "sentinel failover-timeout " + name + " 3000"));
    return redis(configuration.toAbsolutePath().toString(), "--sentinel");
  }

  /** A node that has met no other, and has no slots. */
  public static RedisServer clusterNode() throws IOException {
    return redis(
        "--cluster-enabled",
        "yes",
        "--cluster-port",
        "" + freePort(),
        "--repl-diskless-sync-delay",
        "0");
  }

  public void awaitSynchronised() {
    Eventually.until(
        "the replica has its copy",
        () -> call("INFO replication").contains("master_link_status:up"));
  }

  public static RedisServer kvrocks() throws IOException {
    return new RedisServer(find("kvrocks", "KVROCKS"), List.of("--workers", "2"));
  }

  private static Path find(String program, String name) {
    return NativeEngine.programDirectories("BLOOMGATE_" + name + "_HOME", Stream.empty())
        .map(directory -> directory.resolve(program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> Installation.missing(name));
  }

  public static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  /** Comes back with what was last saved. */
  public void start() throws IOException {
    supervisor =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile())
            .start();
    Eventually.until(
        "the server accepts connections: " + command,
        () -> {
          try {
            return !call("PING").contains("LOADING");
          } catch (UncheckedIOException notYet) {
            return false;
          }
        });
  }

  public void kill() throws IOException {
    supervisor.getOutputStream().close();
    supervisor.onExit().join();
  }

  /** Listens elsewhere, as after a change of address. Open connections stay. */
  public void moveTo(int newPort) {
    call("CONFIG SET port " + newPort);
    port = newPort;
  }

  /** Sends a command and returns the reply as text: one line for each element of a list. */
  public String call(String line) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write((line + "\r\n").getBytes(ISO_8859_1));
      return read(new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(BufferedReader in) throws IOException {
    String head = in.readLine();
    if (head == null) {
      throw new IOException("The server hung up");
    }
    if (!head.matches("[*$]\\d+")) {
      return head.substring(1);
    }
    StringBuilder reply = new StringBuilder();
    for (int i = Integer.parseInt(head.substring(1)); i > 0; i--) {
      reply.append(head.startsWith("*") ? read(in) + (i > 1 ? "\n" : "") : "" + (char) in.read());
    }
    if (head.startsWith("$")) {
      in.readLine();
    }
    return reply.toString();
  }

  @Override
  public void close() throws IOException {
    kill();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }
}
