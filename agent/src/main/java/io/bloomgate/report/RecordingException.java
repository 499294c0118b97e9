package io.bloomgate.report;

/** A recording cannot be used. The message names the file or directory, and says what to do. */
public final class RecordingException extends Exception {
  private static final long serialVersionUID = 1;

  RecordingException(String message) {
    super(message);
  }
}
