package io.bloomgate.route;

import io.bloomgate.catalog.CatalogSnapshot;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Consequences;
import io.bloomgate.catalog.RowKey;
import io.bloomgate.catalog.Table;
import io.bloomgate.filter.KeyFilter;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What a statement shape may do to the keys of one guard. */
public final class KeyWrite {
  public final Guard guard;
  public final Column column;

  /**
   * Whether it may give a row a key. If not, it only updates columns by which rows are read back.
   */
  public final boolean givesKeys;

  /** Why no read-back can tell its keys, or null. */
  public final @Nullable String opaque;

  private final List<RowWrite> rows;
  private final boolean restartsGenerator;

  private KeyWrite(
      Guard guard,
      Column column,
      List<RowWrite> rows,
      boolean restartsGenerator,
      @Nullable String opaque) {
    this.guard = guard;
    this.column = column;
    this.rows = rows;
    this.restartsGenerator = restartsGenerator;
    this.opaque = opaque;
    givesKeys =
        opaque != null
            || rows.stream().anyMatch(row -> column.keys.stream().anyMatch(row::changes));
  }

  /** Returns null if the statement cannot matter to the guard. */
  static @Nullable KeyWrite of(
      Plan plan, Consequences indirect, Guard guard, Column column, CatalogSnapshot catalog) {
    Table table = column.definition;
    List<RowWrite> rows = new ArrayList<>();
    String opaque = null;
    plan.writes.forEach(write -> RowWrite.collect(write, null, table, catalog, rows));
    indirect.writes.forEach(
        (write, through) -> RowWrite.collect(write, through, table, catalog, rows));
    rows.removeIf(row -> !row.inserts && !row.arrives && row.updates == 0);
    boolean restarts = indirect.restartsGenerators;
    for (Definition ddl : plan.definitions) {
      Name name = ddl.table;
      if (name != null
          && ddl.kind == Definition.Kind.ALTER
          && (catalog.mayName(name, table.names)
              || table.cascades.stream()
                  .anyMatch(cascade -> catalog.mayName(name, cascade.tables)))) {
        opaque = "DDL may have changed the rows of " + name;
      }
      // TRUNCATE may start the counter anew.
      restarts |= name != null && !plan.writes.isEmpty() && catalog.mayName(name, table.names);
    }
    restarts &= table.generated != null;
    return rows.isEmpty() && !restarts && opaque == null
        ? null
        : new KeyWrite(guard, column, rows, restarts, opaque);
  }

  /** What one execution leaves to be done. */
  public static final class Outcome {
    /** Why the guard must be suspended, or null. */
    public @Nullable String opaque;

    /** The rows whose keys are unknown, and the other rows that are updated. */
    public @Nullable ReadBack unknown;

    public @Nullable ReadBack updated;

    Outcome() {}
  }

  /** Emits the keys of one execution that its values show, and names the rows of the others. */
  public Outcome emit(BoundValues bound, LongConsumer keys) {
    Outcome outcome = new Outcome();
    outcome.opaque = opaque;
    boolean shared = guard.listener().isShared();
    for (RowWrite row : rows) {
      String unknown = null;
      boolean onlyExtra = true;
      boolean rewritten = true;
      Distinct sink = new Distinct(keys, row.repeats && guard.settings.counting());
      for (RowKey key : column.keys) {
        String why = row.changes(key) ? RowKeys.emit(key, row, bound, sink) : null;
        unknown = unknown != null ? unknown : why;
        onlyExtra &= why == null || key.isExtra;
        rewritten &=
            row.changes(key)
                && key.parts.stream()
                    .map(part -> row.sources[part.index])
                    .anyMatch(source -> source != null && !source.keepsOld);
      }
      if (unknown != null) {
        readBack(row, bound, outcome, because(row, unknown), onlyExtra);
      }
      // A row whose first key is known can still be moved out of another read-back's reach.
      if ((unknown == null || (onlyExtra && !shared))
          && !row.inserts
          && (!rewritten || unknown != null)
          && (row.updates & RowNaming.usableIn(guard, column)) != 0) {
        if (shared) {
          readBack(
              row,
              bound,
              outcome,
              because(row, "it changes the columns by which rows are found"),
              false);
        } else {
          outcome.updated = updated(row, bound, outcome.updated);
        }
      }
    }
    if (restartsGenerator && shared) {
      outcome.opaque = "a sequence may have been set back";
    } else if (restartsGenerator) {
      outcome.updated = outcome.updated != null ? outcome.updated : new ReadBack(column);
      outcome.updated.updates |= ReadBack.GENERATOR;
    }
    return outcome;
  }

  private void readBack(
      RowWrite row, BoundValues bound, Outcome outcome, String why, boolean onlyExtra) {
    if (outcome.opaque != null || !guard.allowsReadBack()) {
      outcome.opaque = outcome.opaque != null ? outcome.opaque : why;
      return;
    }
    ReadBack unknown = outcome.unknown != null ? outcome.unknown : new ReadBack(column);
    outcome.unknown = unknown;
    RowNaming naming = new RowNaming(guard, column, bound);
    // If the generated id is part of every key, the lookups of lower ids go on.
    boolean idInKeys =
        column.keys.stream().allMatch(key -> key.parts.contains(column.definition.generated));
    long lowestId = idInKeys ? naming.addById(row, unknown) : ReadBack.NO_ID;
    boolean named =
        lowestId != ReadBack.NO_ID
            || naming.addByUniqueIndex(row, unknown)
            || (!idInKeys && naming.addById(row, unknown) != ReadBack.NO_ID)
            || naming.addByAnyColumns(row, unknown);
    unknown.lacksKey(lowestId != ReadBack.NO_ID ? lowestId : Long.MIN_VALUE, onlyExtra);
    if (!named) {
      unknown.lost = why + ". Its rows cannot be read back either" + remedy(row);
      outcome.opaque = onlyExtra && !guard.listener().isShared() ? null : unknown.lost;
    }
  }

  private static String remedy(RowWrite row) {
    if (row.through != null) {
      return ""; // No value of the caller's is followed into a trigger or routine.
    }
    return row.hidesValues
        ? ": if such loads are frequent, use INSERT with VALUES"
        : ": name them by an indexed column";
  }

  private ReadBack updated(RowWrite row, BoundValues bound, @Nullable ReadBack before) {
    ReadBack updated = before != null ? before : new ReadBack(column);
    RowNaming naming = new RowNaming(guard, column, bound);
    updated.updates |= row.updates;
    if (!naming.addByUniqueIndex(row, updated) && !naming.addByAnyColumns(row, updated)) {
      updated.lost =
          "an update of "
              + guard.target.table
              + " changed the columns by which new rows were to be read back";
    }
    return updated;
  }

  private String because(RowWrite row, String cause) {
    return "a write to "
        + guard.target
        + (row.through == null ? "" : " through " + row.through)
        + " has a key that cannot be read: "
        + cause;
  }

  /** Drops a key that repeats the last, as two encodings of one ASCII text do. */
  private static final class Distinct implements LongConsumer {
    private final LongConsumer keys;
    private final int times;
    private long last;

    /**
     * @param forGood whether a counting filter must never forget the keys, since a delete may skip
     *     some of their rows
     */
    Distinct(LongConsumer keys, boolean forGood) {
      this.keys = keys;
      times = forGood ? KeyFilter.ADDS_TO_KEEP : 1;
    }

    @Override
    public void accept(long key) {
      for (int i = 0; i < times && key != last; i++) {
        keys.accept(key);
      }
      last = key;
    }
  }
}
