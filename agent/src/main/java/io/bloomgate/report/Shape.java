package io.bloomgate.report;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A recorded statement without its literals. A column or guard that it lacks is empty. */
final class Shape {
  final String database;
  final String column;
  final String guard;
  final String sql;

  Shape(String database, String column, String guard, String sql) {
    this.database = database;
    this.column = column;
    this.guard = guard;
    this.sql = sql;
  }

  boolean isLookup() {
    return !column.isEmpty();
  }

  private List<String> parts() {
    return Arrays.asList(database, column, guard, sql);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Shape && parts().equals(((Shape) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }
}
