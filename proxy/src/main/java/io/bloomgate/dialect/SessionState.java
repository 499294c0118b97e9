package io.bloomgate.dialect;

import io.bloomgate.sql.Syntax;
import java.sql.Connection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How one session reads SQL and resolves names, at the moment it was asked. */
public final class SessionState {
  /**
   * Equal for all connections to one database of one running server; on MySQL, to the whole server.
   * A restarted server, a standby and a clone each have another.
   */
  public final String identity;

  public final String user;

  /** The schemas in which a bare table name is sought, also those that do not exist yet. */
  public final List<String> path;

  /** The stored names of the guarded tables that a temporary table hides. */
  public final Set<String> shadowed;

  /** Null in a mode whose statements or keys we would misread. */
  public final @Nullable Syntax syntax;

  /** Text with a higher code point may not reach the server as it was written. */
  public final int widestCodePoint;

  /** The default isolation, as a {@link java.sql.Connection} constant. */
  public final int isolation;

  /** False when a setting makes a SELECT return something unusual. */
  public final boolean answerable;

  /**
   * False if LOWER or UPPER may change the key of a bound ASCII text, as the Turkish dotless i
   * does.
   */
  public final boolean plainCase;

  /** Equal for two sessions only if they get the same reply to the same lookup. */
  public final String scope;

  /** After how long without a statement the server ends the session; 0 for never. */
  public final long idleTimeoutMillis;

  public SessionState(
      String identity,
      String user,
      List<String> path,
      Set<String> shadowed,
      @Nullable Syntax syntax,
      int widestCodePoint,
      int isolation,
      boolean answerable,
      boolean plainCase,
      String settings,
      long idleTimeoutMillis) {
    this.idleTimeoutMillis = idleTimeoutMillis;
    this.identity = identity;
    this.user = user;
    this.path = Collections.unmodifiableList(path);
    this.shadowed = Collections.unmodifiableSet(shadowed);
    this.syntax = syntax;
    this.widestCodePoint = widestCodePoint;
    this.isolation = isolation;
    this.answerable = answerable;
    this.plainCase = plainCase;
    this.scope = user + '\0' + String.join("\0", path) + '\0' + settings;
  }

  /**
   * Reads a server's name for a level. An unknown name counts as SERIALIZABLE, under which nothing
   * is answered.
   */
  public static int isolation(String name) {
    switch (name.toUpperCase(Locale.ROOT).replace('-', ' ')) {
      case "READ UNCOMMITTED":
        return Connection.TRANSACTION_READ_UNCOMMITTED;
      case "READ COMMITTED":
        return Connection.TRANSACTION_READ_COMMITTED;
      case "REPEATABLE READ":
        return Connection.TRANSACTION_REPEATABLE_READ;
      default:
        return Connection.TRANSACTION_SERIALIZABLE;
    }
  }

  /** The shortest of some timeouts, of which 0 means none. */
  public static long shortest(LongStream timeouts) {
    return timeouts.filter(timeout -> timeout > 0).min().orElse(0);
  }
}
