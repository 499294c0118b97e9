package io.bloomgate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsPageTest {
  private static final Path PAGE = Path.of("../docs/settings.md");

  @Test
  void listsEveryKeyOnceWithItsDefault() throws Exception {
    var row = Pattern.compile("(?m)^\\| `([^`]+)` \\|(?: `([^`]+)` \\|)?");
    var listed = row.matcher(Files.readString(PAGE)).results();

    assertThat(listed.map(found -> found.group(1) + " = " + found.group(2)))
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Key.values()).map(key -> key.spelling + " = " + key.fallback).toList());
  }

  @Test
  void itsExampleLoads(@TempDir Path directory) throws Exception {
    String example = Files.readString(PAGE).replaceAll("(?s).*?```properties(.*?)```.*", "$1");
    Files.writeString(directory.resolve("bloomgate.properties"), example);

    var sources = new SettingsLoader(new Properties(), Map.of(), directory);

    assertThat(sources.load(null, new Properties()).guards()).hasSize(2);
  }
}
