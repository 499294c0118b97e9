package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one SET list into a write for each table that it may change. */
final class Assignments {
  private final Walk walk;
  private final List<TableReference> targets;
  private final Map<Name, Map<Identifier, List<Source>>> assigned = new LinkedHashMap<>();

  private Sources.Scope others = Sources.STANDING_ALONE;
  private boolean unclear;

  /** The row that an upsert tried to insert, by column. */
  private @Nullable Map<String, Source> proposed;

  private @Nullable Identifier proposedName;

  Assignments(Walk walk, List<TableReference> targets) {
    this.walk = walk;
    this.targets = targets;
  }

  /** A column's name may not mean what it would in the target or the proposed row alone. */
  void namesAreUnclear() {
    unclear = true;
  }

  void alsoSees(Sources.Scope scope) {
    others = scope;
  }

  void proposedAs(Identifier name) {
    proposedName = name;
  }

  void proposes(Write insert, Tokens tokens) {
    Map<String, Source> row = new HashMap<>();
    for (int i = 0; insert.columns != null && i < insert.columns.size(); i++) {
      row.put(tokens.columnKey(insert.columns.get(i)), insert.sources.get(i));
    }
    proposed = row;
  }

  /** The tables that a qualifier may mean: at least one. */
  static List<TableReference> named(Identifier name, List<TableReference> tables, Tokens tokens) {
    tokens.spend(tables.size());
    List<TableReference> named = new ArrayList<>();
    for (TableReference table : tables) {
      if (table.exposed.resembles(name)) {
        named.add(table);
      }
    }
    require(!named.isEmpty());
    return named;
  }

  List<Write> read(Span list, Write.Kind kind) {
    for (Span assignment : list.split()) {
      Span target = assignment.until("=", ":=");
      assignment.skip();
      walk.expressions(assignment);
      if (target.startsWith("(")) {
        assignRow(target.inside().split(), assignment, kind);
        target.expectEnd();
      } else {
        assign(target, assignment, kind);
      }
    }
    require(!assigned.isEmpty());
    List<Write> writes = new ArrayList<>();
    assigned.forEach(
        (table, columns) -> {
          List<Source> sources = new ArrayList<>();
          columns.values().forEach(all -> sources.add(Sources.anyOf(all, list.tokens)));
          writes.add(Write.of(table, kind, new ArrayList<>(columns.keySet()), sources));
        });
    return writes;
  }

  private void assignRow(List<Span> columns, Span row, Write.Kind kind) {
    row.accept("ROW");
    List<Span> values = new ArrayList<>();
    if (row.startsWith("(")) {
      Span inside = row.inside();
      values = row.isEmpty() && !inside.startsQuery() ? inside.split() : values;
    }
    for (int i = 0; i < columns.size(); i++) {
      assign(columns.get(i), values.size() == columns.size() ? values.get(i) : null, kind);
    }
  }

  private void assign(Span target, @Nullable Span value, Write.Kind kind) {
    List<Identifier> path = target.path();
    // PostgreSQL's a.b is a field of the column a; for the others it is a column of the table a.
    boolean qualified = path.size() > 1 && !target.isFamily(Family.POSTGRESQL);
    Identifier column = path.get(qualified ? path.size() - 1 : 0);
    Identifier qualifier = qualified ? path.get(path.size() - 2) : null;
    require(target.isEmpty() || target.startsWith("["));
    walk.expressions(target);
    boolean whole = target.isEmpty() && (qualified || path.size() == 1);
    Source source;
    if (!whole || value == null) {
      source = Source.COMPUTED;
    } else if (kind == Write.Kind.INSERT) {
      source = Sources.read(value, Sources.STANDING_ALONE);
    } else {
      source = Sources.read(value, term -> resolve(term, qualifier, column, target.tokens));
    }
    target.tokens.spend(targets.size());
    for (TableReference table :
        qualifier == null || targets.size() == 1
            ? targets
            : named(qualifier, targets, target.tokens)) {
      assigned
          .computeIfAbsent(table.name, name -> new LinkedHashMap<>())
          .computeIfAbsent(column, name -> new ArrayList<>())
          .add(source);
    }
  }

  /** What a column, or MySQL's VALUES(column), on the right of {@code column =} stands for. */
  private Source resolve(
      Term term, @Nullable Identifier qualifier, Identifier column, Tokens tokens) {
    boolean viaValues = term.kind == Term.Kind.CALL;
    List<Identifier> path = viaValues ? term.operands.get(0).path : term.path;
    String key = tokens.columnKey(column);
    // Another column's type may have cut or rounded the value on its way.
    if (path.size() <= 2 && key.equals(tokens.columnKey(path.get(path.size() - 1)))) {
      Identifier owner = path.size() == 2 ? path.get(0) : null;
      if (viaValues || (!unclear && tokens.isSameTable(owner, proposedName))) {
        // Only the catalog tells a column's position, its default and its triggers.
        return proposed == null
            ? Source.COMPUTED
            : Source.anyOf(
                Arrays.asList(Source.PROPOSED, proposed.getOrDefault(key, Source.PROPOSED)));
      }
      Identifier own = targets.size() == 1 ? targets.get(0).exposed : qualifier;
      if (owner == null ? !unclear && qualifierFits(qualifier) : tokens.isSameTable(owner, own)) {
        return Source.UNCHANGED;
      }
    }
    return others.resolve(term);
  }

  private boolean qualifierFits(@Nullable Identifier qualifier) {
    return qualifier == null || targets.size() == 1;
  }
}
