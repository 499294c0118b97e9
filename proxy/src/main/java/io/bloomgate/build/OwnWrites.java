package io.bloomgate.build;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySet;
import io.bloomgate.route.GuardedSchema;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * This process's part in a filter that another process builds. It works whatever the guard's mode
 * and state, since a process that does not answer still writes.
 */
public final class OwnWrites {
  private final Guard guard;

  public OwnWrites(Guard guard) {
    this.guard = guard;
  }

  public GuardSettings settings() {
    return guard.settings;
  }

  /** The column by which keys are being made, or null while every write to it is opaque. */
  public @Nullable Column column() {
    return guard.engine.schema().columns.get(guard);
  }

  /**
   * Reads the catalog again, which a peer may have changed, and hands over the keys that open
   * transactions hold. Returns false if those may not be all that they have written.
   */
  public boolean carryInto(KeySet keys) throws SQLException {
    GuardedSchema known = guard.engine.schema();
    // Waiting for a transaction costs the database nothing.
    if (isWritingUnseen() || (known.columns.containsKey(guard) && !carry(known, null))) {
      return false;
    }
    GuardedSchema schema = guard.engine.inspector.inspect();
    if (schema == null || !schema.columns.containsKey(guard)) {
      return false;
    }
    Column column = schema.columns.get(guard);
    return carry(schema, column == null ? null : new Generation(0, keys, column, 0))
        && !isWritingUnseen();
  }

  private boolean isWritingUnseen() {
    return guard.hasOpaqueWrite() || guard.engine.engines.blindSpot() != null;
  }

  private boolean carry(GuardedSchema schema, @Nullable Generation into) {
    return guard.engine.openWrites.stream().allMatch(open -> open.carry(guard, schema, into));
  }
}
