package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.bloomgate.sql.Syntax.Family;
import io.bloomgate.sql.Write.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads INSERT, REPLACE, UPDATE, DELETE and MERGE. Every token is either understood here or handed
 * to the walk.
 */
final class Changes {
  private final Walk walk;
  private final Findings found;

  Changes(Walk walk, Findings found) {
    this.walk = walk;
    this.found = found;
  }

  /**
   * Whether a change starts here. INSERT and REPLACE are also functions, and some servers allow all
   * five words as column names.
   */
  static boolean startAt(Span sql) {
    return sql.isAnyOf("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE")
        && (sql.isName(1) || (sql.startsWith("UPDATE", "(") && sql.isFamily(Family.MYSQL)));
  }

  /**
   * Reads one change.
   *
   * @param alone whether it is the whole text, so that the update count is its own
   */
  void read(Span sql, boolean alone) {
    if (sql.accept("UPDATE")) {
      update(sql);
    } else if (sql.accept("DELETE")) {
      delete(sql, alone);
    } else if (sql.accept("MERGE")) {
      merge(sql);
    } else {
      boolean replaces = sql.startsWith("REPLACE");
      sql.skip();
      insert(sql, replaces);
    }
  }

  private void insert(Span sql, boolean replaces) {
    sql.skipAll("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE");
    require(sql.accept("INTO") || sql.isFamily(Family.MYSQL));
    TableReference table =
        new TableReference(sql.name(), sql.accept("AS") ? sql.identifier() : null);
    if (sql.accept("PARTITION")) {
      sql.parenthesised();
    }
    List<Identifier> columns = columnList(sql);
    Span rows = sql.until(Changes::endsRows);
    Assignments onConflict = new Assignments(walk, singletonList(table));
    Span rowAlias = rows.copy();
    if (rows.isAnyOf("VALUES", "VALUE", "SET") && sql.isFamily(Family.MYSQL)) {
      rows = rowAlias.until("AS");
      if (rowAlias.accept("AS")) {
        onConflict.proposedAs(rowAlias.identifier());
        if (rowAlias.startsWith("(") && !Objects.equals(columnList(rowAlias), columns)) {
          onConflict.namesAreUnclear();
        }
        rowAlias.expectEnd();
      }
    }
    Write insert;
    if (rows.accept("SET")) {
      insert = new Assignments(walk, singletonList(table)).read(rows, Kind.INSERT).get(0);
    } else {
      insert = insertRows(table.name, columns, rows, Sources.STANDING_ALONE);
    }
    found.writes.add(insert);
    if (replaces) {
      found.writes.add(Write.delete(table.name, null));
      if (sql.isFamily(Family.H2)) {
        found.writes.add(insert.asUpdate());
      }
    }
    onConflict.proposes(insert, sql.tokens);
    conflict(sql, onConflict, insert);
    require(sql.isEmpty() || sql.accept("RETURNING"));
    walk.expressions(sql);
  }

  private static boolean endsRows(Span sql) {
    return sql.startsWith("ON", "DUPLICATE", "KEY")
        || (sql.startsWith("ON", "CONFLICT") && !sql.isFamily(Family.MYSQL))
        || (sql.startsWith("RETURNING") && sql.startsClause());
  }

  private void conflict(Span sql, Assignments assignments, Write insert) {
    if (sql.accept("ON", "DUPLICATE", "KEY", "UPDATE")) {
      for (Write update : assignments.read(sql.until("RETURNING"), Kind.UPDATE)) {
        found.writes.add(update.insteadOf(insert));
      }
    } else if (sql.accept("ON", "CONFLICT")) {
      Map<Identifier, List<Value>> conflicting = new HashMap<>();
      if (sql.accept("ON", "CONSTRAINT")) {
        sql.identifier();
      } else if (sql.startsWith("(")) {
        conflicting = proposedValues(sql.copy().inside(), insert);
        walk.expressions(sql.inside());
        require(sql.isAnyOf("WHERE", "DO"));
        walk.expressions(sql.until("DO"));
      }
      if (!sql.accept("DO", "NOTHING")) {
        sql.expect("DO", "UPDATE", "SET");
        assignments.proposedAs(new Identifier("excluded", false));
        for (Write update : assignments.read(sql.until("WHERE", "RETURNING"), Kind.UPDATE)) {
          found.writes.add(update.where(conflicting).insteadOf(insert));
        }
        walk.expressions(sql.until("RETURNING"));
      }
    }
  }

  /** A row that conflicts on plain columns holds the values that the INSERT proposed for them. */
  private static Map<Identifier, List<Value>> proposedValues(Span target, Write insert) {
    Map<Identifier, List<Value>> values = new HashMap<>();
    for (Span column : target.split()) {
      int index =
          column.size() == 1 && column.isName(0) && insert.columns != null
              ? insert.columns.indexOf(column.identifier())
              : -1;
      Source source = index < 0 ? Source.COMPUTED : insert.sources.get(index);
      if (insert.columns != null
          && !source.computed
          && !source.usesDefault
          && source.formulas.isEmpty()) {
        values.put(insert.columns.get(index), source.values);
      }
    }
    return values;
  }

  private static @Nullable List<Identifier> columnList(Span sql) {
    if (!sql.startsWith("(") || sql.word(1).equals("(") || sql.copy().inside().startsQuery()) {
      return null;
    }
    List<Identifier> columns = new ArrayList<>();
    for (Span column : sql.inside().split()) {
      List<Identifier> path = column.path();
      // For PostgreSQL a.b is a field of the column a; for the others, a column of the table a.
      require(column.isEmpty() && (path.size() == 1 || !sql.isFamily(Family.POSTGRESQL)));
      columns.add(path.get(path.size() - 1));
    }
    // MySQL's empty list is the same as none.
    return columns.isEmpty() ? null : columns;
  }

  private Write insertRows(
      Name table, @Nullable List<Identifier> columns, Span rows, Sources.Scope scope) {
    boolean overridden = rows.accept("OVERRIDING", "USER", "VALUE");
    rows.accept("OVERRIDING", "SYSTEM", "VALUE");
    if (rows.accept("DEFAULT", "VALUES")) {
      rows.expectEnd();
      return Write.of(table, Kind.INSERT, emptyList(), emptyList());
    }
    Rows read = Rows.read(rows, scope);
    if (rows.accept("VALUE")) {
      walk.expressions(rows);
    } else {
      require(!Changes.startAt(rows));
      walk.statement(rows);
    }
    if (overridden || (columns == null && read == null)) {
      return Write.unreadableInsert(table);
    }
    if (read != null && (columns == null || columns.size() == read.sources.size())) {
      Write insert = Write.of(table, Kind.INSERT, columns, read.sources).inRows(read.each);
      return read.repeat ? insert.repeated() : insert;
    }
    return Write.computed(table, Kind.INSERT, columns == null ? emptyList() : columns);
  }

  private void update(Span sql) {
    List<TableReference> targets;
    if (sql.isFamily(Family.MYSQL)) {
      sql.skipAll("LOW_PRIORITY", "IGNORE");
      targets = walk.tables(sql.until("SET"));
    } else {
      targets = singletonList(target(sql));
    }
    sql.expect("SET");
    Span list = sql.until("FROM", "WHERE", "RETURNING", "ORDER", "LIMIT");
    Assignments assignments = new Assignments(walk, targets);
    if (sql.startsWith("FROM") && !sql.isFamily(Family.POSTGRESQL)) {
      assignments.namesAreUnclear();
    }
    Span where = sql.copy();
    where.until("WHERE");
    Map<Identifier, List<Value>> conditions =
        targets.size() == 1 && where.accept("WHERE")
            ? Lookups.equalities(targets.get(0), where.until("RETURNING", "ORDER", "LIMIT"))
            : Collections.emptyMap();
    for (Write update : assignments.read(list, Kind.UPDATE)) {
      found.writes.add(update.where(conditions));
    }
    walk.expressions(sql);
  }

  private TableReference target(Span sql) {
    TableReference target = TableReference.read(sql);
    found.reads.add(target.name);
    // PostgreSQL turns an UPDATE of pg_settings into SET.
    if (Chars.upper(target.name.simple.text).equals("PG_SETTINGS")) {
      found.control(Control.Kind.SESSION);
    }
    return target;
  }

  private void delete(Span sql, boolean alone) {
    if (sql.isFamily(Family.MYSQL)) {
      sql.skipAll("LOW_PRIORITY", "QUICK");
      // DELETE IGNORE may leave some of a key's rows, so a counting filter must not forget the key.
      alone &= !sql.startsWith("IGNORE");
      sql.skipAll("LOW_PRIORITY", "QUICK", "IGNORE");
      Span ahead = sql.copy();
      boolean fromFirst = ahead.accept("FROM");
      Span targets = ahead.until(fromFirst ? "USING" : "FROM");
      if (!ahead.isEmpty()) {
        ahead.skip();
        deleteFromSeveral(targets, walk.tables(ahead));
        return;
      }
    }
    sql.accept("FROM");
    TableReference target = target(sql);
    Match by = null;
    if (sql.accept("USING")) {
      walk.tables(sql);
    } else {
      require(sql.isEmpty() || sql.isAnyOf("WHERE", "RETURNING", "ORDER", "LIMIT", "FETCH"));
      walk.expressions(sql);
      by = alone && sql.accept("WHERE") ? Lookups.deletedKey(target, sql) : null;
    }
    found.writes.add(Write.delete(target.name, by));
  }

  private void deleteFromSeveral(Span targets, List<TableReference> tables) {
    for (Span target : targets.split()) {
      Identifier name = Name.of(target.path()).simple;
      target.accept(".", "*");
      target.expectEnd();
      for (TableReference table : Assignments.named(name, tables, target.tokens)) {
        found.writes.add(Write.delete(table.name, null));
      }
    }
  }

  private void merge(Span sql) {
    sql.expect("INTO");
    Name name = TableReference.readName(sql);
    TableReference table = new TableReference(name, sql.startsWith("KEY") ? null : sql.alias());
    found.reads.add(name);
    if (!sql.accept("USING")) {
      require(sql.isFamily(Family.H2));
      List<Identifier> columns = columnList(sql);
      if (sql.accept("KEY")) {
        sql.parenthesised();
      }
      Write insert = insertRows(name, columns, sql, Sources.STANDING_ALONE);
      found.writes.add(insert);
      found.writes.add(insert.asUpdate());
      return;
    }
    Span source = sql.until(Changes::endsMergeClause);
    walk.tables(source);
    Sources.Scope scope = Rows.scopeOf(source, table.exposed);
    do {
      sql.expect("WHEN");
      Span condition = sql.until(Changes::endsMergeCondition);
      walk.expressions(condition);
      sql.expect("THEN");
      mergeAction(table, sql.until(Changes::endsMergeClause), scope);
    } while (sql.startsWith("WHEN"));
    walk.expressions(sql);
  }

  private void mergeAction(TableReference table, Span sql, Sources.Scope scope) {
    if (sql.accept("UPDATE", "SET")) {
      Assignments assignments = new Assignments(walk, singletonList(table));
      assignments.namesAreUnclear();
      assignments.alsoSees(scope);
      found.writes.addAll(assignments.read(sql.until("WHERE"), Kind.UPDATE));
    } else if (sql.accept("INSERT")) {
      List<Identifier> columns = columnList(sql);
      found.writes.add(insertRows(table.name, columns, sql.until("WHERE"), scope).repeated());
    } else if (sql.accept("DELETE")) {
      found.writes.add(Write.delete(table.name, null));
    } else {
      sql.expect("DO", "NOTHING");
    }
    require(
        sql.isEmpty()
            || (sql.startsWith("WHERE") && sql.copy().until("DELETE").size() == sql.size()));
    walk.expressions(sql);
  }

  private static boolean endsMergeClause(Span sql) {
    return sql.startsWith("WHEN", "MATCHED")
        || sql.startsWith("WHEN", "NOT", "MATCHED")
        || (sql.startsWith("RETURNING") && sql.isFamily(Family.POSTGRESQL));
  }

  /** The condition may hold a CASE, with a THEN of its own. */
  private static boolean endsMergeCondition(Span sql) {
    return sql.startsWith("THEN", "UPDATE")
        || sql.startsWith("THEN", "INSERT")
        || sql.startsWith("THEN", "DELETE")
        || sql.startsWith("THEN", "DO");
  }

  /** Reads MySQL's LOAD DATA and PostgreSQL's COPY. False when the statement is neither. */
  boolean readBulk(Span sql) {
    if (sql.isFamily(Family.MYSQL) && sql.accept("LOAD", "DATA")) {
      sql.until("INTO");
      sql.expect("INTO", "TABLE");
      Name table = sql.name();
      found.writes.add(Write.unreadableInsert(table));
      found.writes.add(Write.delete(table, null));
      sql.until(next -> next.startsWith("SET") && !next.word(-1).equals("CHARACTER"));
      walk.expressions(sql);
      return true;
    }
    if (!sql.isFamily(Family.POSTGRESQL) || !sql.accept("COPY")) {
      return false;
    }
    if (sql.startsWith("(")) {
      walk.statement(sql.inside());
      sql.expect("TO");
    } else {
      Name table = sql.name();
      columnList(sql);
      found.reads.add(table);
      if (!sql.accept("TO")) {
        sql.expect("FROM");
        found.writes.add(Write.unreadableInsert(table));
      }
    }
    // A program on the server can connect to it and write anything.
    require(!sql.startsWith("PROGRAM"));
    sql.until("WHERE");
    walk.expressions(sql);
    return true;
  }
}
