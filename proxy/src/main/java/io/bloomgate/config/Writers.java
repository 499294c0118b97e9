package io.bloomgate.config;

/** Who writes the guarded tables. */
public enum Writers {
  /** Only this process. */
  THIS_JVM,
  /** Any process that shares a Redis. */
  REDIS,
  /** Anyone, as seen in the database's change log. */
  ANY;

  /** Returns the value as it is written in the settings. */
  @Override
  public String toString() {
    return Spelling.of(this);
  }
}
