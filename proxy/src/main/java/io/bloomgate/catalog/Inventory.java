package io.bloomgate.catalog;

import io.bloomgate.sql.Name;
import io.bloomgate.sql.Write;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects of one database, as a dialect's reader lists them for a {@link Catalog}. */
public final class Inventory {
  /** The schema of the built-in routines that no schema name reaches. */
  public static final String BUILT_IN = "";

  public final Casing tableCasing;
  public final Casing columnCasing;

  /** What may run though no statement names it: events, operators, casts, domain checks. */
  public final List<Effect> ambient = new ArrayList<>();

  /** Relations and routines by the key of their name, then by the key of their schema. */
  private final Map<String, Map<String, Relation>> relations = new HashMap<>();

  private final Map<String, Map<String, Effect>> routines = new HashMap<>();

  /** What runs with each piece of DDL, as PostgreSQL's event triggers do. */
  public final Effect onDdl = new Effect("DDL", "", false);

  /** By their keys, the names of the routines that did not come with the server. */
  public final Set<String> userRoutines = new HashSet<>();

  private final List<Effect> effects = new ArrayList<>();
  private final Set<String> harmless;

  public Inventory(Casing tableCasing, Casing columnCasing, Set<String> harmless) {
    this.tableCasing = tableCasing;
    this.columnCasing = columnCasing;
    this.harmless = new HashSet<>(harmless);
    register(onDdl);
  }

  public boolean isVouched(@Nullable String schema, String name) {
    return !harmless.isEmpty()
        && (harmless.contains(name.toLowerCase(Locale.ROOT))
            || (schema != null
                && harmless.contains((schema + "." + name).toLowerCase(Locale.ROOT))));
  }

  public Effect effect(String kind, String schema, String name) {
    return register(new Effect(kind + " " + name, name, isVouched(schema, name)));
  }

  private Effect register(Effect effect) {
    effects.add(effect);
    return effect;
  }

  public Relation addRelation(String kind, String schema, String name) {
    return relations
        .computeIfAbsent(tableCasing.key(name), k -> new HashMap<>(2))
        .computeIfAbsent(
            tableCasing.key(schema),
            k ->
                new Relation(
                    schema,
                    name,
                    effect(kind, schema, name),
                    effect(kind, schema, name),
                    effect(kind, schema, name),
                    effect(kind, schema, name)));
  }

  /**
   * Returns the one effect of all routines of this name: SQL text does not tell overloads apart.
   */
  public Effect addRoutine(String schema, String name) {
    return routines
        .computeIfAbsent(Casing.ANY_CASE.key(name), k -> new HashMap<>(2))
        .computeIfAbsent(Casing.ANY_CASE.key(schema), k -> effect("routine", schema, name));
  }

  public Effect addUserRoutine(String schema, String name) {
    userRoutines.add(Casing.ANY_CASE.key(name));
    return addRoutine(schema, name);
  }

  /** Adds the harmless built-in functions that a resource file lists. */
  public void addBuiltIns(Class<?> owner, String resource) {
    try (InputStream in = owner.getResourceAsStream(resource);
        BufferedReader text =
            new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8))) {
      text.lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .flatMap(line -> Arrays.stream(line.split(" ", -1)))
          .forEach(name -> addRoutine(BUILT_IN, name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds a trigger that fires on the given uses of its table. */
  public Trigger addTrigger(
      Relation table, String name, boolean bodyVouched, List<Effect> firesOn) {
    boolean vouched = bodyVouched || isVouched(table.schema, name);
    Effect effect = register(new Effect("trigger " + name + " on " + table.name, name, vouched));
    firesOn.forEach(use -> use.leadsTo(effect));
    Trigger trigger = new Trigger(effect, vouched, firesOn);
    table.triggers.add(trigger);
    return trigger;
  }

  /** Finds a relation by its stored names. Null if it was created after they were listed. */
  public @Nullable Relation relation(String schema, String name) {
    return relations
        .getOrDefault(tableCasing.key(name), Collections.emptyMap())
        .get(tableCasing.key(schema));
  }

  public Stream<Relation> relations() {
    return relations.values().stream().flatMap(bySchema -> bySchema.values().stream());
  }

  /** Every relation that the name could mean. */
  public Collection<Relation> relations(Name name) {
    return meanings(relations, name, tableCasing);
  }

  /** Every routine that the name could mean. */
  public Collection<Effect> routines(Name name) {
    return meanings(routines, name, Casing.ANY_CASE);
  }

  private static <T> Collection<T> meanings(
      Map<String, Map<String, T>> index, Name name, Casing casing) {
    Map<String, T> bySchema = index.getOrDefault(casing.key(name.simple), Collections.emptyMap());
    if (name.schema == null) {
      return bySchema.values();
    }
    T found = bySchema.get(casing.key(name.schema));
    return found == null ? Collections.emptyList() : Collections.singletonList(found);
  }

  /** The hazard of a name that the catalog lacks, unless the {@code harmless} setting lists it. */
  public @Nullable Hazard unknown(String kind, Name name) {
    String schema = name.schema == null ? null : name.schema.text;
    // MySQL takes the information schema's names in any case, and nothing can be added to it.
    boolean system =
        columnCasing == Casing.ANY_CASE && "information_schema".equalsIgnoreCase(schema);
    return system || isVouched(schema, name.simple.text)
        ? null
        : new Hazard(
            kind + " " + name + ", which the catalog does not show", name.toString(), true);
  }

  /** Resolves the names that definitions use and spreads the hazards. Add nothing afterwards. */
  public void complete() {
    for (Effect effect : effects) {
      for (Name name : effect.reads) {
        Stream<Effect> reads = relations(name).stream().map(relation -> relation.read);
        link(effect, "table", name, reads.collect(Collectors.toList()));
      }
      for (Write write : effect.writes) {
        link(
            effect,
            "table",
            write.table,
            relations(write.table).stream()
                .map(table -> table.on(write.kind))
                .collect(Collectors.toList()));
      }
      for (Name name : effect.calls) {
        link(effect, "routine", name, routines(name));
      }
    }
    Effect.spread(effects);
  }

  private void link(Effect from, String kind, Name name, Collection<Effect> meanings) {
    meanings.forEach(from::leadsTo);
    Hazard unknown = meanings.isEmpty() ? unknown(kind, name) : null;
    if (unknown != null) {
      from.taint(new Hazard(unknown.reason + ", through " + from.label, unknown.vouch, false));
    }
  }
}
