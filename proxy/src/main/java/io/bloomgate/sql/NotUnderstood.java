package io.bloomgate.sql;

/** Abandons the reading of a text or a part of it. Never leaves this package. */
final class NotUnderstood extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of thing that was met. Never holds a literal. */
  final String what;

  NotUnderstood(String what) {
    super(what, null, false, false);
    this.what = what;
  }
}
