package io.bloomgate.metrics;

/** Which side of a comparison a statement is on. The names are stored, so they never change. */
public enum Lane {
  /** "After": mode {@code on}, or the guarded half of {@code compare}. */
  GUARDED,
  /**
   * "Before": no guard, mode {@code off}, the other half of {@code compare}, or a shadow lookup for
   * which the filter said "maybe".
   */
  BYPASSED,
  /** A shadow lookup that the filter would have answered. */
  SHADOW_ABSENT
}
