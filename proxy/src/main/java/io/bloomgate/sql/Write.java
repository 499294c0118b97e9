package io.bloomgate.sql;

import static java.util.Collections.emptyList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One way in which a statement changes one table. An upsert, MERGE or REPLACE is several. */
public final class Write {
  /** What happens to the rows. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  public final Name table;
  public final Kind kind;

  /** The columns that are set, or null for an INSERT by position. */
  public final @Nullable List<Identifier> columns;

  /** One for each column or position, merged over all rows. Later positions take their default. */
  public final List<Source> sources;

  /** The same for each row of a VALUES list by itself, which tells the values that go together. */
  public final List<List<Source>> rows;

  /**
   * For an UPDATE: columns that, before it, hold one of these values in every row that it changes.
   */
  public final Map<Identifier, List<Value>> conditions;

  /** Whether any column may get any value, whatever the sources say. */
  public final boolean unreadable;

  /** For a DELETE whose update count is the number of rows removed with one key: that key. */
  public final @Nullable Match by;

  /** Whether one value may go into several rows. */
  public final boolean repeats;

  /** For the UPDATE of an upsert: the INSERT that met a conflict. */
  public final @Nullable Write proposal;

  private Write(
      Name table,
      Kind kind,
      @Nullable List<Identifier> columns,
      List<Source> sources,
      boolean unreadable,
      @Nullable Match by,
      boolean repeats,
      List<List<Source>> rows,
      Map<Identifier, List<Value>> conditions,
      @Nullable Write proposal) {
    this.proposal = proposal;
    this.rows = rows.isEmpty() ? Collections.singletonList(sources) : rows;
    this.conditions = conditions;
    this.table = table;
    this.kind = kind;
    this.columns = columns == null ? null : Collections.unmodifiableList(columns);
    this.sources = Collections.unmodifiableList(sources);
    this.unreadable = unreadable;
    this.by = by;
    this.repeats = repeats;
  }

  static Write of(Name table, Kind kind, @Nullable List<Identifier> columns, List<Source> sources) {
    boolean byOtherName = columns != null && columns.stream().anyMatch(Write::isRowId);
    return new Write(
        table,
        kind,
        columns,
        sources,
        byOtherName,
        null,
        kind == Kind.UPDATE,
        emptyList(),
        Collections.emptyMap(),
        null);
  }

  static Write unreadableInsert(Name table) {
    return new Write(
        table,
        Kind.INSERT,
        null,
        emptyList(),
        true,
        null,
        true,
        emptyList(),
        Collections.emptyMap(),
        null);
  }

  /** This write, once for each row of some table. */
  Write repeated() {
    return new Write(
        table, kind, columns, sources, unreadable, by, true, rows, conditions, proposal);
  }

  Write inRows(List<List<Source>> each) {
    return new Write(
        table, kind, columns, sources, unreadable, by, repeats, each, conditions, proposal);
  }

  Write where(Map<Identifier, List<Value>> equalities) {
    return new Write(
        table, kind, columns, sources, unreadable, by, repeats, rows, equalities, proposal);
  }

  Write insteadOf(Write insert) {
    return new Write(
        table, kind, columns, sources, unreadable, by, repeats, rows, conditions, insert);
  }

  /**
   * This write as a routine or trigger makes it, with values that its caller's statement does not
   * show.
   *
   * @param name the table, with the schema in which the routine seeks it if that is known
   */
  public Write withoutValues(Name name) {
    List<Source> hidden = new ArrayList<>(sources);
    hidden.replaceAll(source -> source.hasNoValues() ? source : Source.COMPUTED);
    return new Write(
        name,
        kind,
        columns,
        hidden,
        unreadable,
        null,
        true,
        emptyList(),
        Collections.emptyMap(),
        null);
  }

  /** MySQL's _rowid and H2's _ROWID_ are other names for an integer primary key. */
  static boolean isRowId(Identifier column) {
    return Chars.upper(column.text).startsWith("_ROWID");
  }

  static Write computed(Name table, Kind kind, List<Identifier> columns) {
    return of(table, kind, columns, Collections.nCopies(columns.size(), Source.COMPUTED));
  }

  /**
   * This INSERT applied to a row that exists. Without a column list, every column takes the
   * proposal's value.
   */
  Write asUpdate() {
    return columns == null
        ? of(table, Kind.UPDATE, emptyList(), emptyList()).insteadOf(this)
        : of(table, Kind.UPDATE, columns, sources).inRows(rows);
  }

  static Write delete(Name table, @Nullable Match by) {
    return new Write(
        table,
        Kind.DELETE,
        emptyList(),
        emptyList(),
        false,
        by,
        false,
        emptyList(),
        Collections.emptyMap(),
        null);
  }
}
