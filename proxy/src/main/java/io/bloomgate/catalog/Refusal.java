package io.bloomgate.catalog;

/** A column cannot be guarded. The message says why, and what to do. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message);
  }

  /** A refusal that the {@code harmless} setting can lift. */
  public static Refusal unlessHarmless(String cause, String vouch) {
    return new Refusal(
        cause + "; if it never writes a guarded column, add to the settings: harmless = " + vouch);
  }
}
