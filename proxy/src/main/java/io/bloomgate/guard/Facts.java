package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Quota;
import io.bloomgate.dialect.Server;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a fresh connection of one login shows: which database it reaches, and how it starts out. */
final class Facts {
  private static final String UNIDENTIFIED = "unidentified";

  /** Null, as are the server and the state, for a database that can only be measured. */
  final @Nullable Dialect dialect;

  final @Nullable Server server;
  final @Nullable SessionState state;
  final String identity;
  final String label;
  final Quota quota;

  /** Null until a connection of ours has tried it. */
  private final @Nullable Boolean enforcesReadOnly;

  private Facts(
      @Nullable Dialect dialect,
      @Nullable Server server,
      @Nullable SessionState state,
      String label,
      Quota quota,
      @Nullable Boolean enforcesReadOnly) {
    this.dialect = dialect;
    this.server = server;
    this.state = state;
    this.identity = state == null ? label : state.identity;
    this.label = label;
    this.quota = quota;
    this.enforcesReadOnly = enforcesReadOnly;
  }

  /** Asks a connection for the rest, given what its session has shown. Changes nothing on it. */
  static Facts read(Dialect dialect, Connection connection, String url, SessionState state)
      throws SQLException {
    Server server = dialect.server(connection, url);
    return new Facts(dialect, server, state, server.label, dialect.quota(connection), null);
  }

  /** Adds what only a connection of ours can be used to find out, unless that is known already. */
  Facts ofOwn(Connection own, Facts before) throws SQLException {
    Boolean enforces = before.enforcesReadOnly;
    if (enforces == null) {
      enforces = requireNonNull(dialect).enforcesReadOnly(own);
    }
    return new Facts(dialect, server, state, label, quota, enforces);
  }

  Facts with(Server now) {
    return new Facts(dialect, now, state, label, quota, enforcesReadOnly);
  }

  /** No part of an unknown driver's URL is safe to show, so it is told apart by a hash. */
  static Facts unsupported(DatabaseMetaData metaData, String url) throws SQLException {
    String address = url.split("[?;]", 2)[0].replaceFirst("[^:/]*[:/][^:/]*@", "@");
    String label =
        String.format(
            Locale.ROOT, "%s-%04x", metaData.getDatabaseProductName(), address.hashCode() & 0xFFFF);
    return new Facts(null, null, null, label, Quota.NONE, null);
  }

  static Facts unidentified(@Nullable Dialect dialect) {
    return new Facts(dialect, null, null, UNIDENTIFIED, Quota.NONE, null);
  }

  Syntax syntax() {
    if (state != null && state.syntax != null) {
      return state.syntax;
    }
    return new Syntax(dialect == null ? Syntax.Family.OTHER : dialect.family(), false, true);
  }

  boolean isIdentified() {
    return state != null || !label.equals(UNIDENTIFIED);
  }

  boolean enforcesReadOnly() {
    return Boolean.TRUE.equals(enforcesReadOnly);
  }

  boolean isInProcess() {
    return server != null && server.inProcess;
  }

  boolean isInMemory() {
    return server != null && server.inMemory;
  }

  boolean isStandby() {
    return server != null && server.standby;
  }

  boolean closesWithLastConnection() {
    return server != null && server.closesWithLastConnection;
  }

  @Nullable String refusal() {
    return server == null ? null : server.refusal;
  }
}
