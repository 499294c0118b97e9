package io.bloomgate.guard;

import java.sql.SQLException;

/**
 * Bloomgate itself turned down a connection of its own. The message is fit for a {@code Reason}.
 */
final class OwnConnectionException extends SQLException {
  private static final long serialVersionUID = 1;

  /** Whether the connection reached another server than its engine's. */
  final boolean elsewhere;

  OwnConnectionException(String reason) {
    this(reason, false);
  }

  OwnConnectionException(String reason, boolean elsewhere) {
    super(reason, "08004");
    this.elsewhere = elsewhere;
  }
}
