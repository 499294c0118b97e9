package io.bloomgate.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.management.remote.JMXServiceURL;

/**
 * The JVMs of this machine, through the JDK's attach API. That is called by reflection, because
 * Java 8 keeps it in {@code tools.jar}.
 */
final class LocalJvms {
  private static final String API = "com.sun.tools.attach.VirtualMachine";
  private static final String WHO_MAY =
      "Run this as the application's user, and in its container if it has one.";

  private final Class<?> api;

  LocalJvms() throws InputException, IOException {
    URL tools =
        Paths.get(System.getProperty("java.home"), "..", "lib", "tools.jar").toUri().toURL();
    try {
      api = new URLClassLoader(new URL[] {tools}).loadClass(API);
    } catch (ClassNotFoundException e) {
      throw new InputException(
          "This Java runtime cannot attach to a process. Run the command with the java of a JDK.");
    }
  }

  /** The one JVM that runs Bloomgate. No other is attached to in order to find it. */
  long findOnlyOne() throws InputException, ReflectiveOperationException {
    return onlyOne(list(), LocalJvms::mayRunBloomgate);
  }

  /** Even a lone JVM must look like ours, since attaching leaves a JMX connector running in it. */
  static long onlyOne(Map<Long, String> all, Predicate<Long> mayRunBloomgate)
      throws InputException {
    Map<Long, String> found = new TreeMap<>(all);
    found.keySet().removeIf(mayRunBloomgate.negate());
    if (found.size() == 1) {
      return found.keySet().iterator().next();
    } else if (found.size() > 1) {
      throw new InputException("Several JVMs may run Bloomgate. Name one:" + lines(found));
    }
    throw new InputException(
        "No JVM with Bloomgate was found. Name its process id. "
            + WHO_MAY
            + (all.isEmpty() ? "" : " These JVMs are running:" + lines(all)));
  }

  private static String lines(Map<Long, String> jvms) {
    return jvms.entrySet().stream()
        .map(jvm -> "\n  " + jvm.getKey() + " " + jvm.getValue())
        .collect(joining());
  }

  /** Starts the JVM's local JMX connector, as JConsole does, and returns its address. */
  JMXServiceURL connectorOf(long pid)
      throws InputException, IOException, ReflectiveOperationException {
    // Attaching sends SIGQUIT, which ends a process that is not a JVM.
    if (!list().containsKey(pid) && !holds(process(pid).resolve("maps"), "/libjvm.so")) {
      throw new InputException("No JVM has the process id " + pid + ". " + WHO_MAY);
    }
    try {
      Object jvm = api.getMethod("attach", String.class).invoke(null, Long.toString(pid));
      try {
        return new JMXServiceURL((String) api.getMethod("startLocalManagementAgent").invoke(jvm));
      } finally {
        api.getMethod("detach").invoke(jvm);
      }
    } catch (InvocationTargetException e) {
      throw new InputException(
          "Cannot attach to process "
              + pid
              + " ("
              + e.getTargetException().getMessage()
              + "). "
              + WHO_MAY
              + " The JVM needs the module jdk.management.agent, and no"
              + " -XX:+DisableAttachMechanism.");
    }
  }

  /** Each other JVM's main class or jar, without its arguments, which may hold a password. */
  private Map<Long, String> list() throws ReflectiveOperationException {
    Class<?> descriptor = Class.forName(API + "Descriptor", true, api.getClassLoader());
    Map<Long, String> all = new TreeMap<>();
    for (Object jvm : (List<?>) api.getMethod("list").invoke(null)) {
      all.put(
          Long.valueOf((String) descriptor.getMethod("id").invoke(jvm)),
          ((String) descriptor.getMethod("displayName").invoke(jvm)).split(" ", 2)[0]);
    }
    all.remove(Long.valueOf(ManagementFactory.getRuntimeMXBean().getName().split("@", 2)[0]));
    return all;
  }

  /** Linux shows a process's open jars and its threads' names. Elsewhere any JVM may. */
  private static boolean mayRunBloomgate(long pid) {
    Path process = process(pid);
    return !Files.isDirectory(process)
        || anyIn(process.resolve("task"), task -> holds(task.resolve("comm"), "bloomgate-"))
        || anyIn(process.resolve("fd"), LocalJvms::isBloomgateJar);
  }

  private static boolean isBloomgateJar(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().matches(".*/bloomgate[^/]*\\.jar");
    } catch (IOException closed) {
      return false;
    }
  }

  private static Path process(long pid) {
    return Paths.get("/proc", Long.toString(pid));
  }

  private static boolean anyIn(Path directory, Predicate<Path> wanted) {
    try (Stream<Path> files = Files.list(directory)) {
      return files.anyMatch(wanted);
    } catch (IOException | UncheckedIOException deniedOrEnded) {
      return false;
    }
  }

  private static boolean holds(Path file, String text) {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1).contains(text);
    } catch (IOException deniedOrEnded) {
      return false;
    }
  }
}
