package io.bloomgate.cli;

/** An input cannot be used. The message says why and what to do, and holds no credential. */
final class InputException extends Exception {
  private static final long serialVersionUID = 1;

  InputException(String message) {
    super(message);
  }
}
