package io.bloomgate.catalog;

import org.jspecify.annotations.Nullable;

/** A way in which a statement may write keys that its text does not show. */
public final class Hazard {
  /** The object at fault, such as "trigger audit_users on orders". */
  public final String reason;

  /** What to add to the {@code harmless} setting to rule it out. */
  public final @Nullable String vouch;

  /** The catalog knows no object of that name; a newer catalog may. */
  public final boolean uninspected;

  public Hazard(String reason, @Nullable String vouch, boolean uninspected) {
    this.reason = reason;
    // Quote a name with a blank or a comma in it, as the settings file requires.
    this.vouch = vouch == null || vouch.matches("[\\w.$]+|`.*`") ? vouch : "`" + vouch + "`";
    this.uninspected = uninspected;
  }

  @Override
  public String toString() {
    return reason;
  }
}
