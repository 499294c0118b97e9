package io.bloomgate.build;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Mode;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySink;
import io.bloomgate.route.GuardedSchema;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * This process's part in a filter that another process builds. It works whatever the guard's mode
 * and state, since a process that does not answer still writes.
 */
public final class OwnWrites {
  private final Guard guard;
  private final DatabaseAccess database;

  public OwnWrites(Guard guard, DatabaseAccess database) {
    this.database = database;
    this.guard = guard;
  }

  public GuardSettings settings() {
    return guard.settings;
  }

  /** The column whose encoder makes the keys, or null while every write to it is opaque. */
  public @Nullable Column column() {
    return database.schema().columns.get(guard);
  }

  /**
   * Reads the catalog again, which a peer may have changed, and hands over the keys that open
   * transactions hold. Returns false if those may not be all that they have written.
   */
  public boolean carryInto(KeySink keys) throws SQLException {
    GuardedSchema known = database.schema();
    // Waiting for a transaction costs the database nothing.
    if (isWritingUnseen()
        || (known.columns.containsKey(guard) && !database.carryPendingWrites(guard, known, null))) {
      return false;
    }
    GuardedSchema schema = database.inspectSince(System.nanoTime());
    if (schema == null || !schema.columns.containsKey(guard)) {
      return false;
    }
    return database.carryPendingWrites(
            guard, schema, schema.columns.get(guard) == null ? null : keys)
        && !isWritingUnseen();
  }

  /** Whether the database has shown a row that the filter lacked. */
  public boolean hasMismatched() {
    return guard.hasMismatched();
  }

  public boolean isOff() {
    return guard.mode() == Mode.OFF;
  }

  private boolean isWritingUnseen() {
    return guard.hasOpaqueWrite() || database.blindSpot() != null;
  }
}
