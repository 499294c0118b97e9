package io.bloomgate.build;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.KeySink;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What one build offers to the {@link FilterSource} that makes and fills its filter. */
public interface BuildContext {
  /** A connection of ours, in auto-commit mode, that is closed when the build ends. */
  Connection connection();

  Column column();

  GuardSettings settings();

  /** How many keys to size a new filter for. May count the table. */
  long capacity() throws SQLException;

  /** A new filter in the heap, or null if there is no room, which the guard then reports. */
  @Nullable KeySet inHeap() throws SQLException;

  /** Makes the scan read uncommitted rows too, for commits under way that cannot be waited for. */
  void includeUncommitted();

  /**
   * Streams every committed row's key into the filter, once the prepared transactions of this
   * moment have ended. Throws unless it reached a clean end.
   */
  void scanInto(KeySink keys) throws SQLException;

  /** Tells an operator who finds no filter what the build is waiting for. */
  void waitingFor(String what);

  /** Whether DDL, an opaque write or a shutdown has made this build pointless. Poll it in waits. */
  boolean isOvertaken();
}
