package io.bloomgate.jdbc;

import io.bloomgate.session.DeferredCalls;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A connection's statements that the driver has not been asked to prepare yet. Some drivers resolve
 * names when they prepare, so these must be prepared before the schema changes.
 */
final class Unprepared {
  private static final int SLOTS = 16;

  /**
   * Unused slots at both ends, so that no other connection's thread shares a cache line with the
   * rest.
   */
  private static final int PADDING = 16;

  private final Connection raw;
  private final DeferredCalls deferred;
  private final @Nullable GuardedPreparedStatement[] slots =
      new GuardedPreparedStatement[PADDING + SLOTS + PADDING];
  private volatile @Nullable StatementSettings defaults;

  Unprepared(Connection raw, DeferredCalls deferred) {
    this.raw = raw;
    this.deferred = deferred;
  }

  /** Returns a negative number when there is none. */
  int freeSlot() {
    for (int i = PADDING; i < PADDING + SLOTS; i++) {
      if (slots[i] == null) {
        return i;
      }
    }
    return -1;
  }

  void put(int slot, @Nullable GuardedPreparedStatement statement) {
    slots[slot] = statement;
  }

  void prepareAll() {
    for (GuardedPreparedStatement statement : slots) {
      try {
        if (statement != null) {
          statement.delegate();
        }
      } catch (SQLException e) {
        // It is tried again, and the failure reported, when that statement is used.
      }
    }
  }

  /** The settings of a fresh statement. */
  StatementSettings defaults() throws SQLException {
    StatementSettings known = defaults;
    if (known == null) {
      deferred.beforeDriverQuery();
      try (Statement fresh = raw.createStatement()) {
        known = StatementSettings.of(fresh);
      }
      defaults = known;
    }
    return known;
  }

  /** H2 keeps one query timeout for the whole connection. */
  void forgetDefaults() {
    defaults = null;
  }
}
