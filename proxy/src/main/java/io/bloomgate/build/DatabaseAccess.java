package io.bloomgate.build;

import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySink;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.runtime.Background;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What a build needs from its database: connections, the catalog and the open transactions. */
public interface DatabaseAccess {
  /** False while a connection would open a database that the application has closed. */
  boolean mayConnect();

  /** Why any database may be written unseen just now, or null. */
  @Nullable String blindSpot();

  /** Whether some account that uses the guard is not refused. */
  boolean hasLoginFor(Guard guard);

  GuardedSchema schema();

  /** The result of an inspection that began after that time, or null if DDL got in the way. */
  @Nullable GuardedSchema inspectSince(long time) throws SQLException;

  /** Hands over the keys that open transactions hold. Returns false if those may not be all. */
  boolean carryPendingWrites(Guard guard, GuardedSchema schema, @Nullable KeySink into);

  /**
   * Runs the work on a new connection. Returns null if every account is refused.
   *
   * @param attempt chooses among the accounts, since not every one may read the table
   */
  <T> @Nullable T connected(Guard guard, int attempt, OwnConnection.Work<T> work)
      throws SQLException;

  void buildSucceeded();

  /** The cause of a failure and its remedy, with no key or credential. */
  String explain(Throwable failure);

  Background background();
}
