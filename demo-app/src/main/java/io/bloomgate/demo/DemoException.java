package io.bloomgate.demo;

/** Ends the demo with a message for the user and an exit status. */
final class DemoException extends RuntimeException {
  static final int FAILED = 1;
  static final int WRONG_CALL = 2;

  private static final long serialVersionUID = 1;

  final int exitStatus;

  private DemoException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  static DemoException failed(String message) {
    return new DemoException(FAILED, message);
  }

  static DemoException wrongCall(String message) {
    return new DemoException(WRONG_CALL, message);
  }
}
