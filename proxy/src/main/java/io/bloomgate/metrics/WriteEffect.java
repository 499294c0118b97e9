package io.bloomgate.metrics;

/** What a write would cost a guard. The names are part of the format of recordings. */
public enum WriteEffect {
  KNOWN_KEYS,

  /** Lookups pass until its rows have been read back, or have come through the change log. */
  READ_BACK,
  RESCAN
}
