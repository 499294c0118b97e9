package io.bloomgate.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Where the jars of a test application come from, and a way to make new ones. */
final class Jars {
  static final Path AGENT = built("target/bloomgate-agent.jar");
  static final Path DRIVER = built("../proxy/target/bloomgate-driver.jar");
  static final Path JAVA_8_CLASSES = built("target/java-8-classes");
  static final Path TEST_CLASSES = built("target/test-classes");

  private final Map<String, byte[]> entries = new LinkedHashMap<>();

  private static Path built(String path) {
    return Path.of(path).toAbsolutePath().normalize();
  }

  static List<Path> all() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar"))
        .map(Path::of)
        .toList();
  }

  /** These artifacts, in the versions on the tests' own class path. */
  static List<Path> of(String... artifacts) {
    return Arrays.stream(artifacts)
        .map(
            artifact ->
                all().stream()
                    .filter(jar -> jar.getFileName().toString().matches(artifact + "-[\\d.]+jar"))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError(artifact + " is not on the class path")))
        .toList();
  }

  /** The versions that the build copies aside: older ones, and other agents. */
  static List<Path> other(String... artifacts) {
    return Arrays.stream(artifacts)
        .map(name -> built("target/other-jars/" + name + ".jar"))
        .toList();
  }

  /** The four supported drivers. H2 left Java 8 behind after 2.2. */
  static List<Path> drivers(Jdk jdk) {
    return Stream.concat(
            (jdk == Jdk.JDK8 ? other("h2") : of("h2")).stream(),
            of("postgresql", "mariadb-java-client", "mysql-connector-j").stream())
        .toList();
  }

  Jars add(String name, byte[] content) {
    entries.put(name, content);
    return this;
  }

  Jars add(String name, String text) {
    return add(name, text.getBytes(UTF_8));
  }

  Jars addJars(String folder, List<Path> jars) throws IOException {
    for (Path jar : jars) {
      add(folder + jar.getFileName(), Files.readAllBytes(jar));
    }
    return this;
  }

  /** Adds the test applications' classes in {@code com.example.NAME} for each name. */
  Jars addPackages(String folder, String... names) throws IOException {
    for (String name : names) {
      String path = "com/example/" + name + "/";
      try (Stream<Path> files = Files.list(TEST_CLASSES.resolve(path))) {
        for (Path file : files.toList()) {
          add(folder + path + file.getFileName(), Files.readAllBytes(file));
        }
      }
    }
    return this;
  }

  /** Writes it uncompressed and with folder entries, as Spring Boot needs. */
  Path writeTo(Path file) throws IOException {
    Set<String> folders = new LinkedHashSet<>();
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        String name = entry.getKey();
        for (int end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) {
          if (folders.add(name.substring(0, end + 1))) {
            store(zip, name.substring(0, end + 1), new byte[0]);
          }
        }
        store(zip, name, entry.getValue());
      }
    }
    return file;
  }

  private static void store(ZipOutputStream zip, String name, byte[] content) throws IOException {
    CRC32 crc = new CRC32();
    crc.update(content);
    ZipEntry entry = new ZipEntry(name);
    entry.setMethod(ZipEntry.STORED);
    entry.setSize(content.length);
    entry.setCrc(crc.getValue());
    zip.putNextEntry(entry);
    zip.write(content);
  }
}
