package io.bloomgate.sql;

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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Name
        && Objects.equals(schema, ((Name) other).schema)
        && simple.equals(((Name) other).simple);
  }

  @Override
  public int hashCode() {
    return simple.hashCode();
  }

  @Override
  public String toString() {
    return schema == null ? simple.text : schema.text + "." + simple.text;
  }
}
