package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/** The lists in {@code src/test/resources/released}, of what users may already depend on. */
public final class Released {
  private Released() {}

  public static String text(String file) throws IOException {
    try (InputStream in = Released.class.getResourceAsStream("/released/" + file)) {
      assertThat(in).as(file).isNotNull();
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  public static List<String> lines(String file) throws IOException {
    List<String> lines = text(file).lines().toList();
    assertThat(lines).as(file).isNotEmpty();
    return lines;
  }

  /**
   * Asserts that every line of the list is still there. Leaves the present lines in {@code
   * target/released}, from where a release copies them over the list.
   */
  public static void assertKept(String file, Collection<String> present) throws IOException {
    Path directory = Files.createDirectories(Path.of("target", "released"));
    Files.write(directory.resolve(file), new TreeSet<>(present));
    assertThat(lines(file).stream().filter(line -> !present.contains(line)))
        .as("released in %s, and now gone or changed", file)
        .isEmpty();
  }
}
