package io.bloomgate.database;

import static java.util.Objects.requireNonNull;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Quota;
import io.bloomgate.dialect.Server;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a fresh connection of one login shows: which database it reaches, and how it starts out. */
public final class ConnectionProfile {
  private static final String UNIDENTIFIED = "unidentified";

  /** Null, as are the server and the state, for a database that can only be measured. */
  public final @Nullable Dialect dialect;

  public final @Nullable Server server;
  public final @Nullable SessionState state;
  public final String identity;
  public final String label;
  public final Quota quota;

  /** Null until one of Bloomgate's own connections has tested it. */
  private final @Nullable Boolean enforcesReadOnly;

  private ConnectionProfile(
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

  /**
   * Completes the profile from the connection, given its session's state. Changes nothing on it.
   */
  public static ConnectionProfile read(
      Dialect dialect, Connection connection, String url, SessionState state) throws SQLException {
    Server server = dialect.server(connection, url);
    return new ConnectionProfile(
        dialect, server, state, server.label, dialect.control().quota(connection), null);
  }

  /** Adds what can only be tested on a connection of ours, unless that is known already. */
  public ConnectionProfile ofOwn(Connection own, ConnectionProfile before) throws SQLException {
    Boolean enforces = before.enforcesReadOnly;
    if (enforces == null) {
      enforces = requireNonNull(dialect).enforcesReadOnly(own);
    }
    return new ConnectionProfile(dialect, server, state, label, quota, enforces);
  }

  public ConnectionProfile with(Server now) {
    return new ConnectionProfile(dialect, now, state, label, quota, enforcesReadOnly);
  }

  /** No part of an unknown driver's URL is safe to show, so it is told apart by a hash. */
  public static ConnectionProfile unsupported(DatabaseMetaData metaData, String url)
      throws SQLException {
    String address = url.split("[?;]", 2)[0].replaceFirst("[^:/]*[:/][^:/]*@", "@");
    String label =
        String.format(
            Locale.ROOT, "%s-%04x", metaData.getDatabaseProductName(), address.hashCode() & 0xFFFF);
    return new ConnectionProfile(null, null, null, label, Quota.NONE, null);
  }

  public static ConnectionProfile unidentified(@Nullable Dialect dialect) {
    return new ConnectionProfile(dialect, null, null, UNIDENTIFIED, Quota.NONE, null);
  }

  public Syntax syntax() {
    if (state != null && state.syntax != null) {
      return state.syntax;
    }
    return new Syntax(dialect == null ? Syntax.Family.OTHER : dialect.family(), false, true);
  }

  public boolean isIdentified() {
    return state != null || !label.equals(UNIDENTIFIED);
  }

  public boolean enforcesReadOnly() {
    return Boolean.TRUE.equals(enforcesReadOnly);
  }

  public boolean isInProcess() {
    return server != null && server.inProcess;
  }

  public boolean isInMemory() {
    return server != null && server.inMemory;
  }

  public boolean isStandby() {
    return server != null && server.standby;
  }

  public boolean closesWithLastConnection() {
    return server != null && server.closesWithLastConnection;
  }

  public @Nullable String refusal() {
    return server == null ? null : server.refusal;
  }

  public Set<Trait> traits() {
    return dialect == null ? Trait.NONE : dialect.traits();
  }

  /** The schemas in which a new session seeks a bare table name. */
  public List<String> path() {
    return state == null ? Collections.emptyList() : state.path;
  }

  public String schemaOf(GuardTarget target, Connection connection) throws SQLException {
    return target.schemaIn(connection, path(), traits().contains(Trait.SCHEMAS_ARE_DATABASES));
  }

  public String user() {
    return state == null ? "" : state.user;
  }
}
