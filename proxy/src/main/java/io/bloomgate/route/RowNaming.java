package io.bloomgate.route;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Table;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.sql.Source;
import io.bloomgate.sql.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses how a written row can be found again, for one execution. */
final class RowNaming {
  /** In a table of up to this many rows, a read-back needs no index. */
  private static final int SMALL_TABLE = 20_000;

  private final Guard guard;
  private final Table table;
  private final BoundValues bound;

  /** The bits of the columns that may be used. */
  private final long usable;

  RowNaming(Guard guard, Column column, BoundValues bound) {
    this.guard = guard;
    this.table = column.definition;
    this.bound = bound;
    usable = usableIn(guard, column);
  }

  /**
   * In a filter of this process alone, any column. With a shared one every update of such a column
   * must be read back, since a peer may just be finding rows by it; so only those that hardly ever
   * change.
   */
  static long usableIn(Guard guard, Column column) {
    Attribute generated = column.definition.generated;
    boolean any =
        !guard.listener().isShared()
            || column.selected.stream()
                .anyMatch(part -> part.defaultVaries && part.generator == null);
    return any
        ? ~ReadBack.GENERATOR
        : column.definition.indexes.primaryKey | (generated == null ? 0 : generated.bit());
  }

  /**
   * Adds the row by its generated id, and returns the lowest that it may have; or else {@link
   * ReadBack#NO_ID}.
   */
  long addById(RowWrite row, ReadBack rows) {
    Attribute generated = table.generated;
    Source source = generated == null || !row.inserts ? null : row.sources[generated.index];
    if (generated == null
        || source == null
        || !bound.of(source).stream().allMatch(value -> RowKeys.takesDefault(generated, value))) {
      return ReadBack.NO_ID;
    }
    long floor = guard.readBacks.floor();
    if (floor == ReadBack.NO_ID) {
      return floor;
    }
    rows.addIdsFrom(floor, generated);
    // Depending on the SQL mode, a zero is stored as it is.
    if (!source.values.isEmpty()) {
      rows.add(Collections.singletonMap(generated, singletonList(0L)));
    }
    return floor;
  }

  /** Adds the row by a unique index, if the statement shows its values. */
  boolean addByUniqueIndex(RowWrite row, ReadBack rows) {
    for (List<Attribute> index : table.indexes.unique) {
      Map<Attribute, List<Object>> condition = known(row, index);
      if (condition.size() == index.size()) {
        rows.add(condition);
        return true;
      }
    }
    return false;
  }

  /** Adds the row by all the values that the statement shows, if reading it so is cheap. */
  boolean addByAnyColumns(RowWrite row, ReadBack rows) {
    Map<Attribute, List<Object>> condition = known(row, table.attributes);
    boolean indexed =
        condition.keySet().stream().anyMatch(column -> (column.bit() & table.indexes.leading) != 0);
    if (condition.isEmpty() || !(indexed || guard.rows() <= SMALL_TABLE)) {
      return false;
    }
    rows.add(condition);
    return true;
  }

  /** Those of the columns of which the statement shows all that they can hold afterwards. */
  private Map<Attribute, List<Object>> known(RowWrite row, List<Attribute> columns) {
    Map<Attribute, List<Object>> known = new LinkedHashMap<>();
    for (Attribute column : columns) {
      List<@Nullable Object> values =
          (column.bit() & usable) == 0 ? emptyList() : valuesOf(row, column);
      if (!values.isEmpty()
          && values.stream()
              .allMatch(
                  value ->
                      (value == Parameters.ANY ? column.canNameAny() : column.canName(value))
                          && !RowKeys.takesDefault(column, value))) {
        known.put(column, values.stream().map(Objects::requireNonNull).collect(toList()));
      }
    }
    return known;
  }

  private List<@Nullable Object> valuesOf(RowWrite row, Attribute column) {
    Source source = row.sources[column.index];
    List<Value> before = row.conditions.get(column.index);
    boolean keepsOld = source == null || source.keepsOld;
    // The key of a formula is certain, but not its letter case.
    if ((source != null && (source.usesDefault || !source.formulas.isEmpty()))
        || (keepsOld && before == null)) {
      return emptyList();
    }
    List<@Nullable Object> values = source == null ? new ArrayList<>() : bound.of(source);
    if (keepsOld) {
      requireNonNull(before).forEach(value -> values.add(bound.of(value)));
    }
    return values;
  }
}
