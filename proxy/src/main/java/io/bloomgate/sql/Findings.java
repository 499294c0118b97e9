package io.bloomgate.sql;

import static java.util.Collections.unmodifiableList;
import static java.util.Collections.unmodifiableSet;

import io.bloomgate.sql.Definition.Kind;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A plan in the making. */
final class Findings {
  final Set<Name> reads = new LinkedHashSet<>();
  final Set<Name> readsIfPresent = new LinkedHashSet<>();
  final Set<Name> calls = new LinkedHashSet<>();
  final List<Write> writes = new ArrayList<>();
  final List<Definition> definitions = new ArrayList<>();
  final List<Control> controls = new ArrayList<>();
  boolean callsProcedure;
  boolean hidesErrors;
  boolean restartsGenerators;

  /** In a routine's body, SELECT INTO sets variables. */
  boolean inRoutine;

  private @Nullable String unknown;

  void unknown(String what) {
    unknown = unknown == null ? what : unknown;
  }

  void control(Control.Kind kind) {
    controls.add(new Control(kind));
  }

  void define(Kind kind, @Nullable Name table) {
    definitions.add(new Definition(kind, table));
  }

  void createTable(Name table, boolean temporary) {
    boolean inTemporarySchema =
        table.schema != null && Chars.upper(table.schema.text).startsWith("PG_TEMP");
    define(temporary || inTemporarySchema ? Kind.CREATE_TEMPORARY_TABLE : Kind.CREATE_TABLE, table);
  }

  /** Whether the text does nothing but read and call. */
  boolean onlyReads() {
    return unknown == null && writes.isEmpty() && definitions.isEmpty() && controls.isEmpty();
  }

  Plan toPlan(int parameters, @Nullable Lookup lookup) {
    return new Plan(
        parameters,
        unknown,
        lookup,
        unmodifiableSet(reads),
        unmodifiableSet(readsIfPresent),
        unmodifiableSet(calls),
        callsProcedure,
        hidesErrors,
        restartsGenerators,
        unmodifiableList(writes),
        unmodifiableList(definitions),
        unmodifiableList(controls));
  }
}
