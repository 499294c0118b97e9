package io.bloomgate.guard;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Server;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a fresh connection of one login shows: which database it reaches, and how it starts out. */
final class Facts {
  /** Null, as are the server and the state, for a database that can only be measured. */
  final @Nullable Dialect dialect;

  final @Nullable Server server;
  final @Nullable SessionState state;
  final String identity;
  final String label;
  final boolean autoCommit;
  final boolean enforcesReadOnly;
  private final boolean wasIdle;

  /**
   * @param own whether the connection is ours, and may be experimented on
   * @param known the login's dialect so far, which is worth keeping for what it has learned
   */
  static Facts read(Connection connection, String url, boolean own, @Nullable Dialect known)
      throws SQLException {
    Dialect dialect = known != null ? known : Dialect.of(connection);
    if (dialect == null) {
      return new Facts(describe(connection.getMetaData(), url));
    }
    return new Facts(dialect, connection, url, own);
  }

  Facts(String label) {
    dialect = null;
    server = null;
    state = null;
    identity = label;
    this.label = label;
    autoCommit = true;
    wasIdle = true;
    enforcesReadOnly = false;
  }

  private Facts(Dialect dialect, Connection connection, String url, boolean own)
      throws SQLException {
    this.dialect = dialect;
    autoCommit = connection.getAutoCommit();
    wasIdle = own || dialect.status(connection, false) == TransactionStatus.IDLE;
    Server found = dialect.server(connection, url);
    SessionState initial = dialect.session(connection, Collections.emptyList());
    endTransaction(connection);
    server = found;
    state = initial;
    identity = initial.identity;
    label = found.label;
    enforcesReadOnly = own && dialect.enforcesReadOnly(connection);
  }

  /** Ends a transaction that our questions began, after which the isolation could not be set. */
  void endTransaction(Connection connection) {
    try {
      if (wasIdle && !autoCommit) {
        connection.rollback();
      }
    } catch (SQLException e) {
      // It belongs to an XA branch, which was about to begin anyway.
    }
  }

  /** No part of an unknown driver's URL is safe to show, so it is told apart by a hash. */
  private static String describe(DatabaseMetaData metaData, String url) throws SQLException {
    String address = url.split("[?;]", 2)[0].replaceFirst("[^:/]*[:/][^:/]*@", "@");
    return String.format(
        Locale.ROOT, "%s-%04x", metaData.getDatabaseProductName(), address.hashCode() & 0xFFFF);
  }

  Syntax syntax() {
    if (state != null && state.syntax != null) {
      return state.syntax;
    }
    return new Syntax(dialect == null ? Syntax.Family.OTHER : dialect.family(), false, true);
  }

  boolean isInProcess() {
    return server != null && server.inProcess;
  }

  boolean isInMemory() {
    return server != null && server.inMemory;
  }

  boolean closesWithLastConnection() {
    return server != null && server.closesWithLastConnection;
  }

  @Nullable String refusal() {
    return server == null ? null : server.refusal;
  }
}
