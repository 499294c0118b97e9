package io.bloomgate.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The time between two possible changes of a session's schema. On H2 and MySQL a statement goes on
 * using the schema in which it was made, so after a change its {@code users} may be another table
 * than the session's.
 */
public final class SchemaEpoch {
  /** The search path, or null if the session was not asked for it during this epoch. */
  public volatile @Nullable List<String> path;

  public SchemaEpoch() {}
}
