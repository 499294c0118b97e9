package io.bloomgate.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The entries in force, after later sources have overridden earlier ones. */
final class Entries {
  private final Function<String, @Nullable String> environment;
  private final Map<String, List<Entry>> byKey = new LinkedHashMap<>();
  private final Map<String, Entry> firstOfGuard = new LinkedHashMap<>();

  Entries(Function<String, @Nullable String> environment) {
    this.environment = environment;
  }

  void override(List<Entry> source) {
    Map<String, List<Entry>> added = new LinkedHashMap<>();
    for (Entry entry : source) {
      added.computeIfAbsent(id(entry.key, entry.guard), id -> new ArrayList<>()).add(entry);
      if (entry.key.isOfGuard()) {
        firstOfGuard.putIfAbsent(Spelling.lower(entry.guard), entry);
      }
    }
    byKey.putAll(added);
  }

  /** Returns the entry that first mentions each guard, and so decides the case of its name. */
  Collection<Entry> guards() {
    return firstOfGuard.values();
  }

  /** Reads a general key that has no default. */
  <T> @Nullable T optional(Key key, Function<String, T> parser) throws SettingsException {
    return optional(key, "", parser);
  }

  /** Reads a key that has no default. An empty value unsets it. */
  <T> @Nullable T optional(Key key, String guard, Function<String, T> parser)
      throws SettingsException {
    List<Entry> entries = find(key, guard);
    if (entries.isEmpty()) {
      return null;
    }
    Entry first = entries.get(0);
    T value = first.parse(parser, environment);
    for (Entry repeat : entries.subList(1, entries.size())) {
      if (!Objects.equals(value, repeat.parse(parser, environment))) {
        throw repeat.error("it has a different value at " + first.origin + ". Keep one of them.");
      }
    }
    return value;
  }

  /** Reads a general key that has a default. */
  <T> T get(Key key, Function<String, T> parser) throws SettingsException {
    return get(key, "", parser);
  }

  /** Reads a key that has a default. */
  <T> T get(Key key, String guard, Function<String, T> parser) throws SettingsException {
    T value = optional(key, guard, parser);
    if (value != null) {
      return value;
    }
    List<Entry> empty = find(key, guard);
    if (!empty.isEmpty()) {
      throw empty.get(0).error("it has no value. Give one, or remove it for " + key.fallback + ".");
    }
    return parser.apply(Objects.requireNonNull(key.fallback));
  }

  List<Entry> find(Key key, String guard) {
    return byKey.getOrDefault(id(key, guard), Collections.emptyList());
  }

  private static String id(Key key, String guard) {
    return key.spelledFor(Spelling.lower(guard));
  }
}
