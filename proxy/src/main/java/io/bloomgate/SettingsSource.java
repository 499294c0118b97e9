package io.bloomgate;

import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsException;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.runtime.Log;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the settings for each new endpoint, from a file that may have changed since start-up. */
final class SettingsSource {
  private final Map<Properties, Settings> lastGood = new ConcurrentHashMap<>();
  private final Map<String, Boolean> enabledAtStart = new ConcurrentHashMap<>();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String file;

  /** The settings of an agent that is not enabled, which hold for every connection. */
  private volatile @Nullable Settings disabled;

  /** Reads the settings of the agent. */
  Settings configure(@Nullable String named) throws SQLException {
    file = named;
    Settings settings = load(new Properties());
    disabled = settings.enabled() ? null : settings;
    return settings;
  }

  Settings load(Properties overrides) throws SQLException {
    Settings settings = disabled;
    if (settings != null) {
      return settings;
    }
    try {
      settings = read(overrides);
    } catch (SettingsException e) {
      settings = lastGood.get(overrides);
      if (settings == null) {
        throw new SQLNonTransientConnectionException(e.getMessage(), "08001", e);
      }
      warnOnce(e.getMessage() + " New connections get the settings that were read before.");
      return settings;
    }
    if (settings.source() != null) {
      lastGood.put(overrides, settings);
    }
    Path logFile = settings.logFile();
    if (logFile != null && settings.enabled()) {
      LogDestination.file(logFile);
    }
    List<String> unknown = settings.unknownVariables();
    if (!unknown.isEmpty()) {
      warnOnce(
          "ignoring environment variables that are no settings: " + String.join(", ", unknown));
    }
    return settings;
  }

  /**
   * A file keeps the {@code enabled} that it had first. Otherwise some connections would be wrapped
   * and some not, and keys written through the latter would read as absent.
   */
  private Settings read(Properties overrides) throws SettingsException {
    Settings settings = SettingsLoader.read(file, overrides);
    String source = settings.source();
    boolean overridden =
        overrides.keySet().stream()
            .anyMatch(key -> key.toString().trim().matches("(?i)(bloomgate\\.)?enabled"));
    Boolean first =
        (source == null || overridden)
            ? null
            : enabledAtStart.putIfAbsent(source, settings.enabled());
    if (first == null || first == settings.enabled()) {
      return settings;
    }
    Properties pinned = Origin.copy(overrides, key -> true);
    pinned.setProperty("enabled", first.toString());
    return SettingsLoader.read(file, pinned);
  }

  private void warnOnce(String warning) {
    if (warned.add(warning)) {
      Log.warn(warning);
    }
  }

  void forget() {
    lastGood.clear();
  }
}
