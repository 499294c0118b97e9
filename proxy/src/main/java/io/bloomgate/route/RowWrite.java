package io.bloomgate.route;

import static java.util.Objects.requireNonNull;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Cascade;
import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.CatalogSnapshot;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.catalog.Table;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Source;
import io.bloomgate.sql.Value;
import io.bloomgate.sql.Write;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement shape does to one row, or to alike rows, of a guarded table. */
final class RowWrite {
  final boolean inserts;

  /** By {@link Attribute#index}: what the column gets; null if an update leaves it alone. */
  final @Nullable Source[] sources;

  /**
   * By {@link Attribute#index}: the values of which the column had one before an update, or null.
   */
  final List<@Nullable List<Value>> conditions;

  /** The bits of the columns that an update may change. */
  long updates;

  /** Whether one value may go into several rows. */
  final boolean repeats;

  /** The trigger or routine that makes the write, or null if the statement itself does. */
  final @Nullable String through;

  private RowWrite(boolean inserts, Table table, boolean repeats, @Nullable String through) {
    this.inserts = inserts;
    this.repeats = repeats;
    this.through = through;
    sources = new Source[table.attributes.size()];
    conditions = new ArrayList<>(Collections.nCopies(sources.length, null));
  }

  /**
   * Adds what a write does to the table, itself or through foreign keys. A bare table name counts
   * in any schema: a key too many costs one query, and a key too few is a wrong answer.
   */
  static void collect(
      Write write,
      @Nullable String through,
      Table table,
      CatalogSnapshot catalog,
      List<RowWrite> rows) {
    if (write.kind != Write.Kind.DELETE && catalog.mayName(write.table, table.names)) {
      boolean ownName = !catalog.mayName(write.table, table.names.subList(1, table.names.size()));
      for (List<Source> values : write.rows) {
        rows.add(direct(write, values, through, table, catalog.names(), ownName));
      }
    }
    if (write.kind != Write.Kind.INSERT) {
      RowWrite cascaded = new RowWrite(false, table, true, through);
      for (Cascade cascade : table.cascades) {
        if (catalog.mayName(write.table, cascade.tables)) {
          cascaded.include(write, cascade, catalog.names());
        }
      }
      if (cascaded.updates != 0) {
        rows.add(cascaded.withComputedColumns(table));
      }
    }
  }

  private static RowWrite direct(
      Write write,
      List<Source> values,
      @Nullable String through,
      Table table,
      Catalog names,
      boolean ownName) {
    RowWrite row = new RowWrite(write.kind == Write.Kind.INSERT, table, write.repeats, through);
    Write proposal = write.proposal;
    RowWrite proposed =
        proposal == null
            ? null
            : direct(proposal, proposal.sources, through, table, names, ownName);
    for (Attribute column : table.attributes) {
      Source source =
          proposal != null && values.isEmpty()
              ? Source.PROPOSED
              : sourceOf(column, write, values, names);
      if (source != null && source.takesProposed) {
        source =
            Source.anyOf(
                Arrays.asList(
                    source,
                    proposed == null
                        ? Source.COMPUTED
                        : requireNonNull(proposed.sources[column.index])));
      }
      boolean misplaced =
          write.columns == null && (column.position < 0 || !(ownName || table.sameColumnOrder));
      // A partition has defaults of its own, and a row that moves into it is new there.
      boolean foreign = !ownName && (source == null ? row.inserts : source.usesDefault);
      if (write.unreadable || misplaced || foreign) {
        source = Source.COMPUTED;
      }
      row.set(column, source == null && row.inserts ? Source.DEFAULT : source);
      write.conditions.forEach(
          (name, keys) -> {
            // A trigger may have changed the value on which the proposal met its conflict.
            if (names.sameColumn(name, column.name)
                && (proposal == null || !column.computedOnInsert)) {
              row.conditions.set(column.index, keys);
            }
          });
    }
    row.hidesValues = write.unreadable && write.columns == null;
    row.arrives = !row.inserts && !ownName && table.isPartition;
    return row.withComputedColumns(table);
  }

  /** Whether rows may enter the table with keys that the statement does not change. */
  boolean arrives;

  /** Whether it inserts rows from a stream, a file or a query, as COPY and LOAD DATA do. */
  boolean hidesValues;

  /**
   * Several names may mean one column, since the server's rules of letter case are not known when a
   * text is read.
   */
  private static @Nullable Source sourceOf(
      Attribute column, Write write, List<Source> values, Catalog names) {
    Source found = null;
    for (int i = 0; i < values.size(); i++) {
      if (write.columns == null
          ? i == column.position
          : names.sameColumn(write.columns.get(i), column.name)) {
        found = found == null ? values.get(i) : Source.anyOf(Arrays.asList(found, values.get(i)));
      }
    }
    return found;
  }

  private void include(Write write, Cascade cascade, Catalog names) {
    List<Identifier> columns = write.columns;
    if (cascade.from == null
        || write.unreadable
        || (write.kind == Write.Kind.UPDATE && (columns == null || columns.isEmpty()))) {
      set(cascade.to, Source.COMPUTED);
      return;
    }
    for (int i = 0; columns != null && i < columns.size(); i++) {
      Source source = write.sources.get(i);
      if (names.sameColumn(columns.get(i), cascade.from) && !source.isUnchanged()) {
        set(
            cascade.to,
            cascade.copiesValue && !source.usesDefault && !source.takesProposed
                ? source
                : Source.COMPUTED);
      }
    }
  }

  private void set(Attribute column, @Nullable Source source) {
    Source before = sources[column.index];
    if (source != null && !source.isUnchanged()) {
      sources[column.index] = before == null ? source : Source.anyOf(Arrays.asList(before, source));
      updates |= inserts ? 0 : column.bit();
    }
  }

  private RowWrite withComputedColumns(Table table) {
    long assigned = updates;
    for (Attribute column : table.attributes) {
      if (inserts
          ? column.computedOnInsert
          : column.changesWith == -1 || (column.changesWith & assigned) != 0) {
        set(column, Source.COMPUTED);
      }
    }
    return this;
  }

  /** Whether the row may get a new value of this key. */
  boolean changes(RowKey key) {
    return arrives || key.parts.stream().anyMatch(part -> sources[part.index] != null);
  }
}
