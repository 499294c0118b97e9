package io.bloomgate.config;

import static java.util.Collections.singletonList;

import java.util.Collections;

/** The settings that advice would have an operator paste. */
public final class ProposedSettings {
  private ProposedSettings() {}

  /** One guard on this key, and every default. No file, property or variable is read. */
  public static Settings guarding(String key) throws SettingsException {
    Entries entries = new Entries(variable -> null);
    entries.override(singletonList(new Entry("advice", Key.COLUMN.spelledFor("proposed"), key)));
    return new Settings(null, entries, Collections.emptyList(), file -> Mode.ON);
  }
}
