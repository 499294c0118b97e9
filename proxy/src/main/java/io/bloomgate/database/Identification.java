package io.bloomgate.database;

import io.bloomgate.config.GuardSettings;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.dialect.Sql;
import io.bloomgate.dialect.Trait;
import io.bloomgate.dialect.TransactionStatus;
import io.bloomgate.guard.GuardTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a connection of the application showed when it was asked which server it had reached. */
public final class Identification {
  private static final int TIMEOUT_MILLIS = 10_000;

  /** The login, which has already counted this connection. */
  public final Login login;

  public final Engine engine;

  /**
   * Null for a database that is only measured, and for a connection that could not be identified.
   */
  public final @Nullable SessionState state;

  /**
   * False once the driver has reconnected or a pooler has moved, or from the start if the
   * connection could not be identified.
   */
  public final BooleanSupplier holds;

  private Identification(
      Engines.Enrolment enrolment, @Nullable SessionState state, BooleanSupplier holds) {
    this.login = enrolment.login;
    this.engine = enrolment.engine;
    this.state = state;
    this.holds = holds;
  }

  /**
   * Asks the connection, and never throws. This takes one round trip, and a few more for an
   * endpoint's first connection to a server. No lock is held meanwhile, since it may never reply.
   */
  public static Identification of(Connection raw, Endpoint endpoint, Engines engines) {
    Dialect dialect = null;
    try {
      dialect = engines.shared.dialects.dialectOf(raw);
      if (dialect == null) {
        ConnectionProfile profile = ConnectionProfile.unsupported(raw.getMetaData(), endpoint.url);
        return new Identification(engines.enrol(endpoint, profile, target -> ""), null, () -> true);
      }
      return withinTimeout(raw, dialect, endpoint, engines);
    } catch (SQLException | RuntimeException | LinkageError e) {
      engines.identificationFailed(e);
      ConnectionProfile none = ConnectionProfile.unidentified(dialect);
      return new Identification(
          new Engines.Enrolment(engines.newEngine(none), new Login(endpoint, none)),
          null,
          () -> false);
    }
  }

  /** Sets a timeout: the application has not been able to yet, and its pool could wait for ever. */
  private static Identification withinTimeout(
      Connection raw, Dialect dialect, Endpoint endpoint, Engines engines) throws SQLException {
    int timeout = networkTimeout(raw);
    boolean autoCommit = raw.getAutoCommit();
    TransactionStatus before = dialect.status(raw, false);
    // If our query began a transaction, the application could no longer set its isolation level.
    boolean switched =
        !autoCommit
            && before == TransactionStatus.IDLE
            && dialect.traits().contains(Trait.ANY_QUERY_BEGINS_TRANSACTION)
            && tryAutoCommit(raw);
    if (timeout == 0) {
      Sql.limitSilence(raw, TIMEOUT_MILLIS);
    }
    try {
      return ask(raw, dialect, endpoint, engines);
    } finally {
      try {
        if (switched) {
          raw.setAutoCommit(false);
        } else if (!autoCommit
            && before == TransactionStatus.IDLE
            && dialect.status(raw, false) == TransactionStatus.OPEN) {
          raw.rollback();
        }
      } catch (SQLException e) {
        // It is broken, or belongs to an XA branch that was about to begin anyway.
      }
      if (timeout == 0) {
        restoreTimeout(raw);
      }
    }
  }

  private static Identification ask(
      Connection raw, Dialect dialect, Endpoint endpoint, Engines engines) throws SQLException {
    long askedAt = System.nanoTime();
    SessionState state = dialect.session(raw, Collections.emptyList());
    BooleanSupplier sameSocket = dialect.control().sameSocket(raw);
    Engines.Enrolment login = engines.rejoin(endpoint, state.identity);
    if (login == null) {
      ConnectionProfile profile = ConnectionProfile.read(dialect, raw, endpoint.url, state);
      Map<String, String> schemas = new HashMap<>();
      for (GuardSettings wanted : endpoint.settings.guards()) {
        GuardTarget target = new GuardTarget(wanted, profile.syntax());
        if (Guards.joinsRoster(profile, target)) {
          schemas.put(target.toString(), profile.schemaOf(target, raw));
        }
      }
      login =
          engines.enrol(endpoint, profile, target -> schemas.getOrDefault(target.toString(), ""));
    }
    PoolerWatch pooler = login.login.pooler;
    return new Identification(
        login,
        state,
        pooler == null
            ? sameSocket
            : () -> sameSocket.getAsBoolean() && !pooler.hasLeftSince(askedAt));
  }

  /** Returns -1 for a driver that has no such timeout. */
  private static int networkTimeout(Connection raw) {
    try {
      return raw.getNetworkTimeout();
    } catch (SQLException | AbstractMethodError e) {
      return -1;
    }
  }

  private static void restoreTimeout(Connection raw) {
    try {
      Sql.limitSilence(raw, 0);
    } catch (SQLException e) {
      // The connection is closed, as the application's first call will show.
    }
  }

  /** A connection in an XA branch refuses. */
  private static boolean tryAutoCommit(Connection raw) {
    try {
      raw.setAutoCommit(true);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }
}
