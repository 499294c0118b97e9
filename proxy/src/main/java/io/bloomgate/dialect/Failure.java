package io.bloomgate.dialect;

import java.net.SocketTimeoutException;
import java.sql.SQLException;

/** Why a call on a connection failed, as far as the remedy differs. */
public enum Failure {
  /** Trying the same password again may lock the account. */
  PASSWORD(
      "the server refused the login; Bloomgate tries no more until the application has connected"
          + " again, or rebuild() is called"),
  TOO_MANY_CONNECTIONS(
      "the account or the server has no connection to spare, and the application comes first; raise"
          + " the connection limit by three"),
  QUOTA("the account has used up an hourly quota; raise or remove it"),
  DENIED("the account lacks a privilege; grant it SELECT on the table and on the system catalog"),
  LOCKED("another session holds or wants a lock on the table, and goes first; it is tried again"),
  REDEFINED("the table was altered or dropped meanwhile; it is tried again"),
  TIME_LIMIT("the server cancelled the statement or its time limit ran out; it is tried again"),
  SILENCE(
      "the server did not reply in time; it is tried again, so check the network and the server's load"),
  DISCONNECTED(
      "the connection was refused or cut; it is tried again, so check that the server runs and can"
          + " be reached"),
  OTHER("the server reported an error; it is tried again, and the server's log has the details");

  /** The cause and the remedy, for a guard's {@code Reason}. */
  public final String explanation;

  Failure(String explanation) {
    this.explanation = explanation;
  }

  /** What can be told without knowing the server's own codes. */
  public static Failure ofStandard(SQLException failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < 10; depth++, cause = cause.getCause()) {
      if (cause instanceof SocketTimeoutException) {
        return SILENCE;
      }
    }
    String state = String.valueOf(failure.getSQLState());
    return state.startsWith("28") ? PASSWORD : state.startsWith("08") ? DISCONNECTED : OTHER;
  }
}
