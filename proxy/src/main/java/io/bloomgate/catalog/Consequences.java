package io.bloomgate.catalog;

import io.bloomgate.sql.Write;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a statement does beyond what its text shows. */
public final class Consequences {
  /** How it could write to any table, or null if it cannot. */
  public @Nullable Hazard hazard;

  /**
   * The writes of the triggers and routines that it sets off, each with the name of the one that
   * makes it.
   */
  public final Map<Write, String> writes = new LinkedHashMap<>();

  public boolean restartsGenerators;

  Consequences() {}
}
