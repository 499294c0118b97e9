package io.bloomgate.jdbc;

import io.bloomgate.jdbc.forward.Forwarding;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Database metadata whose back-references lead to wrappers. */
public abstract class GuardedMetaData extends Facade implements DatabaseMetaData {
  private static final Forwarding FORWARDING = new Forwarding(GuardedMetaData.class);

  private final GuardedConnection connection;
  private final DatabaseMetaData raw;

  protected GuardedMetaData(GuardedConnection connection, DatabaseMetaData raw) {
    this.connection = connection;
    this.raw = raw;
  }

  static DatabaseMetaData wrap(GuardedConnection connection, DatabaseMetaData raw) {
    return raw == null
        ? raw
        : (DatabaseMetaData) FORWARDING.to(raw.getClass()).create(connection, raw, null);
  }

  @Override
  protected final DatabaseMetaData delegate() throws SQLException {
    connection.deferred.send();
    // The driver answers many of these with a query, which may take the transaction's snapshot.
    connection.session.transaction.touch();
    connection.session.transaction.mayFailUnseen();
    return raw;
  }

  @Override
  protected final void escape(String call) {
    connection.escape(call);
  }

  @Override
  protected final @Nullable Object adopt(@Nullable Object returned) {
    return returned instanceof ResultSet
        ? GuardedResult.wrap(connection, null, (ResultSet) returned)
        : returned;
  }

  /** MyBatis asks this after every query, and no driver asks its server. */
  @Override
  public final boolean supportsMultipleResultSets() throws SQLException {
    return raw.supportsMultipleResultSets();
  }

  @Override
  public final Connection getConnection() {
    return connection;
  }
}
