package io.bloomgate.config;

/** What a guard does with the filter's verdict. */
public enum Mode {
  /** Answers lookups of absent keys. */
  ON,
  /** Asks the database every time, and compares. */
  SHADOW,
  /** Lets a random half of the lookups bypass the filter. */
  COMPARE,
  /** Only measures. */
  OFF;

  /**
   * Reads a mode in any letter case.
   *
   * @throws IllegalArgumentException listing the choices
   */
  public static Mode parse(String text) {
    return Spelling.choice(text, values());
  }
}
