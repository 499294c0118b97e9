package io.bloomgate.demo;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.demo.signup.SignupService;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The signup service in a JVM of its own. It ends with its input, so it never outlives ours. */
final class ServiceProcess implements AutoCloseable {
  private static final String READY = "Listening on ";

  private final Process process;
  private @Nullable Client client;

  ServiceProcess(Path directory, List<String> jvmOptions, Map<String, String> environment)
      throws IOException {
    List<String> command = new ArrayList<>(java());
    command.add("-Djava.rmi.server.hostname=127.0.0.1");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", absoluteClassPath(), SignupService.class.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("SIGNUP_"));
    builder.environment().putAll(environment);
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** In a run this short the optimising compiler is never done, and would be most of the tail. */
  static List<String> java() {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    return List.of(java.toString(), "-XX:TieredStopAtLevel=1");
  }

  private static String absoluteClassPath() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .map(entry -> new File(entry).getAbsolutePath())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Waits until the service listens. */
  Client client() {
    if (client == null) {
      client = connect();
    }
    return client;
  }

  private Client connect() {
    return CompletableFuture.supplyAsync(
            () -> process.inputReader().lines().filter(line -> line.startsWith(READY)).findFirst())
        .completeOnTimeout(Optional.empty(), 30, SECONDS)
        .join()
        .map(line -> new Client(line.substring(READY.length())))
        .orElseThrow(() -> DemoException.failed("The signup service did not start."));
  }

  long pid() {
    return process.pid();
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().completeOnTimeout(process, 5, SECONDS).join();
    process.destroyForcibly().onExit().join();
  }

  @Override
  public String toString() {
    return "process " + process.pid();
  }
}
