package io.bloomgate.sql;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table, view or routine as the statement spells it. A leading catalog part is dropped. */
public final class Name {
  public final @Nullable Identifier schema;
  public final Identifier simple;

  public Name(@Nullable Identifier schema, Identifier simple) {
    this.schema = schema;
    this.simple = simple;
  }

  static Name of(List<Identifier> path) {
    int last = path.size() - 1;
    return new Name(last == 0 ? null : path.get(last - 1), path.get(last));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Name
        && Objects.equals(schema, ((Name) other).schema)
        && simple.equals(((Name) other).simple);
  }

  @Override
  public int hashCode() {
    return 31 * Objects.hashCode(schema) + simple.hashCode();
  }

  @Override
  public String toString() {
    return schema == null ? simple.text : schema.text + "." + simple.text;
  }
}
