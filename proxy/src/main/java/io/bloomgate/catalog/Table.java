package io.bloomgate.catalog;

import static java.util.stream.Collectors.toList;

import io.bloomgate.sql.Name;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A guarded table: all the ways to write it, and to find a written row again. */
public final class Table {
  public final List<Attribute> attributes;

  /**
   * Its own name first, then those of its partitions and of the tables that it is a partition of.
   */
  public final List<Name> names;

  /** Whether an INSERT without a column list means the same under each of those names. */
  public final boolean sameColumnOrder;

  /** Whether an update through another name can move a row into it. */
  public final boolean isPartition;

  public final List<Cascade> cascades;
  public final Indexes indexes;

  /** The first column with a generator, or null. */
  public final @Nullable Attribute generated;

  Table(
      List<Attribute> attributes,
      List<Name> names,
      boolean sameColumnOrder,
      boolean isPartition,
      List<Cascade> cascades,
      Indexes indexes) {
    this.attributes = attributes;
    this.names = names;
    this.sameColumnOrder = sameColumnOrder;
    this.isPartition = isPartition;
    this.cascades = cascades;
    this.indexes = indexes;
    generated =
        attributes.stream()
            .filter(column -> column.generator != null && !column.computedOnInsert)
            .findFirst()
            .orElse(null);
  }

  /** All that decides what a write to it stores. */
  List<Object> description() {
    return Arrays.asList(
        attributes.stream().map(Attribute::description).collect(toList()),
        names,
        sameColumnOrder,
        isPartition,
        cascades.toString());
  }
}
