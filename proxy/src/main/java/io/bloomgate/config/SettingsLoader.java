package io.bloomgate.config;

import static java.util.stream.Collectors.toList;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The places that settings come from, and their order. */
public final class SettingsLoader {
  /** The property that names the file. It has the prefix of a setting, but is not one. */
  private static final String CONFIG = "config";

  private final Map<String, String> system;
  private final Map<String, String> environment;
  private final Path workingDirectory;

  SettingsLoader(Properties system, Map<String, String> environment, Path workingDirectory) {
    this(copy(system), environment, workingDirectory);
  }

  private SettingsLoader(
      Map<String, String> system, Map<String, String> environment, Path workingDirectory) {
    this.system = system;
    this.system.keySet().removeIf(key -> !Entry.hasPrefix(key));
    this.environment = environment;
    this.workingDirectory = workingDirectory;
  }

  /**
   * Reads the file, then the environment, then the system properties {@code bloomgate.*}, then the
   * overrides.
   *
   * @param file the file to read, or null to search for one; finding none is no error
   * @param overrides nothing but settings, each with or without the prefix {@code bloomgate.}
   */
  public static Settings read(@Nullable String file, Properties overrides)
      throws SettingsException {
    return new SettingsLoader(System.getProperties(), System.getenv(), Paths.get(""))
        .load(file, overrides);
  }

  Settings load(@Nullable String argument, Properties overrides) throws SettingsException {
    Map<String, String> connection = copy(overrides);
    try {
      SettingsFile file =
          firstNamed(
              argument, config(connection), config(system), environment.get("BLOOMGATE_CONFIG"));
      return with(file, connection);
    } catch (SettingsException e) {
      // Switching Bloomgate off must work when its other settings are what is broken.
      Settings alone =
          new SettingsLoader(onlyEnabled(system), onlyEnabled(environment), workingDirectory)
              .with(null, onlyEnabled(connection));
      if (alone.enabled()) {
        throw e;
      }
      return alone;
    }
  }

  private Settings with(@Nullable SettingsFile file, Map<String, String> connection)
      throws SettingsException {
    List<Entry> inFile = file == null ? Collections.emptyList() : PropertiesSyntax.read(file);
    List<Entry> inSystem = entries("system property ", system);
    List<Entry> inConnection = entries("connection property ", connection);
    Variables variables =
        new Variables(
            environment,
            Stream.of(inFile, inSystem, inConnection).flatMap(List::stream).collect(toList()));
    Entries entries = new Entries(environment::get);
    Stream.of(inFile, variables.entries, inSystem, inConnection).forEach(entries::override);
    return new Settings(
        file, entries, variables.unknown, changed -> with(changed, connection).mode());
  }

  private static Map<String, String> onlyEnabled(Map<String, String> source) {
    Map<String, String> kept = new TreeMap<>(source);
    kept.keySet().removeIf(key -> !key.matches("(?i)(bloomgate[._])?enabled"));
    return kept;
  }

  private @Nullable SettingsFile firstNamed(@Nullable String... names) throws SettingsException {
    for (String name : names) {
      if (name != null && !Spelling.trim(name).isEmpty()) {
        return SettingsFile.named(name);
      }
    }
    return SettingsFile.search(workingDirectory);
  }

  private static @Nullable String config(Map<String, String> properties) {
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (isConfig(property.getKey())) {
        return property.getValue();
      }
    }
    return null;
  }

  private static boolean isConfig(String key) {
    return Entry.withoutPrefix(key).equalsIgnoreCase(CONFIG);
  }

  private static List<Entry> entries(String kind, Map<String, String> properties)
      throws SettingsException {
    List<Entry> entries = new ArrayList<>();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      String key = property.getKey();
      if (isConfig(key)) {
        continue;
      }
      if (Spelling.isNear(Entry.withoutPrefix(key), CONFIG)) {
        throw Entry.unknown(kind + key, Entry.withoutPrefix(key), CONFIG);
      }
      entries.add(new Entry(kind + key, key, property.getValue()));
    }
    return entries;
  }

  /** Takes the defaults too, and values that were put as numbers, which getProperty hides. */
  private static Map<String, String> copy(Properties properties) {
    Map<String, String> copy = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      copy.put(key, properties.getProperty(key, ""));
    }
    properties.forEach((key, value) -> copy.put(key.toString(), value.toString()));
    return copy;
  }
}
