package io.bloomgate.catalog;

import io.bloomgate.sql.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way in which writes to another table change the guarded one, through foreign keys. */
public final class Cascade {
  /** The table that is written, under each of its names. */
  public final List<Name> tables;

  /** Its column whose update is passed on; null if any update or delete may be. */
  public final @Nullable String from;

  public final Attribute to;

  /** Whether the guarded table gets exactly the value that the statement gives. */
  public final boolean copiesValue;

  Cascade(List<Name> tables, @Nullable String from, Attribute to, boolean copiesValue) {
    this.tables = tables;
    this.from = from;
    this.to = to;
    this.copiesValue = copiesValue;
  }

  @Override
  public String toString() {
    return tables + " " + from + " " + to.name + " " + copiesValue;
  }
}
