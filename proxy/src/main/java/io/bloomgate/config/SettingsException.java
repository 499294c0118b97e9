package io.bloomgate.config;

/** Bad settings. The message says where, what and how to mend it, and holds no credentials. */
public final class SettingsException extends Exception {
  private static final long serialVersionUID = 1;

  /** Creates the exception from a message for the user. */
  public SettingsException(String message) {
    super(message);
  }
}
