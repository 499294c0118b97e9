package io.bloomgate.dialect;

import java.sql.SQLException;

/**
 * Bloomgate itself turned down a connection of its own. The message is fit for a {@code Reason}.
 */
public final class OwnConnectionException extends SQLException {
  private static final long serialVersionUID = 1;

  /** Whether the connection reached another server than its engine's. */
  public final boolean elsewhere;

  public OwnConnectionException(String reason) {
    this(reason, false);
  }

  public OwnConnectionException(String reason, boolean elsewhere) {
    super(reason, "08004");
    this.elsewhere = elsewhere;
  }
}
